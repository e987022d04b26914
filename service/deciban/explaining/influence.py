"""What each observation contributes, and whether the decision hangs on it."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Annotated, NotRequired, TypedDict

from deciban.explaining.steps import steps
from deciban.weighing.assessment import held_action
from deciban.weighing.deciding import decide
from deciban.weighing.evidence import Evidence
from deciban.weighing.observations import Observation
from deciban.weighing.odds import as_decibans, as_ratio, expit
from deciban.weighing.tallies import Tally
from deciban.weighing.weigh import Weighing


class Influence(TypedDict):
    report: Annotated[str | None, "Null for an assumed result."]
    test: str
    result: str
    copies: int
    likelihood_ratio: float
    origin: NotRequired[Annotated[str, "If the test gives it an accuracy of its own."]]
    usual_ratio: NotRequired[Annotated[float, "With `origin`: the ratio of any other origin."]]
    counted_ratio: Annotated[float, "What is left of it after discounting."]
    decibans: Annotated[float, "Of `counted_ratio`."]
    discounted_as: Annotated[str | None, "A kind of flag, or `damped`."]
    probability_without: float
    action_without: str


def action_of(evidence: Evidence, weighing: Weighing) -> str:
    return decide(evidence.policy, weighing.posterior, held_action(evidence.policy, weighing))[0]


def influences(evidence: Evidence) -> list[Influence]:
    """The heaviest first."""
    moves = {step.observation: step.after - step.before for step in steps(evidence, 0)}
    tallies = evidence.weighing.tallies.values()
    found = [one for tally in tallies for one in _of(evidence, tally, moves)]
    return sorted(found, key=lambda influence: -round(abs(influence["decibans"]), 9))


def _of(
    evidence: Evidence, tally: Tally, moves: Mapping[Observation, float]
) -> Iterator[Influence]:
    weighing, prior, test = evidence.weighing, evidence.prior.vector, tally.test
    known = evidence.observations[test.key]
    per_origin = Counter(observation.origin for observation in known)
    per_sample = Counter((observation.origin, observation.sample) for observation in known)
    weighed: dict[object, Weighing] = {}

    def without(observation: Observation) -> Weighing:
        # Origins, or samples, with one and the same result are interchangeable, so one weighing
        # serves all.
        origin, sample = observation.origin, (observation.origin, observation.sample)
        place = sample if per_sample[sample] > 1 else origin if per_origin[origin] > 1 else None
        name = tally.origins.names.get(origin, "")
        alike = (
            observation.result,
            place,
            origin in tally.origins.independent,
            test.names(name) and name,
        )
        if alike not in weighed:
            weighed[alike] = evidence.supposing(test, [o for o in known if o is not observation])
        return weighed[alike]

    for index, observation in enumerate(tally.observations):
        result, other = tally.result_of(observation), without(observation)
        log_ratio = moves[observation]
        influence: Influence = {
            "report": observation.id if observation.number else None,
            "test": test.name,
            "result": result.name,
            "copies": observation.reports - 1,
            "likelihood_ratio": result.likelihood_ratio(prior),
            "counted_ratio": as_ratio(log_ratio),
            "decibans": as_decibans(log_ratio),
            "discounted_as": _discount(weighing, tally, index),
            "probability_without": expit(other.log_odds),
            "action_without": action_of(evidence, other),
        }
        if result is not (usual := test.results[observation.result]):
            influence["origin"] = tally.origins.names[observation.origin]
            influence["usual_ratio"] = usual.likelihood_ratio(prior)
        yield influence


def _discount(weighing: Weighing, tally: Tally, index: int) -> str | None:
    weight = tally.weights[index]
    if weight.direction and weighing.share(tally, index) < 1:
        if not tally.shares[index] and tally.echo_group(tally.observations[index]) is not None:
            return "echo"
        if tally.shares[index] and tally.test.damping:
            return "damped"
        return "repeat" if tally.shares[index] < 1 else "shared_cause"
    if tally.test.key in weighing.learned:
        return "learned" if len(weighing.learned) > 1 else None
    return None if weight is tally.result_of(tally.observations[index]).weight else "conditional"
