"""The four forms in which a test's accuracy may be stated, each turned into results."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from math import fsum, log, sqrt
from statistics import NormalDist

from deciban.weighing.discount import Weight
from deciban.weighing.names import fold
from deciban.weighing.odds import Vector
from deciban.weighing.tests import Result

Z95 = NormalDist().inv_cdf(0.975)


def from_rates(sensitivity: float, specificity: float) -> list[Result]:
    # In decimals, 1 - 0.95 is 0.05 and the ratio is the 18 that its author worked out.
    misses, false_alarms = (float(1 - Decimal(str(rate))) for rate in (sensitivity, specificity))
    return from_likelihoods(
        {"positive": (sensitivity, false_alarms), "negative": (misses, specificity)}
    )


def from_likelihoods(likelihoods: Mapping[str, Vector]) -> list[Result]:
    return [_from_chances(name, rates) for name, rates in likelihoods.items()]


def from_ratios(
    ratios: Mapping[str, float], intervals: Mapping[str, Sequence[float]]
) -> list[Result]:
    results = []
    for name, ratio in ratios.items():
        margins = None
        if name in intervals:
            low, high = intervals[name]
            margins = (log(ratio / low), 0.0, log(high / ratio), 0.0)
        results.append(Result(name, Weight.of(fold(name), (log(ratio), 0.0), margins), ratio))
    if len(results) == 2 and min(ratios.values()) < 1 < max(ratios.values()):
        # Two results on either side of 1 fix the rates: each hypothesis's must add up to 1.
        one, other = ratios.values()
        under_no = ((1 - other) / (one - other), (one - 1) / (one - other))
        results = [
            replace(result, rates=(ratio * rate, rate))
            for result, ratio, rate in zip(results, (one, other), under_no, strict=True)
        ]
    return results


def from_counts(counts: Mapping[str, Sequence[float]], capped: bool = True) -> list[Result]:
    """With 95% intervals by Simel's log method. If any cell is 0, every cell gets 0.5 more."""
    extra = 0.0 if all(all(row) for row in counts.values()) else 0.5
    cells = [[count + extra for count in row] for row in counts.values()]
    sizes = [sum(column) for column in zip(*cells, strict=True)]
    rates = [[count / size for count, size in zip(row, sizes, strict=True)] for row in cells]
    if extra and capped:
        _cap_empty_cells(list(counts.values()), rates)
    results = []
    for name, row, chances in zip(counts, cells, rates, strict=True):
        variances = [1 / count - 1 / size for count, size in zip(row, sizes, strict=True)]
        if len(row) == 2:
            variances = [sum(variances), 0.0]  # one ratio, so one error
        margins = tuple(Z95 * sqrt(variance) for variance in variances)
        results.append(_from_chances(name, tuple(chances), margins + margins))
    return results


def _cap_empty_cells(counts: Sequence[Sequence[float]], rates: list[list[float]]) -> None:
    """Half a case among few is a high rate. Hold it to the lowest under which it was seen.

    What is taken from a hypothesis's empty cells goes to its others, so its rates still add up.
    """
    for row, chances in zip(counts, rates, strict=True):
        cap = min([rate for rate, count in zip(chances, row, strict=True) if count] or chances)
        chances[:] = [
            rate if count else min(rate, cap) for rate, count in zip(chances, row, strict=True)
        ]
    for hypothesis in range(len(rates[0])):
        seen = [chances for row, chances in zip(counts, rates, strict=True) if row[hypothesis]]
        spare = 1 - fsum(chances[hypothesis] for chances in rates)
        if spare > 1e-12:
            growth = 1 + spare / fsum(chances[hypothesis] for chances in seen)
            for chances in seen:
                chances[hypothesis] *= growth


def weightless(name: str, hypotheses: int) -> Result:
    return Result(name, Weight.of(fold(name), (0.0,) * hypotheses), 1.0, stated=False)


def _from_chances(name: str, rates: Vector, margins: Vector | None = None) -> Result:
    vector = tuple(log(rate / rates[-1]) for rate in rates)
    ratio = rates[0] / rates[1] if len(rates) == 2 else None
    return Result(name, Weight.of(fold(name), vector, margins), ratio, rates)
