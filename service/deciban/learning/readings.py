"""What each origin said of each case, gathered from weighed cases."""

from array import array
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from deciban.learning import limits
from deciban.learning.origins.ratings import NOBODY, UNKNOWN, Coded, Ratings, meanings_of, numbered
from deciban.weighing.policies import Policy
from deciban.weighing.tests import Test


@dataclass(slots=True)
class Series:
    """One origin's first reading of each case, newest case first."""

    cases: "array[int]" = field(default_factory=lambda: array("i"))
    results: list[str] = field(default_factory=list)
    values: list[float | None] = field(default_factory=list)


class Readings:
    """It takes the newest cases first, and ignores those past the limit."""

    def __init__(self, policy: Policy, tests: Mapping[str, Test]) -> None:
        self.policy, self.tests = policy, tests
        self.series: dict[str, dict[str, Series]] = {}
        """By test and origin."""
        self.reports: Counter[tuple[str, str]] = Counter()
        """By test and origin, with retests and copies."""
        self.outcomes: list[int] = []
        self._segments: list[str | None] = []
        self._size = 0

    @property
    def is_full(self) -> bool:
        return self._size >= limits.REPORTS

    @property
    def has_rivals(self) -> bool:
        """Whether any test has several origins that can be told apart."""
        silent = self.policy.if_absent
        return any(len(by) > 1 and key not in silent for key, by in self.series.items())

    def begin_case(self, outcome: int | None, segment: str | None) -> None:
        self.outcomes.append(UNKNOWN if outcome is None else outcome)
        self._segments.append(segment)

    def add(self, test: str, origin: str, result: str, value: float | None) -> None:
        """A retest is left out, since the first result may be why it was made."""
        by_origin, case = self.series.setdefault(test, {}), len(self.outcomes) - 1
        series = by_origin.get(origin) or by_origin.setdefault(origin, Series())
        if not series.cases or series.cases[-1] != case:
            series.cases.append(case)
            series.results.append(result)
            series.values.append(value)
            self._size += 1

    def by_segment(self, test: str) -> list[dict[str, Series]]:
        """Each as if its segment's cases were the only ones."""
        if len(set(self._segments)) == 1:
            return [self.series[test]]
        counters = {segment: count() for segment in self._segments}
        places = [next(counters[segment]) for segment in self._segments]
        parts: dict[str | None, dict[str, Series]] = {}
        for origin, whole in self.series[test].items():
            for case, result, value in zip(whole.cases, whole.results, whole.values, strict=True):
                part = parts.setdefault(self._segments[case], {}).setdefault(origin, Series())
                part.cases.append(places[case])
                part.results.append(result)
                part.values.append(value)
        return list(parts.values())

    def ratings(self) -> Ratings:
        cases: list[int] = []
        tests, origins, results = list[str](), list[str](), list[str]()
        for key, by_origin in self.series.items():
            test = self.tests[key]
            if key in self.policy.if_absent:
                by_origin = {NOBODY: self._with_silence(key)}
            for origin, series in by_origin.items():
                cases += series.cases
                tests += [test.name] * len(series.cases)
                origins += [origin] * len(series.cases)
                results += [test.results[result].name for result in series.results]
        return Ratings(
            self.policy.hypotheses,
            numbered(np.array(cases, int), len(self.outcomes)),
            Coded.of(tests),
            Coded.of(origins),
            Coded.of(results),
            outcomes=np.array(self.outcomes, int),
            segments=Coded.of(self._segments) if any(self._segments) else None,
            meanings={self.tests[key].name: meanings_of(self.tests[key]) for key in self.series},
        )

    def _with_silence(self, test: str) -> Series:
        """Silence does not say which origins looked at a case, so they are taken as one."""
        results = [self.policy.if_absent[test]] * len(self.outcomes)
        for series in self.series[test].values():
            for case, result in zip(series.cases, series.results, strict=True):
                if result != self.policy.if_absent[test]:
                    results[case] = result
        return Series(array("i", range(len(results))), results)
