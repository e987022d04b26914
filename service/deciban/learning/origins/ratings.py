"""What is learned from: a row a report, and what is known of each case."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from deciban.weighing.joint import Array

UNKNOWN = -1
"""In place of a case's outcome or segment."""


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

    def in_order(self) -> "Ratings":
        return self.of_cases(np.ones(len(self.outcomes), bool))
