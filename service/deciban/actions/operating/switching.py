"""Keeping a long computation from holding up the other threads of its process.

A write lets go of Python's lock hundreds of times, and beside a computation waits out the switch
interval to get it back each time. A short interval slows many short requests, though, so a worker
has one only while a request is computing at length.
"""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock, get_ident

USUAL, SHORT = sys.getswitchinterval(), 0.00001
LONG = 0.02
"""Seconds of processor time. It is more than a shared commit of single reports takes."""
_TURN = 0.25
"""Seconds for which a computation waits for the one before it, and then runs beside it."""


def _own_clock() -> int:
    if sys.platform == "linux":
        return time.pthread_getcpuclockid(get_ident())
    return time.CLOCK_MONOTONIC  # no thread can read another's, so waiting counts too


class Switching:
    """A context for each request, in its own thread."""

    def __init__(self) -> None:
        self._began: dict[int, tuple[int, float]] = {}
        self._announced: set[int] = set()
        self._turn = Lock()

    def __enter__(self) -> None:
        clock = _own_clock()
        self._began[get_ident()] = clock, time.clock_gettime(clock)

    def __exit__(self, *_: object) -> None:
        del self._began[get_ident()]

    def adjust(self) -> None:
        """To be called every few milliseconds while there are requests."""
        spent = (time.clock_gettime(clock) - at for clock, at in self._began.copy().values())
        is_long = self._announced or max(spent, default=0) > LONG
        sys.setswitchinterval(SHORT if is_long else USUAL)

    @contextmanager
    def computing(self) -> Iterator[None]:
        """For work that is known to be long. It takes turns, so that a write has one rival."""
        taken = self._turn.acquire(timeout=_TURN)
        self._announced.add(get_ident())
        sys.setswitchinterval(SHORT)
        try:
            yield
        finally:
            self._announced.discard(get_ident())
            self.adjust()
            if taken:
                self._turn.release()


switching = Switching()
