"""What the rest of the service may assume of either database."""

import time
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from threading import get_ident
from typing import NamedTuple, TypeVar

import sqlalchemy as sa

T = TypeVar("T")
Connecting = AbstractContextManager[sa.Connection]

PATIENCE = 10
"""Seconds that a request waits for a lock or a connection before it is told to try again."""

_ATTEMPTS = 20
_RACES = ("23505", "40P01")  # PostgreSQL's unique_violation and deadlock_detected
_NO_SPACE = ("53100", "SQLITE_FULL", "SQLITE_IOERR")


class Unavailable(Exception):
    """The database cannot take this now. A retry is safe."""


# PostgreSQL's driver counts a read-only standby, as after a failover, as an InternalError.
UNAVAILABLE = (
    Unavailable,
    sa.exc.OperationalError,
    sa.exc.InterfaceError,
    sa.exc.InternalError,
    sa.exc.TimeoutError,
)


def error_code(error: Exception) -> str:
    """Says what went wrong without the driver's message, which may quote a case."""
    cause = getattr(error, "orig", error)
    code = getattr(cause, "sqlstate", None) or getattr(cause, "sqlite_errorname", None)
    return code or type(cause).__name__


class _Held(NamedTuple):
    connection: sa.Connection
    is_snapshot: bool


class Database(ABC):
    """Connects on first use, so one made before a fork must be closed before it.

    A thread holds at most one connection. Threads that each held one and waited for another could
    empty a pool between them, and all wait for ever.
    """

    backup_file: str

    def __init__(self, *, readers: sa.Engine, writers: sa.Engine, reserved: sa.Engine) -> None:
        self.readers, self.writers, self.reserved = readers, writers, reserved
        self._held: dict[int, _Held] = {}
        self._short_of_space_until = 0.0

    def held(self) -> sa.Connection | None:
        """The connection in whose block this thread is."""
        held = self._held.get(get_ident())
        return held.connection if held else None

    def read(self) -> Connecting:
        """Each statement sees the latest commit or, inside another block, what that block sees."""
        if connection := self.held():
            return nullcontext(connection)
        return self._hold(self._reading(self.readers))

    def glance(self) -> Connecting:
        """For a brief read that every request depends on. Long reads cannot crowd it out."""
        return self._hold(self._reading(self.reserved))

    def snapshot(self) -> Connecting:
        """All statements see the same moment: inside another snapshot, that one's."""
        if (held := self._held.get(get_ident())) and held.is_snapshot:
            return nullcontext(held.connection)
        return self._hold(self._snapshot(), is_snapshot=True)

    def transaction(self) -> Connecting:
        """Commits durably at the end of the block, or rolls back."""
        return self._hold(self._transaction())

    @abstractmethod
    def exclude_others(self, connection: sa.Connection, purpose: str) -> None:
        """Hold off other transactions that have this purpose, on any node, until this one ends."""

    @abstractmethod
    def lift_deadlines(self, connection: sa.Connection) -> None:
        """For the rest of this transaction or snapshot, on which no request may be waiting."""

    @abstractmethod
    def tidy(self) -> None:
        """Routine upkeep, which the background process runs every second or so."""

    @abstractmethod
    def scrub(self) -> None:
        """After an erasure, remove what copies of the old rows the database lets us reach."""

    @abstractmethod
    def dump(self, file: Path) -> None:
        """Copy one moment of the database to a new file, without stopping writers."""

    @abstractmethod
    def load(self, file: Path) -> None:
        """Fill an empty database from such a file, all or nothing."""

    def warm(self) -> None:
        """Make each pool's first connection now, so that no request waits for it."""
        for engine in self.reserved, self.writers, self.readers:
            engine.connect().close()

    def is_empty(self) -> bool:
        with self.read() as connection:
            return not sa.inspect(connection).has_table("entries")

    def check_space(self) -> None:
        """A small write can fit where a real one just failed, so remember the failure."""
        if time.monotonic() < self._short_of_space_until:
            raise Unavailable("The database's disk is full or failing.")

    def write(self, work: Callable[[sa.Connection], T]) -> T:
        """Run `work` in a transaction, and again if another opened one of its cases first."""
        for _ in range(_ATTEMPTS):
            try:
                with self.transaction() as connection:
                    return work(connection)
            except sa.exc.DBAPIError as error:
                code = error_code(error)
                if code.startswith(_NO_SPACE):
                    self._short_of_space_until = time.monotonic() + 5
                if code not in _RACES:
                    raise
                # Its frames form a cycle, which would keep a whole batch until the next collection.
                traceback.clear_frames(error.__traceback__)
        raise Unavailable("Other writers keep opening the same cases.")

    def close(self) -> None:
        self.readers.dispose()
        self.writers.dispose()
        self.reserved.dispose()

    @contextmanager
    def _hold(self, opening: Connecting, is_snapshot: bool = False) -> Iterator[sa.Connection]:
        thread = get_ident()  # kept, since another thread may close an abandoned generator
        if thread in self._held:
            raise RuntimeError("This thread already holds a connection. Leave its block first.")
        with opening as connection:
            self._held[thread] = _Held(connection, is_snapshot)
            try:
                yield connection
            finally:
                del self._held[thread]

    @abstractmethod
    def _reading(self, engine: sa.Engine) -> Connecting: ...

    @abstractmethod
    def _snapshot(self) -> Connecting: ...

    @abstractmethod
    def _transaction(self) -> Connecting: ...
