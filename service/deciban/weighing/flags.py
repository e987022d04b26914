"""Flags: the notes that a report is not, or may not be, independent of an earlier one."""

from collections.abc import Collection
from dataclasses import dataclass

from deciban.weighing.observations import Label, Observation
from deciban.weighing.policies import Policy
from deciban.weighing.weigh import Tally, Weighing, given_for

KINDS = (
    "duplicate",
    "conditional",
    "repeat",
    "shared_cause",
    "conflict",
    "shared_source",
    "learned",
)


@dataclass(slots=True)
class Flag:
    kind: str
    related: Observation


def flags_on(
    observation: Observation, policy: Policy, weighing: Weighing, independent: Collection[Label]
) -> list[Flag]:
    """The flags of a standing observation's first report, each naming an earlier report."""
    tally = weighing.tallies[observation.test]
    index = tally.observations.index(observation)
    related: dict[str, Observation | None] = {}
    if len(tally.observations) > 1:
        related["repeat"], related["conflict"] = _within_test(tally, index)
    if observation.test in weighing.learned:
        related["learned"] = _learned_with(observation, weighing)
    elif observation.test in policy.group_of:
        related["shared_cause"] = _shared_cause(tally, index, policy, weighing)
    if len(weighing.tallies) > 1:
        related["conditional"] = _conditional(observation, tally, weighing)
    if _counts_in_full(tally, index, weighing):
        sources = {source for source in observation.sources if source not in independent}
        related["shared_source"] = _shared_source(observation, sources, policy, weighing)
    return [Flag(kind, other) for kind, other in related.items() if other]


def _within_test(tally: Tally, index: int) -> tuple[Observation | None, Observation | None]:
    ours, weight = tally.observations[index], tally.weights[index]
    repeat = conflict = None
    opposed = tally.in_conflict
    for other, theirs in zip(tally.observations[:index], tally.weights, strict=False):
        if weight.direction and weight.direction == theirs.direction:
            if tally.test.repeat_overlap or other.origin == ours.origin:
                repeat = repeat or other
        elif weight.opposes(theirs):
            conflict = conflict or other
        if repeat and (conflict or not opposed):
            break
    return repeat, conflict


def _learned_with(ours: Observation, weighing: Weighing) -> Observation | None:
    for key in weighing.learned:
        other = weighing.tallies[key].observations[0]
        if key != ours.test and 0 < other.number < ours.number:
            return other
    return None


def _shared_cause(
    tally: Tally, index: int, policy: Policy, weighing: Weighing
) -> Observation | None:
    ours, direction = tally.observations[index], tally.weights[index].direction
    group = policy.group_of[ours.test]
    if not group.overlap or not direction:
        return None
    for key in group.tests:
        if key != ours.test and (key, direction) in weighing.group_shares:
            sibling = weighing.tallies[key]
            for other, weight in zip(sibling.observations, sibling.weights, strict=True):
                if weight.direction == direction and 0 < other.number < ours.number:
                    return other
    return None


def _conditional(ours: Observation, tally: Tally, weighing: Weighing) -> Observation | None:
    """The earlier of a pair in which one finding sets the other's ratio, in either role."""

    def sets_ratio(condition: Observation, dependent: Observation, of: Tally) -> bool:
        if dependent.test in weighing.learned:
            return False
        given = given_for(of.test, dependent.result, weighing.tallies)
        return bool(given and (given.test, given.result) == (condition.test, condition.result))

    conditional = tally.test.given
    for theirs in weighing.tallies.values():
        if (conditional or theirs.test.given) and _linked(tally, theirs):
            for other in theirs.observations:
                if 0 < other.number < ours.number and (
                    sets_ratio(other, ours, tally) or sets_ratio(ours, other, theirs)
                ):
                    return other
    return None


def _shared_source(
    ours: Observation, sources: set[Label], policy: Policy, weighing: Weighing
) -> Observation | None:
    tally = weighing.tallies[ours.test]
    group = policy.group_of.get(ours.test)
    learned = weighing.learned if ours.test in weighing.learned else ()
    for key, theirs in weighing.tallies.items() if sources else ():
        if key != ours.test and (key in learned or (group and key in group.tests)):
            continue
        for index, other in enumerate(theirs.observations):
            if (
                other.number < ours.number
                and not sources.isdisjoint(other.sources)
                and _counts_in_full(theirs, index, weighing)
                and not _linked(tally, theirs)
            ):
                return other
    return None


def _counts_in_full(tally: Tally, index: int, weighing: Weighing) -> bool:
    return bool(tally.weights[index].direction) and weighing.share(tally, index) == 1


def _linked(one: Tally, other: Tally) -> bool:
    """Whether either test's `given` names the other."""
    for test, named in (one.test, other.test), (other.test, one.test):
        for given in test.given:
            if given.test == named.key:
                return True
    return False
