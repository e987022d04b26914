"""Likelihood ratios with their intervals, on an axis of ratios."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import log

from deciban.explaining.power import ResultWeight
from deciban.ui.charts.axes import Axis


@dataclass(frozen=True)
class Ratios:
    axis: Axis

    def x(self, ratio: float) -> float:
        return self.axis.x(log(ratio))


def ratios(results: Mapping[str, ResultWeight]) -> Ratios:
    ends = [
        end
        for one in results.values()
        for end in (one["likelihood_ratio"], *(one["interval"] or ()))
    ]
    return Ratios(Axis.around(map(log, [1.0, *ends])))
