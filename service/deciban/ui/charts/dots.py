"""Natural frequencies as an array of dots."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from math import ceil, sqrt

_MOST = 600


@dataclass(frozen=True)
class Dots:
    each: int
    """How many cases one dot stands for."""
    total: int
    filled: int
    columns: int
    rows: int


def dots(counts: Sequence[int], subject: int) -> Dots:
    sizes = (digit * 10**power for power in count() for digit in (1, 2, 5))
    each = next(size for size in sizes if sum(counts) <= size * _MOST)
    total = round(sum(counts) / each)
    columns = 10 * max(1, round(sqrt(2.5 * total) / 10))  # in tens, to be counted by eye
    return Dots(each, total, round(counts[subject] / each), columns, ceil(total / columns))
