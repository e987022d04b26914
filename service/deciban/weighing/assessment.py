"""What a weighing says: the probability, how sure it is, and the action."""

from typing import Annotated, NotRequired, TypedDict

from deciban.weighing.deciding import decide
from deciban.weighing.odds import add, expit, log_odds_of, probabilities_of, scale
from deciban.weighing.policies import Policy, Prior
from deciban.weighing.ranges import probes, spans
from deciban.weighing.tests import INCONCLUSIVE
from deciban.weighing.weigh import Weighing


class Decision(TypedDict):
    action: str
    threshold: Annotated[float | None, "The threshold reached, if one was."]
    robust: Annotated[bool | None, "Whether the action is the same over the whole `range`."]
    hypothesis: NotRequired[Annotated[str, "The threshold's, where that is not obvious."]]
    conflict: NotRequired[Annotated[bool, "Present when the action is the policy's `on_conflict`."]]
    incomplete: NotRequired[
        Annotated[
            list[str], "The required tests still missing, when the action is `on_incomplete`."
        ]
    ]


class Assessment(TypedDict):
    probability: Annotated[float, "Of the first hypothesis."]
    log_odds: Annotated[float, "Natural."]
    probabilities: dict[str, float]
    range: Annotated[list[float] | None, "Null where no uncertainty was stated."]
    naive_probability: Annotated[float, "What multiplying every standing report would give."]
    decision: Decision
    assumed: Annotated[dict[str, str], "The results that `if_absent` supplies, by test."]


def in_conflict(policy: Policy, weighing: Weighing) -> bool:
    """Whether `on_conflict` is in force."""
    return bool(policy.on_conflict) and any(t.in_conflict for t in weighing.tallies.values())


def incomplete(policy: Policy, weighing: Weighing) -> list[str]:
    """The required tests that have no conclusive result."""
    tallies = weighing.tallies
    return [
        name
        for key, name in policy.required.items()
        if key not in tallies or all(o.result == INCONCLUSIVE for o in tallies[key].observations)
    ]


def held_action(policy: Policy, weighing: Weighing) -> str | None:
    """The action that is in force in place of the default, if one is."""
    if in_conflict(policy, weighing):
        return policy.on_conflict
    return policy.on_incomplete if policy.required and incomplete(policy, weighing) else None


def assess(policy: Policy, prior: Prior, weighing: Weighing) -> Assessment:
    posterior, held = weighing.posterior, held_action(policy, weighing)
    action, threshold = decide(policy, posterior, held)
    decision: Decision = {
        "action": action,
        "threshold": threshold.probability if threshold else None,
        "robust": None,
    }
    if threshold and (threshold.hypothesis or len(posterior) > 2):
        decision["hypothesis"] = policy.hypotheses[threshold.hypothesis]
    if held and action != decide(policy, posterior)[0]:
        if in_conflict(policy, weighing):
            decision["conflict"] = True
        else:
            decision["incomplete"] = incomplete(policy, weighing)
    if within := spans(prior, weighing):
        others = (decide(policy, probe, held)[0] for probe in probes(policy, posterior, within))
        decision["robust"] = all(other == action for other in others)

    naive = [prior.vector]
    assumed = {}
    for tally in weighing.tallies.values():
        usual = None if tally.test.origins else tally.test.results
        for observation in tally.observations:
            result = usual[observation.result] if usual else tally.result_of(observation)
            vector = result.weight.vector
            naive.append(vector if observation.reports == 1 else scale(vector, observation.reports))
            if not observation.number:
                assumed[tally.test.name] = result.name
    probabilities = probabilities_of(posterior)
    return {
        "probability": probabilities[0],
        "log_odds": weighing.log_odds,
        "probabilities": dict(zip(policy.hypotheses, probabilities, strict=True)),
        "range": [expit(within[0][0]), expit(within[0][1])] if within else None,
        "naive_probability": expit(log_odds_of(add(naive))),
        "decision": decision,
        "assumed": assumed,
    }
