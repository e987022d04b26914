"""A test: a named signal with a likelihood ratio for each result."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from deciban.weighing.discount import Weight
from deciban.weighing.names import fold
from deciban.weighing.odds import Vector, add, as_ratio, log_odds_of

YES_NO = ("yes", "no")
INCONCLUSIVE = "inconclusive"
LEAST_UNIT = 0.5
"""For a test whose usual origin says next to nothing, though some of its origins say much."""


@dataclass(frozen=True)
class Result:
    name: str
    weight: Weight
    """Named by the result's folded name."""
    ratio: float | None = None
    """As stated, where it does not depend on the prior."""
    rates: Vector | None = None
    """The chance of this result under each hypothesis, where it is known."""
    stated: bool = True
    """False for the `inconclusive` that every test accepts without defining it."""

    def likelihood_ratio(self, prior: Vector) -> float:
        """For the first hypothesis against the rest, mixed as in the prior."""
        if self.ratio is not None:
            return self.ratio
        return as_ratio(log_odds_of(add([prior, self.weight.vector])) - log_odds_of(prior))


@dataclass(frozen=True)
class Given:
    """A test's results once another test's finding stands."""

    test: str
    result: str
    results: Mapping[str, Result]


@dataclass(frozen=True)
class Bin:
    result: str
    below: float | None


@dataclass(frozen=True)
class Damping:
    """In place of `repeat_overlap` between origins: n of them keep scale / (1 + overlap (n - 1)).

    Each adds to n by its strength. If a weak one added 1, its agreeing could lower the total.
    """

    scale: float
    overlap: float
    caps: Vector | None = None
    """The greatest likelihood ratio that the test may give each hypothesis against another."""


class Worked(NamedTuple):
    """The numbers of a tally, which hold for any case with the same pattern of observations."""

    weights: Sequence[Weight]
    shares: Sequence[float]
    totals: Sequence[Weight]
    capped: Vector | None


@dataclass(frozen=True, eq=False)
class Test:
    """One immutable version. Results, and the findings in `given`, go by their folded names."""

    __test__ = False  # for pytest, which collects classes of this name

    name: str
    version: int
    hypotheses: tuple[str, ...]
    results: Mapping[str, Result]
    repeat_overlap: float = 1.0
    given: Sequence[Given] = ()
    bins: Sequence[Bin] = ()
    latest_wins: bool = False
    expires_after: float | None = None
    detects: str | None = None
    """The hypothesis that `yes` stands for."""
    origins: Mapping[str, Mapping[str, Result]] = field(default_factory=dict)
    """The results of each origin that has an accuracy of its own."""
    echoes: Mapping[str, int] = field(default_factory=dict)
    """The place of each echo's group."""
    damping: Damping | None = None
    own: bool = False
    """Whether a policy defines it, in which case `version` is that policy's."""
    with_halves: "Test | None" = None
    """Where its counts have an empty cell: the test as rules 1 read them."""
    worked_out: dict[Hashable, Worked] = field(default_factory=dict, init=False)
    _fitted: dict[tuple[str, ...], "Test | None"] = field(default_factory=dict, init=False)

    @cached_property
    def key(self) -> str:
        return fold(self.name)

    @cached_property
    def is_unnamed(self) -> bool:
        """Whether it speaks of `yes` and `no`, without saying what it detects."""
        return not self.detects and set(map(fold, self.hypotheses)) == set(YES_NO)

    @cached_property
    def needs_time(self) -> bool:
        return self.latest_wins or self.expires_after is not None

    @cached_property
    def unit(self) -> float:
        """The strength of one origin, for `damping`: that of a usual one's strongest result."""
        return max(LEAST_UNIT, *(result.weight.strength for result in self.results.values()))

    @cached_property
    def weighs_origins(self) -> bool:
        return bool(self.origins or self.echoes or self.damping)

    def names(self, origin: str) -> bool:
        return origin in self.origins or origin in self.echoes

    def result_from(self, origin: str | None, result: str) -> Result:
        own = self.origins.get(origin) if origin else None
        return (own and own.get(result)) or self.results[result]

    def result_for(self, value: float) -> str:
        """The last bin is open above, so every value has one."""
        return next(b.result for b in self.bins if b.below is None or value < b.below)

    def expiry(self, observed_at: int | None) -> int | None:
        """When a report stops counting. Times are microseconds since 1970."""
        if self.expires_after is None or observed_at is None:
            return None
        return observed_at + round(self.expires_after * 1_000_000)

    def has_lapsed(self, observed_at: int | None, now: int) -> bool:
        return self.expires_after is not None and (self.expiry(observed_at) or 0) <= now

    def fitted(self, hypotheses: tuple[str, ...]) -> "Test | None":
        """This test over a policy's hypotheses, or None if it speaks of others."""
        if hypotheses not in self._fitted:
            self._fitted[hypotheses] = self._fit(hypotheses)
        return self._fitted[hypotheses]

    def _fit(self, hypotheses: tuple[str, ...]) -> "Test | None":
        ours, theirs = [fold(h) for h in self.hypotheses], [fold(h) for h in hypotheses]
        if set(ours) == set(theirs):
            order = [ours.index(name) for name in theirs]
        elif set(ours) == set(YES_NO) and (detected := fold(self.detects or theirs[0])) in theirs:
            order = [ours.index("yes" if name == detected else "no") for name in theirs]
        else:
            return None
        given = [replace(g, results=_rearranged(g.results, order)) for g in self.given]
        results, origins, damping = _rearranged(self.results, order), self.origins, self.damping
        if order != list(range(len(ours))):
            origins = {origin: _rearranged(own, order) for origin, own in origins.items()}
            if damping and damping.caps:
                damping = replace(damping, caps=tuple(damping.caps[index] for index in order))
        return replace(
            self,
            hypotheses=hypotheses,
            results=results,
            given=given,
            origins=origins,
            damping=damping,
        )


def given_cycle(tests: Mapping[str, Test]) -> list[str]:
    """Tests whose `given` lead round to the first, if there are any."""
    try:
        TopologicalSorter({k: [g.test for g in t.given] for k, t in tests.items()}).prepare()
    except CycleError as error:
        return list(reversed(error.args[1]))
    return []


def _rearranged(results: Mapping[str, Result], order: list[int]) -> dict[str, Result]:
    def pick(vector: Vector) -> Vector:
        return tuple(vector[index] for index in order)

    def rearrange(key: str, result: Result) -> Result:
        vector, margins = result.weight.vector, result.weight.margins
        if margins:
            margins = pick(margins) + pick(margins[len(vector) :])
        ratio = 1 / result.ratio if result.ratio and order[0] else result.ratio
        if order[0] in order[1:]:  # the first hypothesis is among `no`, so its ratio needs a prior
            ratio = None
        rates = pick(result.rates) if result.rates else None
        return replace(
            result, weight=Weight.of(key, pick(vector), margins), ratio=ratio, rates=rates
        )

    return {key: rearrange(key, result) for key, result in results.items()}
