"""How hard one receiver may be pressed."""

from collections.abc import Collection
from dataclasses import dataclass

AT_ONCE = 16
MOST_OPEN = 64
SLOW = 1_000_000
"""Microseconds after which an attempt gives up its place among the `AT_ONCE`."""

_PAUSES = (1, 2, 4, 8, 15, 30)


@dataclass
class Pace:
    """After an overload: a pause, then one attempt at a time, and one more for each success.

    Replies to attempts begun before the last overload say nothing new, and are not counted.
    """

    _width: int = AT_ONCE
    _overloads: int = 0
    _slowed_at: int = 0

    def room(self, open_since: Collection[int], now: int) -> int:
        """How many attempts may begin beside those that are open."""
        recent = sum(now - began < SLOW for began in open_since)
        return max(
            0, min(self._width - recent, MOST_OPEN * self._width // AT_ONCE - len(open_since))
        )

    def speed_up(self, began: int) -> None:
        if began > self._slowed_at:
            self._width, self._overloads = min(self._width + 1, AT_ONCE), 0

    def slow_down(self, began: int, now: int) -> int:
        """Returns the seconds to pause for, which grow while nothing succeeds."""
        if began <= self._slowed_at:
            return 0
        self._width, self._overloads, self._slowed_at = 1, self._overloads + 1, now
        return _PAUSES[: self._overloads][-1]
