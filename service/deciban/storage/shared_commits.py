"""One commit for all of a process's waiting requests."""

import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from deciban.storage.database import PATIENCE, UNAVAILABLE, Unavailable

Item = TypeVar("Item")
Reply = TypeVar("Reply")

_MOST_WAITING = 256
_MOST_SHARING = 64
_LONGEST_WRITE = 3 * PATIENCE


class _Waiter:
    __slots__ = ("done", "error", "item", "reply", "taken", "woken")

    def __init__(self, item: object) -> None:
        self.item = item
        self.reply: Any = None
        self.error: Exception | None = None
        self.taken = False  # to be written, or to lead
        self.done = False
        self.woken = threading.Lock()
        self.woken.acquire()


class SharedCommits:
    """The thread at the head of the queue writes for those behind it, then wakes the next head.

    Nobody waits for company: a lone request commits at once.
    """

    def __init__(self) -> None:
        self._queue: list[_Waiter] = []
        self._guard = threading.Lock()

    def submit(self, item: Item, write: Callable[[list[Item]], Sequence[Reply]]) -> Reply:
        """`write` commits a list of items and returns their replies. All callers give the same."""
        waiter = _Waiter(item)
        with self._guard:
            if len(self._queue) >= _MOST_WAITING:
                raise Unavailable("Too many requests are waiting to be written.")
            self._queue.append(waiter)
            leads = len(self._queue) == 1
        if not leads:
            self._follow(waiter)
        if not waiter.done:
            self._lead(write)
        if waiter.error:
            raise waiter.error
        reply: Reply = waiter.reply
        return reply

    def _follow(self, waiter: _Waiter) -> None:
        if waiter.woken.acquire(timeout=PATIENCE):
            return
        with self._guard:
            if not waiter.taken:
                self._queue.remove(waiter)
                raise Unavailable("Earlier writes are taking too long.")
        # It may be about to commit, so a true answer is worth a longer wait.
        if not waiter.woken.acquire(timeout=_LONGEST_WRITE):
            raise Unavailable("The write is taking too long, and may yet be stored.")

    def _take(self, most: int) -> list[_Waiter]:
        """Under the guard. These can no longer leave the queue."""
        first = self._queue[:most]
        for waiter in first:
            waiter.taken = True
        return first

    def _lead(self, write: Callable[[list[Any]], Sequence[Any]]) -> None:
        with self._guard:
            group = self._take(_MOST_SHARING)
        try:
            _write_together(group, write)
        finally:
            with self._guard:
                del self._queue[: len(group)]
                successor = self._take(1)
            for waiter in [*successor, *group[1:]]:
                waiter.woken.release()


def _write_together(group: list[_Waiter], write: Callable[[list[Any]], Sequence[Any]]) -> None:
    try:
        for waiter, reply in zip(group, write([waiter.item for waiter in group]), strict=True):
            waiter.reply, waiter.done = reply, True
    except Exception as error:
        if len(group) > 1 and not isinstance(error, UNAVAILABLE):
            # One request met a fault of ours, and nothing was committed. Spare its neighbours.
            for waiter in group:
                _write_together([waiter], write)
        else:
            for waiter in group:
                waiter.error, waiter.done = error, True
