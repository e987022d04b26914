"""What is learned from: a row a report, and what is known of each case."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from deciban.weighing.joint import Array
from deciban.weighing.tests import Test

UNKNOWN = -1
"""In place of a case's outcome or segment."""
NOBODY = ""
"""The origin of a result that names none."""


@dataclass(frozen=True)
class Coded:
    """A column of names, each held as its index among the distinct `names`."""

    codes: Array
    names: Sequence[str]

    @classmethod
    def of(cls, values: Sequence[str | None]) -> "Coded":
        names = sorted({value for value in values if value is not None})
        code: dict[str | None, int] = {name: index for index, name in enumerate(names)}
        return cls(np.array([code.get(value, UNKNOWN) for value in values], int), names)

    def at(self, rows: Array) -> "Coded":
        """With only the names used there, sorted, so that no code depends on the rows' order."""
        codes = self.codes[rows]
        used = sorted(np.unique(codes[codes != UNKNOWN]).tolist(), key=self.names.__getitem__)
        recoded = np.full(len(self.names) + 1, UNKNOWN)
        recoded[used] = np.arange(len(used))
        return Coded(recoded[codes], [self.names[code] for code in used])


@dataclass(frozen=True)
class Ratings:
    hypotheses: Sequence[str]
    case: Coded
    test: Coded
    origin: Coded
    result: Coded
    outcomes: Array
    """For each of `case.names`, the index of its hypothesis, or UNKNOWN."""
    segments: Coded | None = None
    """For each of `case.names`, its population, or UNKNOWN."""
    meanings: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    """By test and folded result, the hypothesis that a published version says it favours."""
    positive: int | None = 0
    """Of two hypotheses, the one that `positive` otherwise means. None if that would be a guess."""

    @property
    def known(self) -> Array:
        """Which cases have an outcome."""
        known: Array = self.outcomes != UNKNOWN
        return known

    def of_cases(self, wanted: Array) -> "Ratings":
        """The cases of a mask that have a report, in the order of their names."""
        rows = np.flatnonzero(wanted[self.case.codes])
        case = self.case.at(rows)
        before = np.empty(len(case.names), int)
        before[case.codes] = self.case.codes[rows]
        return replace(
            self,
            case=case,
            test=self.test.at(rows),
            origin=self.origin.at(rows),
            result=self.result.at(rows),
            outcomes=self.outcomes[before],
            segments=self.segments and self.segments.at(before),
        )

    def of_tests(self, tests: Collection[str]) -> "Ratings":
        rows = np.flatnonzero(np.isin(self.test.names, list(tests))[self.test.codes])
        case = Coded(self.case.codes[rows], self.case.names)
        test, origin, result = (column.at(rows) for column in (self.test, self.origin, self.result))
        return replace(self, case=case, test=test, origin=origin, result=result)

    def in_order(self) -> "Ratings":
        return self.of_cases(np.ones(len(self.outcomes), bool))


def numbered(cases: Array, count: int) -> Coded:
    """Cases that have no names, and that sort in the order of their numbers."""
    return Coded(cases, [f"{number:07}" for number in range(count)])


def meanings_of(test: Test) -> dict[str, int]:
    """For a test that is fitted to the ratings' hypotheses."""
    sides = {key: result.weight.direction for key, result in test.results.items()}
    return {key: min(side) for key, side in sides.items() if len(side) == 1}
