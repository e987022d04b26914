"""Steps 3 and 4: from one test's observations to its net total, a level at a time."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from deciban.weighing.discount import Weight, discount, discount_as_a_whole, net, strongest_first
from deciban.weighing.observations import Label, Observation
from deciban.weighing.tests import Test


@dataclass(slots=True)
class Tally:
    """One test's standing observations, with the weight of each and the share that it keeps."""

    test: Test
    observations: Sequence[Observation]
    weights: Sequence[Weight]
    shares: Sequence[float]
    totals: Sequence[Weight]
    """What it hands up: one net total, or under rules 1 a total for each side."""
    independent: Collection[Label] = ()
    """The origins that add up in full."""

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


class _Member(NamedTuple):
    weight: Weight
    observations: list[int]


def by_levels(
    test: Test,
    observations: Sequence[Observation],
    weights: Sequence[Weight],
    independent: Collection[Label],
) -> Tally:
    shares = [1.0] * len(observations)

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
        sample = None if test.latest_wins else one.sample  # a state is one thing at one time
        results.setdefault(one.origin, {}).setdefault(sample, []).append(_Member(weight, [index]))

    # Step 3: a sample's results, then an origin's samples. Nobody gains a say by repeating.
    origins, in_full = list[_Member](), list[_Member]()
    for origin, by_sample in results.items():
        samples = [level(members, discount, 1.0) for members in by_sample.values()]
        said = level(samples, discount, test.repeat_overlap)
        (in_full if origin in independent else origins).append(said)
    if in_full:
        origins.append(level(in_full, discount, 0.0))

    # Step 4: the test's origins.
    total = level(origins, discount_as_a_whole, test.repeat_overlap, test.key).weight
    return Tally(test, observations, weights, shares, [total], independent)
