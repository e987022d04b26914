"""Checking a model with no outcomes: does each test give its results as often as predicted?"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from math import fsum
from operator import mul
from typing import Annotated, TypedDict

from deciban.learning.chance import Alarm, alarming, surprise_of_share
from deciban.weighing.odds import Vector, probabilities_of, with_log_odds
from deciban.weighing.policies import Prior
from deciban.weighing.tests import Result, Test

RECENT = 200
"""A gauge that went wrong yesterday is lost in a year's average, so the newest count apart too."""
MATERIAL = 1.25
"""A rate's odds must be off by this factor. With enough cases, any difference is certain."""
MOST_ROWS = 1_000


class ResultRate(TypedDict):
    predicted: Annotated[float, "From the cases' priors and the test's rates."]
    observed: float
    recent: Annotated[float, "Observed in the newest 200."]
    alarm: Alarm


class SourceRates(TypedDict):
    test: str
    source: Annotated[str | None, "Null for a test with `if_absent`, where silence is a result."]
    cases: int
    results: dict[str, ResultRate]
    alarm: Annotated[bool, "Whether any result has one."]


@dataclass
class _Window:
    results: Counter[str] = field(default_factory=Counter)
    priors: Counter[Prior] = field(default_factory=Counter)
    cases: int = 0

    def add(self, result: str, prior: Prior) -> None:
        self.results[result] += 1
        self.priors[prior] += 1
        self.cases += 1

    def base_rates(self) -> list[Vector]:
        """The mean prior, then the means of its low and of its high ends."""
        sums: list[list[Vector]] = [[], [], []]
        for prior, cases in self.priors.items():
            ends = [with_log_odds(prior.vector, 0, bound) for bound in prior.bounds or ()]
            for total, vector in zip(
                sums, [prior.vector, *(ends or [prior.vector] * 2)], strict=True
            ):
                total.append(tuple(p * cases / self.cases for p in probabilities_of(vector)))
        return [tuple(map(fsum, zip(*total, strict=True))) for total in sums]

    def compare(self, result: Result, base_rates: list[Vector]) -> tuple[float, float, float]:
        """The predicted rate, the observed one, and the surprise at the nearest plausible rate."""
        predicted = [fsum(map(mul, rates, result.rates or ())) for rates in base_rates]
        count = self.results[result.weight.name]
        observed = count / self.cases
        nearest = min(max(observed, min(predicted)), max(predicted))
        odds = observed * (1 - nearest), nearest * (1 - observed)
        material = max(odds) > MATERIAL * min(odds)
        return predicted[0], observed, material * surprise_of_share(count, self.cases, nearest)


class ResultRates:
    """Takes the newest cases first."""

    def __init__(self) -> None:
        self._windows: dict[tuple[str, str | None], tuple[_Window, _Window]] = {}

    def add(self, test: str, source: str | None, result: str, prior: Prior) -> None:
        if (test, source) not in self._windows:
            self._windows[test, source] = _Window(), _Window()
        whole, recent = self._windows[test, source]
        whole.add(result, prior)
        if recent.cases < RECENT:
            recent.add(result, prior)

    def rows(self, tests: Mapping[str, Test]) -> list[SourceRates]:
        """Those that raise an alarm come first, then the busiest."""
        predictable = {key: _with_rates(test) for key, test in tests.items()}
        limit = alarming(2 * sum(len(predictable[key]) for key, _ in self._windows))
        rows: list[SourceRates] = []
        for (key, source), (whole, recent) in self._windows.items():
            overall, lately = whole.base_rates(), recent.base_rates()
            results: dict[str, ResultRate] = {}
            for usual in predictable[key]:
                own = tests[key].result_from(source, usual.weight.name)
                result = own if own.rates else usual
                predicted, observed, surprise = whole.compare(result, overall)
                _, recently, recent_surprise = recent.compare(result, lately)
                results[result.name] = {
                    "predicted": predicted,
                    "observed": observed,
                    "recent": recently,
                    "alarm": max(surprise, recent_surprise) > limit,
                }
            if results:
                rows.append(
                    {
                        "test": tests[key].name,
                        "source": source,
                        "cases": whole.cases,
                        "results": results,
                        "alarm": any(shown["alarm"] for shown in results.values()),
                    }
                )
        rows.sort(
            key=lambda row: (not row["alarm"], -row["cases"], row["test"], row["source"] or "")
        )
        return rows[:MOST_ROWS]


def has_rates(test: Test) -> bool:
    return bool(_with_rates(test))


def _with_rates(test: Test) -> list[Result]:
    """None unless the test accounts for every outcome of running it: some report only a hit."""
    results = [result for result in test.results.values() if result.rates]
    totals = map(fsum, zip(*(result.rates or () for result in results), strict=True))
    return results if all(total > 0.97 for total in totals) else []
