"""The likelihood ratios that outcomes show, and whether they bear out the declared ones."""

from collections.abc import Iterator, Mapping
from math import exp, hypot, log
from typing import Annotated, TypedDict

import numpy as np

from deciban.learning.chance import Alarm, alarming
from deciban.learning.history import History
from deciban.weighing.accuracy import Z95, from_counts
from deciban.weighing.joint import Array
from deciban.weighing.names import fold
from deciban.weighing.odds import log_odds_of
from deciban.weighing.tests import Result, Test

MATERIAL = log(1.2)
"""With enough cases any difference is certain. A ratio that is off by less moves little."""


class ObservedRatio(TypedDict):
    hypothesis: Annotated[str, "The ratio is for this one against the rest."]
    likelihood_ratio: Annotated[float | None, "As observed. Null if the cases can show none."]
    interval: Annotated[list[float] | None, "95%."]
    counts: Annotated[dict[str, int], "By hypothesis."]


class CheckedResult(ObservedRatio):
    declared_ratio: float
    declared_rates: Annotated[dict[str, float] | None, "By hypothesis."]
    observed_rates: Annotated[dict[str, float | None], "By hypothesis."]
    alarm: Alarm


class CheckedTest(TypedDict):
    test: str
    version: int
    cases: int
    results: dict[str, CheckedResult]
    alarm: Annotated[bool, "Whether any result has one."]


def observed_ratios(history: History, test: int) -> dict[str, ObservedRatio]:
    """By result. Of more than two hypotheses, a ratio is for the one that the result favours."""
    counts, rates = history.counts[test], history.rates[test]
    against = [_against_the_rest(counts, one) for one in range(counts.shape[1])]
    rows: dict[str, ObservedRatio] = {}
    for place, result in enumerate(history.results[test]):
        favoured = 0 if len(against) == 2 else int(rates[place].argmax())
        row: ObservedRatio = {
            "hypothesis": history.hypotheses[favoured],
            "likelihood_ratio": None,
            "interval": None,
            "counts": dict(zip(history.hypotheses, counts[place].tolist(), strict=True)),
        }
        if against[favoured]:
            weight, margin = against[favoured][place]
            row["likelihood_ratio"] = exp(weight)
            row["interval"] = [exp(weight - margin), exp(weight + margin)]
        rows[result] = row
    return rows


def declared_against_observed(history: History, tests: Mapping[str, Test]) -> list[CheckedTest]:
    """`tests` are fitted to the history's hypotheses. Those that raise an alarm come first."""
    checks = sum(map(len, history.results)) * len(history.hypotheses)
    errors_allowed = (2 * alarming(checks)) ** 0.5
    rows: list[CheckedTest] = []
    for place, name in enumerate(history.tests):
        test, counts = tests[fold(name)], history.counts[place]
        declared = [test.results[fold(result)] for result in history.results[place]]
        off = {at for at, errors in _departures(counts, declared) if errors > errors_allowed}
        results: dict[str, CheckedResult] = {}
        for at, (result, shown) in enumerate(observed_ratios(history, place).items()):
            hypothesis = history.hypotheses.index(shown["hypothesis"])
            rates = declared[at].rates
            results[result] = {
                **shown,
                "declared_ratio": exp(_declared_weight(declared[at], counts, hypothesis)),
                "declared_rates": (
                    dict(zip(history.hypotheses, rates, strict=True)) if rates else None
                ),
                "observed_rates": {
                    one: count / total if total else None
                    for (one, count), total in zip(
                        shown["counts"].items(), counts.sum(axis=0).tolist(), strict=True
                    )
                },
                "alarm": at in off,
            }
        rows.append(
            {
                "test": test.name,
                "version": test.version,
                "cases": int(counts.sum()),
                "results": results,
                "alarm": bool(off),
            }
        )
    return sorted(rows, key=lambda row: (not row["alarm"], row["test"]))


def _against_the_rest(counts: Array, hypothesis: int) -> list[tuple[float, float]]:
    """Each result's log-ratio and its 95% margin. Empty where the counts can show none."""
    pairs = np.column_stack([counts[:, hypothesis], counts.sum(axis=1) - counts[:, hypothesis]])
    if len(pairs) < 2 or not pairs.any(axis=0).all():
        return []
    weights = [r.weight for r in from_counts({str(n): p for n, p in enumerate(pairs.tolist())})]
    return [(weight.vector[0], (weight.margins or (0.0,))[0]) for weight in weights]


def _declared_weight(result: Result, counts: Array, hypothesis: int) -> float:
    """Against the rest, mixed as they were among the cases counted."""
    mix = np.log(counts.sum(axis=0) + 0.5)
    after = (mix + result.weight.vector).tolist()
    return log_odds_of(after, hypothesis) - log_odds_of(mix.tolist(), hypothesis)


def _departures(counts: Array, declared: list[Result]) -> Iterator[tuple[int, float]]:
    """By result, how many standard errors lie between the observed and the declared log-ratio."""
    for hypothesis in range(counts.shape[1] if counts.shape[1] > 2 else 1):
        for at, (weight, margin) in enumerate(_against_the_rest(counts, hypothesis)):
            stated = _declared_weight(declared[at], counts, hypothesis)
            # An empty cell is no estimate: it shows only that the ratio is at least this extreme.
            if (not counts[at, hypothesis] and stated < weight) or (
                counts[at].sum() == counts[at, hypothesis] and stated > weight
            ):
                continue
            if abs(weight - stated) > MATERIAL:
                own = (declared[at].weight.margins or (0.0,) * counts.shape[1])[hypothesis]
                yield at, Z95 * abs(weight - stated) / hypot(margin, own)
