"""The service's time. An expiry is for good, so a jump ahead is not believed at once."""

import time

import structlog

log = structlog.get_logger()

_JUMP = 5_000_000
_DOUBT = 30_000_000
"""For how long the system's clock must stay ahead before it is followed. Both are microseconds."""


class Clock:
    def __init__(self) -> None:
        self._offset = _system() - _steady()
        self._ahead_since: int | None = None

    def now(self) -> int:
        """Microseconds since 1970."""
        steady, system = _steady(), _system()
        jump = system - steady - self._offset
        if abs(jump) > _JUMP:
            if (since := self._ahead_since) is None:
                log.warning("clock_jumped", seconds=round(jump / 1e6))
                since = self._ahead_since = steady
            if jump > 0 and steady - since < _DOUBT:
                return steady + self._offset
        self._offset, self._ahead_since = system - steady, None
        return system


def _system() -> int:
    return time.time_ns() // 1000


def _steady() -> int:
    return time.monotonic_ns() // 1000
