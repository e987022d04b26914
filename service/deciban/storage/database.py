"""What the rest of the service may assume of either database."""

import time
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TypeVar

import sqlalchemy as sa

T = TypeVar("T")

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


class Database(ABC):
    """Connects on first use, so one made before a fork must be closed before it."""

    readers: sa.Engine
    writers: sa.Engine
    backup_file: str
    _short_of_space_until = 0.0

    def read(self) -> sa.Connection:
        """A connection on which each statement sees the latest commit."""
        return self.readers.connect()

    @abstractmethod
    def snapshot(self) -> AbstractContextManager[sa.Connection]:
        """A connection on which all statements see the same moment."""

    @abstractmethod
    def transaction(self) -> AbstractContextManager[sa.Connection]:
        """Commits durably at the end of the block, or rolls back."""

    @abstractmethod
    def exclude_others(self, connection: sa.Connection, purpose: str) -> None:
        """Hold off other transactions that have this purpose, on any node, until this one ends."""

    @abstractmethod
    def tidy(self) -> None:
        """Routine upkeep, which the background process runs every second or so."""

    @abstractmethod
    def scrub(self) -> None:
        """After an erasure, remove what copies of the old rows the database lets us reach."""

    @abstractmethod
    def is_empty(self) -> bool: ...

    @abstractmethod
    def dump(self, file: Path) -> None:
        """Copy one moment of the database to a new file, without stopping writers."""

    @abstractmethod
    def load(self, file: Path) -> None:
        """Fill an empty database from such a file, all or nothing."""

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
