"""A horizontal axis in log space, with round labels that keep clear of one another."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import ceil, log
from typing import NamedTuple

from deciban.weighing.odds import logit

_GAP = 15
"""The least distance between ticks, in percent: room for a label on a phone."""
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


class Tick(NamedTuple):
    x: float
    label: str


@dataclass(frozen=True)
class Axis:
    low: float
    high: float

    @classmethod
    def around(cls, values: Iterable[float]) -> "Axis":
        ordered = sorted(values)
        span = ordered[-1] - ordered[0]
        margin = max(0.06 * span, 1.5 - span / 2, 0.4)  # always wide enough for a power of ten
        return cls(ordered[0] - margin, ordered[-1] + margin)

    def x(self, value: float) -> float:
        """Held within the axis."""
        return min(100.0, max(0.0, 100 * (value - self.low) / (self.high - self.low)))

    def holds(self, value: float) -> bool:
        return self.low <= value <= self.high

    def probability_ticks(self) -> list[Tick]:
        def roundest_first() -> Iterator[tuple[float, str]]:
            yield 0.0, "50%"
            for power in self._powers():
                if power <= 4:
                    chance = 10.0**-power
                    yield from ((logit(p), f"{100 * p:.6g}%") for p in (chance, 1 - chance))
                else:
                    yield -power * log(10), f"10⁻{_raised(power)}"
                    yield power * log(10), f"1−10⁻{_raised(power)}"
            for chance in 0.25, 0.03, 0.003, 0.05, 0.02, 0.005, 0.4:
                yield from ((logit(p), f"{100 * p:.6g}%") for p in (chance, 1 - chance))

        return self._spaced(roundest_first())

    def ratio_ticks(self) -> list[Tick]:
        sizes = [
            (power * log(10), f"{10**power:,}" if power <= 3 else f"10{_raised(power)}")
            for power in self._powers()
        ]
        sizes += [(log(size), str(size)) for size in (3, 2, 30)]
        both = [(sign * at, f"{mark}{size}") for at, size in sizes for sign, mark in _DIRECTIONS]
        return self._spaced([(0.0, "×1"), *both])

    def _powers(self) -> range:
        """Powers of ten, in strides long enough for their labels."""
        stride = ceil((self.high - self.low) * _GAP / 100 / log(10))
        return range(stride, ceil(max(-self.low, self.high) / log(10)) + 1, stride)

    def _spaced(self, wanted: Iterable[tuple[float, str]]) -> list[Tick]:
        ticks: list[Tick] = []
        for value, label in wanted:
            x = self.x(value)
            if 1 < x < 99 and all(abs(x - tick.x) >= _GAP - 1 for tick in ticks):
                ticks.append(Tick(x, label))
        return sorted(ticks)


_DIRECTIONS = ((1, "×"), (-1, "÷"))


def _raised(power: int) -> str:
    return str(power).translate(_RAISED)
