"""Taking turns to write to SQLite, whose own waiting polls, and so starves the unlucky."""

import fcntl
import os
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from queue import SimpleQueue
from threading import Lock, Thread

from deciban.storage.database import PATIENCE, Unavailable

_BUSY = "The database is busy."


class Turns:
    """One thread of a process at a time joins the queue of processes."""

    def __init__(self, database: Path) -> None:
        self._database = database
        self._threads = Lock()

    @contextmanager
    def take(self) -> Iterator[None]:
        deadline = time.monotonic() + PATIENCE
        if not self._threads.acquire(timeout=PATIENCE):
            raise Unavailable(_BUSY)
        try:
            self._lock(fcntl.LOCK_NB)
        except BlockingIOError:
            self._wait_until(deadline)
        except BaseException:
            self._threads.release()
            raise
        try:
            yield
        finally:
            self._release()

    def close(self) -> None:
        if stand_in := self.__dict__.pop("_stand_in", None):
            stand_in.put(None)
        if not self._threads.locked():  # else the stand-in is still waiting on them
            for descriptor in self.__dict__.pop("_files", ()):
                os.close(descriptor)

    @cached_property
    def _files(self) -> list[int]:
        flags = os.O_CREAT | os.O_RDWR
        return [os.open(f"{self._database}-{name}", flags, 0o600) for name in ("turnstile", "lock")]

    @cached_property
    def _stand_in(self) -> SimpleQueue[Future[None] | None]:
        """Its thread stays: under load nearly every commit waits, and starting one is dear."""
        asked: SimpleQueue[Future[None] | None] = SimpleQueue()

        def serve() -> None:
            while granted := asked.get():
                self._lock_for(granted)

        Thread(target=serve, daemon=True).start()
        return asked

    def _lock(self, flags: int = 0) -> None:
        """Whoever waits for the lock holds the turnstile, so the last writer cannot cut back in."""
        turnstile, lock = self._files
        fcntl.flock(turnstile, fcntl.LOCK_EX | flags)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | flags)
        finally:
            fcntl.flock(turnstile, fcntl.LOCK_UN)

    def _release(self) -> None:
        fcntl.flock(self._files[1], fcntl.LOCK_UN)
        self._threads.release()

    def _wait_until(self, deadline: float) -> None:
        """`flock` has no time-out, so a stand-in waits in it. If we give up, it lets go for us."""
        granted: Future[None] = Future()
        try:
            self._stand_in.put(granted)
        except RuntimeError:  # its thread could not start
            self._threads.release()
            raise
        try:
            granted.result(deadline - time.monotonic())
        except TimeoutError:
            if granted.cancel():
                raise Unavailable(_BUSY) from None
            granted.result()  # it came at the last moment

    def _lock_for(self, granted: Future[None]) -> None:
        try:
            self._lock()
        except OSError as error:
            self._threads.release()
            if granted.set_running_or_notify_cancel():
                granted.set_exception(error)
            return
        if granted.set_running_or_notify_cancel():
            granted.set_result(None)
        else:
            self._release()
