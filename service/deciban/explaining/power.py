"""What a test can do: its weights, its predictive values, and how often it must say so."""

from collections.abc import Mapping
from math import ceil, exp, log
from typing import Annotated, TypedDict

from deciban.weighing.odds import (
    TOLERANCE,
    Vector,
    add,
    as_decibans,
    expit,
    log_odds_of,
    logit,
    probabilities_of,
)
from deciban.weighing.tests import Result, Test


class ResultWeight(TypedDict):
    likelihood_ratio: float
    interval: Annotated[list[float] | None, "95%."]
    decibans: float
    rates: Annotated[dict[str, float] | None, "The chance of this result under each hypothesis."]


class ResultPower(ResultWeight):
    probability: Annotated[float | None, "After this result, from the prior."]
    probabilities: dict[str, float] | None
    independent_needed: Annotated[int | None, "To reach the threshold. Null if none would."]
    rate_intervals: Annotated[dict[str, list[float]] | None, "Clopper-Pearson, 95%, from counts."]


class Power(TypedDict):
    results: dict[str, ResultPower]
    positive_predictive_value: float | None
    negative_predictive_value: float | None
    positives_needed: Annotated[int | None, "Independent ones, to reach the threshold."]
    worth_testing_between: Annotated[
        list[float] | None, "Priors at which it can change the action."
    ]


RateIntervals = dict[str, dict[str, list[float]]]
"""By result, then hypothesis."""


def defined_results(test: Test) -> list[Result]:
    """Without the `inconclusive` that every test accepts, unless this one gives it numbers."""
    return [result for result in test.results.values() if result.stated]


def describe_results(test: Test, prior: Vector | None = None) -> dict[str, ResultWeight]:
    """With more than two hypotheses and no prior, the first's rivals count equally."""
    prior = prior or (0.0,) * len(test.hypotheses)
    return {result.name: _describe(test, result, prior) for result in defined_results(test)}


def _describe(test: Test, result: Result, prior: Vector) -> ResultWeight:
    ratio, margins = result.likelihood_ratio(prior), result.weight.margins
    interval = None
    if margins and len(test.hypotheses) == 2:
        below, above = margins[0] + margins[3], margins[2] + margins[1]
        interval = [ratio * exp(-below), ratio * exp(above)]
    return {
        "likelihood_ratio": ratio,
        "interval": interval,
        "decibans": as_decibans(log(ratio)),
        "rates": dict(zip(test.hypotheses, result.rates, strict=True)) if result.rates else None,
    }


def rate_intervals(counts: Mapping[str, Mapping[str, int]]) -> RateIntervals:
    """Exact (Clopper-Pearson) 95% intervals of each result's rate under each hypothesis."""
    from scipy.special import betaincinv  # large, and most workers never need it

    def interval(count: int, size: int) -> list[float]:
        low = betaincinv(count, size - count + 1, 0.025) if count else 0.0
        high = betaincinv(count + 1, size - count, 0.975) if count < size else 1.0
        return [float(low), float(high)]

    return {
        result: {h: interval(n, sum(other[h] for other in counts.values())) for h, n in row.items()}
        for result, row in counts.items()
    }


def power(
    test: Test, prior: Vector | None, threshold: float | None, intervals: RateIntervals
) -> Power:
    weights, results = describe_results(test, prior), dict[str, ResultPower]()
    for result in defined_results(test):
        vector = result.weight.vector
        after = probabilities_of(add([prior, vector])) if prior else None
        results[result.name] = {
            **weights[result.name],
            "probability": after[0] if after else None,
            "probabilities": dict(zip(test.hypotheses, after, strict=True)) if after else None,
            "independent_needed": (
                _needed(prior, vector, logit(threshold)) if prior and threshold else None
            ),
            "rate_intervals": intervals.get(result.name),
        }
    ratios = [shown["likelihood_ratio"] for shown in results.values()]
    for_it, against = (
        next(shown for shown in results.values() if shown["likelihood_ratio"] == pick(ratios))
        for pick in (max, min)
    )
    decisive, despite = None, against["probability"]
    if threshold:
        # Outside these priors, no single result can carry a case across the threshold.
        ends = max(1.0, *ratios), min(1.0, *ratios)
        decisive = [expit(logit(threshold) - log(ratio)) for ratio in ends]
    return {
        "results": results,
        "positive_predictive_value": for_it["probability"] if max(ratios) > 1 else None,
        "negative_predictive_value": (
            1 - despite if despite is not None and min(ratios) < 1 else None
        ),
        "positives_needed": for_it["independent_needed"],
        "worth_testing_between": decisive,
    }


def _needed(prior: Vector, vector: Vector, log_odds: float) -> int | None:
    """How many independent observations of one result reach the threshold. None if none do."""

    def short_by(count: int) -> float:
        after = [start + count * step for start, step in zip(prior, vector, strict=True)]
        return log_odds - TOLERANCE - log_odds_of(after)

    if short_by(0) <= 0:
        return 0
    if len(prior) == 2:
        step = log_odds_of(vector)
        return ceil(short_by(0) / step) if step > TOLERANCE else None
    return next((count for count in range(1, 1001) if short_by(count) <= 0), None)
