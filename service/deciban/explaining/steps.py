"""The way from prior to posterior, an observation at a time, for drawing as a waterfall."""

from dataclasses import dataclass
from math import fsum

from deciban.weighing.evidence import Evidence
from deciban.weighing.observations import Observation
from deciban.weighing.odds import Vector, add, log_odds_of, scale
from deciban.weighing.tallies import Tally


@dataclass(frozen=True)
class Step:
    """In log-odds of one hypothesis. Each step starts where the last one ended."""

    observation: Observation
    test: str
    result: str
    before: float
    after: float
    in_full: float
    """Where it would have ended, had each of its reports counted at its plain ratio."""


def steps(evidence: Evidence, subject: int) -> list[Step]:
    """The heaviest first. A learned model is given its findings one by one, in this order."""
    weighing, joint, prior = evidence.weighing, evidence.policy.joint, evidence.prior.vector

    def kept(tally: Tally, index: int) -> Vector:
        share = weighing.share(tally, index)
        own = scale(tally.weights[index].vector, share)
        return add([own, scale(tally.capped, share / fsum(tally.shares))]) if tally.capped else own

    def lightness(member: tuple[Tally, int]) -> tuple[float, int]:
        moved = log_odds_of(add([prior, kept(*member)]), subject) - log_odds_of(prior, subject)
        return -round(abs(moved), 9), member[0].observations[member[1]].number

    members = [(t, i) for t in weighing.tallies.values() for i in range(len(t.observations))]
    found, so_far = [], prior
    learned: dict[str, str] = {}
    together = scale(prior, 0)
    for tally, index in sorted(members, key=lightness):
        observation, key = tally.observations[index], tally.test.key
        result = tally.test.results[observation.result]
        parts = [so_far, kept(tally, index)]
        if joint and key not in learned and weighing.learned.get(key) == observation.result:
            learned[key] = observation.result
            parts += [scale(result.weight.vector, -1), scale(together, -1)]
            parts.append(together := joint.weigh(learned))
        each = tally.result_of(observation).weight.vector
        ends = so_far, add(parts), add([so_far, scale(each, observation.reports)])
        before, after, in_full = (log_odds_of(end, subject) for end in ends)
        found.append(Step(observation, tally.test.name, result.name, before, after, in_full))
        so_far = ends[1]
    return found
