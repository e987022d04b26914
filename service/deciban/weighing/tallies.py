"""Steps 3 and 4: from one test's observations to its net total, a level at a time."""

from collections.abc import Sequence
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
    speakers = [one.origin for one in observations]
    if test.echoes:
        groups = map(tally.echo_group, observations)
        speakers = [o if g is None else _ECHOES - g for o, g in zip(speakers, groups, strict=True)]
    if len(set(speakers)) == len(speakers) and not origins.independent:
        return _across_origins(tally, weights, None)  # step 3 has nothing to do

    def level(members: list[_Member], overlap: float) -> _Member:
        if len(members) == 1:
            return members[0]
        own = [member.weight for member in members]
        kept, inside = discount(own, overlap), []
        for member, share in zip(members, kept, strict=True):
            inside += member.observations
            for index in member.observations:
                shares[index] *= share
        return _Member(net(own, kept), inside)

    results: dict[Label, dict[Label | None, list[_Member]]] = {}
    for index, (one, weight) in enumerate(zip(observations, weights, strict=True)):
        origin = speakers[index]  # a state has one sample, as has a group of echoes
        sample = None if test.latest_wins or origin != one.origin else one.sample
        results.setdefault(origin, {}).setdefault(sample, []).append(_Member(weight, [index]))

    # Step 3: a sample's results, then an origin's samples. Nobody gains a say by repeating.
    voices, in_full = list[_Member](), list[_Member]()
    for origin, by_sample in results.items():
        samples = [level(members, 1.0) for members in by_sample.values()]
        said = level(samples, test.repeat_overlap)
        (in_full if origin in origins.independent else voices).append(said)
    if in_full:
        voices.append(level(in_full, 0.0))

    return _across_origins(tally, [voice.weight for voice in voices], voices)


def _across_origins(tally: Tally, said: Sequence[Weight], voices: list[_Member] | None) -> Tally:
    """Step 4. With no `voices`, each observation is an origin's only one."""
    test = tally.test
    if test.damping:
        _damp(tally, said, test.damping)
        return tally
    kept = discount_as_a_whole(said, test.repeat_overlap)
    tally.totals = [net(said, kept, test.key)]
    if voices:
        of = {at: share for v, share in zip(voices, kept, strict=True) for at in v.observations}
        kept = [share * of[at] for at, share in enumerate(tally.shares)]
    tally.shares = kept
    return tally


def _damp(tally: Tally, voices: Sequence[Weight], damping: Damping) -> None:
    heard = fsum([voice.strength for voice in voices]) / tally.test.unit
    kept = damping.scale / (1 + damping.overlap * max(heard - 1, 0))
    margins = [voice.margins for voice in voices if voice.margins]
    vector = scale(add([voice.vector for voice in voices]), kept)
    total = Weight.of(tally.test.key, vector, scale(add(margins), kept) if margins else None)
    if damping.caps:
        floor = max([one - log(cap) for one, cap in zip(total.vector, damping.caps, strict=True)])
        if total.strength and floor > min(total.vector):
            capped = Weight.of(total.name, tuple([max(one, floor) for one in total.vector]))
            left = capped.strength / total.strength
            tally.capped = add([capped.vector, scale(total.vector, -left)]) if left else None
            capped.margins = total.margins and scale(total.margins, left)
            total, kept = capped, kept * left
    tally.shares, tally.totals = [share * kept for share in tally.shares], [total]
