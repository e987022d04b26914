"""Telling a real departure from chance, so that a sound model raises no alarm."""

from math import log
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike

from deciban.weighing.accuracy import Z95
from deciban.weighing.joint import Array

FALSE_ALARMS = 0.01
"""The chance that one list of checks, however long, raises an alarm when nothing is wrong."""

Alarm = Annotated[bool, "Whether the difference is beyond chance, and large enough to matter."]


def surprise(observed: ArrayLike, expected: ArrayLike) -> Array:
    """Half the G statistic over the first axis. By Chernoff's bound, p is below exp(-surprise)."""
    seen = np.asarray(observed, float)
    total: Array = (seen * np.log(np.maximum(seen, 1e-9) / np.maximum(expected, 1e-9))).sum(axis=0)
    return total


def surprise_of_share(count: float, total: float, share: float) -> float:
    return float(surprise([count, total - count], [total * share, total * (1 - share)]))


def alarming(checks: int) -> float:
    """The surprise beyond which one of this many checks raises an alarm."""
    return log(max(checks, 1) / FALSE_ALARMS)


def share_interval(count: float, total: float) -> list[float]:
    """Wilson's 95% interval."""
    centre = count + Z95**2 / 2
    margin = Z95 * (count * (total - count) / total + Z95**2 / 4) ** 0.5
    return [min(max((centre + side) / (total + Z95**2), 0.0), 1.0) for side in (-margin, margin)]
