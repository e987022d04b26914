"""Cases with known outcomes, as the arrays that fitting and calibration count over."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from deciban.weighing.accuracy import from_counts
from deciban.weighing.joint import Array

UNSEEN = -1


@dataclass(frozen=True, eq=False)
class History:
    hypotheses: Sequence[str]
    tests: Sequence[str]
    results: Sequence[Sequence[str]]
    """Each test's, in their natural order where they have one."""
    codes: Array
    """By case and test: the result's place in `results`, or UNSEEN."""
    outcomes: Array
    """By case: the true hypothesis's place in `hypotheses`."""

    def __len__(self) -> int:
        return len(self.outcomes)

    def take(self, cases: Array) -> "History":
        return replace(self, codes=self.codes[cases], outcomes=self.outcomes[cases])

    def with_tests(self, places: Sequence[int]) -> "History":
        tests, results = [self.tests[p] for p in places], [self.results[p] for p in places]
        return replace(self, tests=tests, results=results, codes=self.codes[:, list(places)])

    @cached_property
    def totals(self) -> Array:
        """The number of cases of each hypothesis."""
        return np.bincount(self.outcomes, minlength=len(self.hypotheses))

    @cached_property
    def prior(self) -> Array:
        """The share of each hypothesis. If one never came up, each gets half a case more."""
        totals = self.totals + (0.0 if self.totals.all() else 0.5)
        shares: Array = totals / totals.sum()
        return shares

    @cached_property
    def counts(self) -> list[Array]:
        """For each test, by result and hypothesis."""
        width = len(self.hypotheses)
        tables = []
        for column, results in zip(self.codes.T, self.results, strict=True):
            cells = (column.astype(int) + 1) * width + self.outcomes
            table = np.bincount(cells, minlength=(len(results) + 1) * width)
            tables.append(table.reshape(-1, width)[1:])
        return tables

    @cached_property
    def rates(self) -> list[Array]:
        """For each test, the chance of each result under each hypothesis."""
        return [rates_from(table) for table in self.counts]

    def plain_sum(self, codes: Array) -> Array:
        """What multiplying the ratios gives these cases, as log-likelihoods."""
        total = np.zeros((len(codes), len(self.hypotheses)))
        for column, rates in zip(codes.T, self.rates, strict=True):
            # UNSEEN picks the row of zeros at the end.
            total += np.vstack([np.log(rates), np.zeros(len(self.hypotheses))])[column]
        return total


def in_natural_order(names: Iterable[str]) -> list[str]:
    """`q2` comes before `q10`."""
    return sorted(names, key=lambda name: re.sub(r"\d+", lambda n: n[0].zfill(20), name))


def rates_from(counts: Array) -> Array:
    """As a test with these counts has them, so that a lone finding weighs what its test says.

    Under a hypothesis that the test never met, each result gets its overall rate.
    """
    met = counts.any(axis=0)
    overall = counts.sum(axis=1) + 0.5
    rates: Array = np.tile((overall / overall.sum())[:, None], counts.shape[1])
    if met.sum() > 1:
        rows = {str(place): row for place, row in enumerate(counts[:, met].tolist())}
        rates[:, met] = [result.rates for result in from_counts(rows)]
    return rates
