"""What rules 1 did differently. Cases and entries that name them need exactly this."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf

from deciban.weighing import observations as copies
from deciban.weighing.discount import Direction, Weight, discount, net
from deciban.weighing.observations import Label, Observation, Report
from deciban.weighing.policies import Policy
from deciban.weighing.tallies import Origins, Tally
from deciban.weighing.tests import Test


def fit(test: Test, policy: Policy) -> Test | None:
    """`yes` was the first hypothesis, whatever that meant, and an empty cell could favour it."""
    return (test.with_halves or test).fitted(policy.hypotheses)


def observe(test: Test, known: list[Observation], report: Report) -> Observation | None:
    """Samples and values told nothing apart, and even a flood's copies expired one by one."""
    return copies.observe(test, known, replace(report, sample=None, value=None), flood=inf)


def latest(test: Test, known: Sequence[Observation]) -> Sequence[Observation]:
    """Of an origin's results at one time, only the one that says least stood."""

    def precedence(observation: Observation) -> tuple[int, float, str]:
        weight = test.results[observation.result].weight
        return observation.observed_at or 0, -weight.strength, weight.name

    last = {observation.origin: observation for observation in sorted(known, key=precedence)}
    return [observation for observation in known if last[observation.origin] is observation]


def by_sides(
    test: Test, observations: Sequence[Observation], weights: Sequence[Weight], origins: Origins
) -> Tally:
    """Each side was discounted by itself at every level, and handed up a total of its own."""
    by_origin: dict[Label, list[int]] = {}
    for index, observation in enumerate(observations):
        by_origin.setdefault(observation.origin, []).append(index)

    # One origin's results are discounted by 1, which leaves one in each direction.
    kept: list[int] = []
    for indexes in by_origin.values():
        if len(indexes) > 1:
            within = discount([weights[index] for index in indexes], 1.0)
            indexes = [index for index, share in zip(indexes, within, strict=True) if share]
        kept += indexes

    # One test's origins are discounted by its repeat_overlap.
    shares = [0.0] * len(observations)
    across = discount([weights[index] for index in kept], test.repeat_overlap)
    for index, share in zip(kept, across, strict=True):
        shares[index] = share
    totals: dict[Direction, Weight] = {}
    for side in dict.fromkeys(
        w.direction for w, share in zip(weights, shares, strict=True) if share
    ):
        own = [share * (w.direction == side) for w, share in zip(weights, shares, strict=True)]
        totals[side] = replace(net(weights, own, test.key), direction=side)
    return Tally(test, observations, weights, shares, list(totals.values()), origins)
