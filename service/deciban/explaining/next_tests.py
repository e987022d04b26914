"""Which test is worth running next, by the real weighing of each result it could give."""

from collections.abc import Iterable, Mapping, Sequence
from math import exp, fsum, log2
from operator import mul
from typing import Annotated, TypedDict

from deciban.explaining.influence import action_of
from deciban.explaining.power import defined_results
from deciban.weighing.evidence import Evidence
from deciban.weighing.observations import Observation
from deciban.weighing.odds import Vector, add, probabilities_of, scale
from deciban.weighing.tests import Result, Test

Chances = Sequence[float]

_NEGLIGIBLE = 1e-12


class Prospect(TypedDict):
    chance: float | None
    probability: float
    action: str


class NextTest(TypedDict):
    test: str
    value: Annotated[
        float | None, "Saving less cost, or bits. Null if the test's rates are unknown."
    ]
    expected_information: Annotated[float | None, "In bits."]
    expected_saving: float | None
    cost: float
    only_repeats: bool
    could_change_action: bool
    results: dict[str, Prospect]


def next_tests(evidence: Evidence, candidates: Iterable[Test]) -> list[NextTest]:
    """Best first: by saving less cost where the policy has costs, else by information in bits."""
    return sorted(
        (_appraise(evidence, test) for test in candidates),
        key=lambda t: (
            t["only_repeats"],
            t["value"] is None,
            -(t["value"] or 0),
            -(t["expected_information"] or 0),
            t["test"],
        ),
    )


def _appraise(evidence: Evidence, test: Test) -> NextTest:
    policy, known = evidence.policy, evidence.observations.get(test.key, [])
    results, weighing = defined_results(test), evidence.weighing
    tally, posterior = weighing.tallies.get(test.key), weighing.posterior
    if tally and not known:  # its result is only assumed, so leave that out
        posterior = add([posterior, scale(tally.weights[0].vector, -weighing.share(tally, 0))])
    # A new reading of a state replaces the last one. Any other comes from a new origin.
    origin = known[-1].origin if known and test.latest_wins else -1
    others = [observation for observation in known if observation.origin != origin]
    weighings = [
        evidence.supposing(
            test, [*others, Observation(1, "", test.key, r.weight.name, origin, [], 1, 0)]
        )
        for r in results
    ]
    now = probabilities_of(posterior)
    after = [probabilities_of(supposed.posterior) for supposed in weighings]
    actions = [action_of(evidence, supposed) for supposed in weighings]
    informed = bool(known and tally and any(total.direction for total in tally.totals))
    # While origins disagree, one more tips the balance even if it would otherwise only repeat.
    unanimous = test.repeat_overlap == 1 and not (test.damping or (tally and tally.in_conflict))
    repeats = informed and (unanimous or test.latest_wins)
    current = action_of(evidence, weighing)

    chances = None if repeats else _chances(results, now, after)
    information = saving = 0.0 if repeats else None
    if chances:
        shares = [chance / fsum(chances) for chance in chances]  # stated rates may be rounded
        information = _information(shares, [*after, now])
        saving = _saving(policy.costs, shares, [*after, now], [*actions, current])
    cost = policy.test_costs.get(test.key, 0.0)
    if not policy.costs:
        saving = None
    return {
        "test": test.name,
        "value": information if saving is None else saving - cost,
        "expected_information": information,
        "expected_saving": saving,
        "cost": cost,
        "only_repeats": information == 0,
        "could_change_action": set(actions) != {current},
        "results": {
            result.name: {
                "chance": chances[index] if chances else None,
                "probability": after[index][0],
                "action": actions[index],
            }
            for index, result in enumerate(results)
        },
    }


def _chances(results: Sequence[Result], now: Chances, after: Sequence[Chances]) -> Chances | None:
    """Of each result, and last of one that the test does not list. None without rates."""
    if not all(result.rates for result in results):
        return None
    chances = [_dot(now, result.rates or ()) for result in results]
    chances.append(max(0.0, 1 - fsum(chances)))
    if chances[-1] > 1e-9:
        return chances  # an unlisted result cannot be weighed, so there is no balance to restore
    return [*_balanced(chances[:-1], now, after), 0.0]


def _balanced(chances: Chances, now: Chances, after: Sequence[Chances]) -> Chances:
    """Tilt the chances until the probability is expected to stay where it is.

    That holds already for an independent test. One that overlaps what is known is likelier to
    agree with it than its rates say, and counting on a surprise would overrate it.
    """
    drift = [mean - before for mean, before in zip(_mean(chances, after), now, strict=True)]
    if max(map(abs, drift)) < _NEGLIGIBLE:
        return chances
    moves = [_dot(drift, [a - b for a, b in zip(one, now, strict=True)]) for one in after]
    least, reach = min(moves), max(map(abs, moves))
    low, high = -20.0, 40.0
    tilted = chances
    for _ in range(60):
        tilt = (low + high) / 2
        weights = [
            chance * exp(-exp(tilt) * (move - least) / reach)
            for chance, move in zip(chances, moves, strict=True)
        ]
        tilted = [weight / fsum(weights) for weight in weights]
        low, high = (tilt, high) if _dot(tilted, moves) >= 0 else (low, tilt)
    return tilted


def _information(chances: Chances, after: Sequence[Chances]) -> float:
    """The expected fall in entropy."""

    def entropy(posterior: Chances) -> float:
        return -fsum(p * log2(p) for p in posterior if p > 0)

    before = entropy(_mean(chances, after))
    fall = before - _dot(chances, [*map(entropy, after)])
    return fall if fall > _NEGLIGIBLE * before else 0.0


def _saving(
    costs: Mapping[str, Vector], chances: Chances, after: Sequence[Chances], actions: Sequence[str]
) -> float:
    """The expected fall in the cost of the action that would really be advised.

    The last of `actions` is the one advised now. An action with no costs counts as the cheapest.
    """

    def cost(posterior: Chances, action: str) -> float:
        rows = [costs[action]] if action in costs else costs.values()
        return min((_dot(posterior, row) for row in rows), default=0.0)

    if len(set(actions)) == 1:
        return 0.0
    before = cost(_mean(chances, after), actions[-1])
    return max(before - _dot(chances, [*map(cost, after, actions)]), 0.0)


def _mean(chances: Chances, posteriors: Sequence[Chances]) -> list[float]:
    return [_dot(chances, column) for column in zip(*posteriors, strict=True)]


def _dot(one: Sequence[float], other: Sequence[float]) -> float:
    return fsum(map(mul, one, other))
