"""Steps 3 and 4: from one test's observations to its net total, a level at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import fsum, log
from typing import NamedTuple

from deciban.weighing.discount import Weight, discount, discount_as_a_whole, net, strongest_first
from deciban.weighing.observations import Label, Observation
from deciban.weighing.odds import Vector, add, scale
from deciban.weighing.tests import Damping, Result, Test


@dataclass(slots=True)
class Origins:
    """What configuration says of a case's origins, which the weighing knows only by label."""

    independent: set[Label] = field(default_factory=set)
    """Those that add up in full."""
    names: dict[Label, str] = field(default_factory=dict)
    """At least of those that a test names."""


@dataclass(slots=True)
class Tally:
    """One test's standing observations, with the weight of each and the share that it keeps."""

    test: Test
    observations: Sequence[Observation]
    weights: Sequence[Weight]
    shares: Sequence[float]
    totals: Sequence[Weight]
    """What it hands up: one net total, or under rules 1 a total for each side."""
    origins: Origins
    capped: Vector | None = None
    """What a cap added to the total, besides the shares."""

    def result_of(self, observation: Observation) -> Result:
        """By its origin's own accuracy, if it has one."""
        return self.test.result_from(self.origins.names.get(observation.origin), observation.result)

    def echo_group(self, observation: Observation) -> int | None:
        return self.test.echoes.get(self.origins.names.get(observation.origin, ""))

    @property
    def in_conflict(self) -> bool:
        sides = {weight.direction for weight in self.weights if weight.direction}
        return any(one.isdisjoint(other) for one in sides for other in sides)

    @property
    def lead(self) -> Weight:
        """The strongest of the results that point as the test does."""
        agreeing = [w for w in self.weights if any(w.direction == t.direction for t in self.totals)]
        return min(agreeing or self.weights, key=strongest_first)

    def total_of(self, index: int) -> Weight:
        """The one that an observation is part of."""
        if len(self.totals) == 1:
            return self.totals[0]
        return next(t for t in self.totals if t.direction == self.weights[index].direction)


_ECHOES = -2
"""Groups of echoes count down from this label. No origin has one so low."""


class _Member(NamedTuple):
    weight: Weight
    observations: list[int]


def by_levels(
    test: Test,
    observations: Sequence[Observation],
    weights: Sequence[Weight],
    origins: Origins,
) -> Tally:
    shares = [1.0] * len(observations)
    tally = Tally(test, observations, weights, shares, (), origins)

    def level(
        members: list[_Member],
        how: Callable[[Sequence[Weight], float], list[float]],
        overlap: float,
        name: str = "",
    ) -> _Member:
        if len(members) == 1 and not name:
            return members[0]
        own = [member.weight for member in members]
        kept, inside = how(own, overlap), []
        for member, share in zip(members, kept, strict=True):
            inside += member.observations
            for index in member.observations:
                shares[index] *= share
        return _Member(net(own, kept, name), inside)

    results: dict[Label, dict[Label | None, list[_Member]]] = {}
    for index, (one, weight) in enumerate(zip(observations, weights, strict=True)):
        origin, sample = one.origin, None if test.latest_wins else one.sample  # a state has one
        if test.echoes and (group := tally.echo_group(one)) is not None:
            origin, sample = _ECHOES - group, None
        results.setdefault(origin, {}).setdefault(sample, []).append(_Member(weight, [index]))

    # Step 3: a sample's results, then an origin's samples. Nobody gains a say by repeating.
    voices, in_full = list[_Member](), list[_Member]()
    for origin, by_sample in results.items():
        samples = [level(members, discount, 1.0) for members in by_sample.values()]
        said = level(samples, discount, test.repeat_overlap)
        (in_full if origin in origins.independent else voices).append(said)
    if in_full:
        voices.append(level(in_full, discount, 0.0))

    # Step 4: the test's origins.
    if test.damping:
        _damp(tally, [voice.weight for voice in voices], test.damping)
    else:
        tally.totals = [level(voices, discount_as_a_whole, test.repeat_overlap, test.key).weight]
    return tally


def _damp(tally: Tally, voices: Sequence[Weight], damping: Damping) -> None:
    heard = fsum([voice.strength for voice in voices]) / tally.test.unit
    kept = damping.scale / (1 + damping.overlap * max(heard - 1, 0))
    total = net(voices, [kept] * len(voices), tally.test.key)
    if damping.caps:
        floor = max([one - log(cap) for one, cap in zip(total.vector, damping.caps, strict=True)])
        if total.strength and floor > min(total.vector):
            capped = Weight.of(total.name, tuple([max(one, floor) for one in total.vector]))
            left = capped.strength / total.strength
            tally.capped = add([capped.vector, scale(total.vector, -left)]) if left else None
            capped.margins = total.margins and scale(total.margins, left)
            total, kept = capped, kept * left
    tally.shares, tally.totals = [share * kept for share in tally.shares], [total]
