"""Flags: the notes that a report is not, or may not be, independent of an earlier one."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, Protocol, get_args

from deciban.weighing.discount import Direction
from deciban.weighing.observations import Label, Observation
from deciban.weighing.policies import Policy
from deciban.weighing.tallies import Tally
from deciban.weighing.weigh import Weighing, given_for

FlagKind = Literal[
    "duplicate",
    "conditional",
    "repeat",
    "shared_cause",
    "conflict",
    "shared_source",
    "learned",
    "echo",
    "withdrawn",
    "suspended",
]
KINDS: tuple[FlagKind, ...] = get_args(FlagKind)[:-2]
"""Those that a standing report can have. Stored cases keep them as bits, in this order."""


class Related(Protocol):
    """An earlier report."""

    @property
    def number(self) -> int: ...

    @property
    def id(self) -> str: ...


@dataclass(slots=True)
class Flag:
    kind: FlagKind
    related: Related


def flags_on(
    observation: Observation, policy: Policy, weighing: Weighing, independent: Collection[Label]
) -> list[Flag]:
    """The flags of a standing observation's first report, each naming an earlier report."""
    tally = weighing.tallies[observation.test]
    index = tally.observations.index(observation)
    flags = _within_test(tally).get(index, []) if index else []
    if flags and flags[0].kind == "duplicate":
        return flags
    if observation.test in weighing.learned:
        if other := _learned_with(observation, weighing):
            flags.append(Flag("learned", other))
    elif observation.test in policy.group_of and (
        other := _shared_cause(tally, index, policy, weighing)
    ):
        flags.append(Flag("shared_cause", other))
    if weighing.has_given and (other := _conditional(observation, tally, weighing)):
        flags.append(Flag("conditional", other))
    if other := _shared_source(tally, index, policy, weighing, independent):
        flags.append(Flag("shared_source", other))
    return flags


def flag_kinds(policy: Policy, weighing: Weighing, independent: Collection[Label]) -> set[FlagKind]:
    """Every kind of flag on a standing report. It stops looking for a kind once it is found."""
    kinds: set[FlagKind] = set()
    by_source: dict[Label, list[tuple[Tally, int]]] = {}
    for key, tally in weighing.tallies.items():
        if len(tally.observations) > 1:
            kinds.update([flag.kind for flags in _within_test(tally).values() for flag in flags])
        for index, ours in enumerate(tally.observations):
            for source in ours.sources if tally.shares[index] else ():
                by_source.setdefault(source, []).append((tally, index))
            if ours.reports > 1:
                kinds.add("duplicate")
            if key in weighing.learned:
                if "learned" not in kinds and _learned_with(ours, weighing):
                    kinds.add("learned")
            elif key in policy.group_of and (
                "shared_cause" not in kinds and _shared_cause(tally, index, policy, weighing)
            ):
                kinds.add("shared_cause")
            if weighing.has_given and (
                "conditional" not in kinds and _conditional(ours, tally, weighing)
            ):
                kinds.add("conditional")
    for shared in by_source.values():
        if len(shared) > 1:
            shared.sort(key=lambda place: -place[0].observations[place[1]].number)
        for tally, index in shared[:-1]:  # the earliest has none to share with
            if _shared_source(tally, index, policy, weighing, independent):
                return kinds | {"shared_source"}
    return kinds


def _within_test(tally: Tally) -> dict[int, list[Flag]]:
    """Repeats, echoes and conflicts, by the observation's place, in one pass."""
    flags: dict[int, list[Flag]] = {}
    first_of_side: dict[Direction, Observation] = {}
    first_not_independent: dict[Direction, Observation] = {}
    first_of_echoes: dict[int, Observation] = {}
    first_of_part: dict[object, Observation] = {}
    for index, (ours, weight) in enumerate(zip(tally.observations, tally.weights, strict=True)):
        side, sample = (
            weight.direction,
            (ours.origin, None if tally.test.latest_wins else ours.sample),
        )
        alike = first_of_part.setdefault((ours.result, sample), ours)
        if alike is not ours and None in (alike.value, ours.value):
            flags[index] = [Flag("duplicate", alike)]  # one of the two only lacks the value
        elif side:
            earlier = first_of_side.setdefault(side, ours)
            if not (tally.test.repeat_overlap or tally.test.damping):
                earlier = first_of_part.setdefault((side, sample), ours)
            elif ours.origin in tally.origins.independent:
                own = first_of_part.setdefault((side, ours.origin), ours)
                earlier = first_not_independent.get(side, own)
            else:
                first_not_independent.setdefault(side, ours)
            flags[index] = [] if earlier is ours else [Flag("repeat", earlier)]
            if tally.test.echoes and (group := tally.echo_group(ours)) is not None:
                echoed = first_of_echoes.setdefault(group, ours)
                if echoed.origin != ours.origin:
                    flags[index] = [Flag("echo", echoed)]
            for other_side, other in first_of_side.items():
                if side.isdisjoint(other_side):
                    flags[index].append(Flag("conflict", other))
                    break
    return flags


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
        if key != ours.test and key in weighing.tallies and key not in weighing.learned:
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
    tally: Tally, index: int, policy: Policy, weighing: Weighing, independent: Collection[Label]
) -> Observation | None:
    ours = tally.observations[index]
    if not _counts_in_full(tally, index, weighing):
        return None
    sources = set(ours.sources).difference(independent)
    group = policy.group_of.get(ours.test)
    learned = weighing.learned if ours.test in weighing.learned else ()
    for key, theirs in weighing.tallies.items():
        if key != ours.test and (key in learned or (group and key in group.tests)):
            continue
        for place, other in enumerate(theirs.observations):
            if (
                other.number < ours.number
                and not sources.isdisjoint(other.sources)
                and _counts_in_full(theirs, place, weighing)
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
