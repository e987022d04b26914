"""SQLite: one file, one writer at a time."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sa

# Python's own SQLite is often too old. Given no key, this is a recent one, with ordinary files.
from sqlcipher3 import dbapi2 as driver

from deciban.settings import SetupError
from deciban.storage.database import PATIENCE, Connecting, Database, Unavailable
from deciban.storage.turns import Turns

# Before this, processes that write at once can corrupt a database: sqlite.org/wal.html#walresetbug.
# Older lines have that fix from 3.44.6 and 3.50.7, but no `jsonb_each`.
_OLDEST = (3, 51, 3)

_PRAGMAS = (
    f"busy_timeout = {PATIENCE * 500}",
    "synchronous = FULL",
    "secure_delete = ON",
    "temp_store = MEMORY",
    "wal_autocheckpoint = 16000",
    f"journal_size_limit = {128 << 20}",
)


class SQLite(Database):
    backup_file = "deciban.db"

    def __init__(self, path: Path) -> None:
        if driver.sqlite_version_info < _OLDEST:
            raise SetupError(
                f"The installed sqlcipher3 has SQLite {driver.sqlite_version}, which can corrupt a "
                f"database. Deciban needs {'.'.join(map(str, _OLDEST))} or later. Run `pip install "
                "--force-reinstall --only-binary :all: sqlcipher3`, or use PostgreSQL."
            )
        self.path = path
        super().__init__(
            readers=_engine(path, pool_size=4, cache_kib=2_000),
            writers=_engine(path, pool_size=1, cache_kib=16_000),
            reserved=_engine(path, pool_size=1, cache_kib=500),
        )
        self._turns = Turns(path)
        self._scrubbed = False  # the last process may have died with a scrub to do

    def create(self) -> None:
        """The file is its owner's alone, and SQLite gives its journals the same mode."""
        with self._turns.take():
            if not self.path.exists():
                self.path.touch(0o600)
            with self.read() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")

    def exclude_others(self, connection: sa.Connection, purpose: str) -> None:
        """Every transaction already does."""

    def lift_deadlines(self, connection: sa.Connection) -> None:
        """A statement has none here: once its transaction has begun, it waits for nobody."""

    def tidy(self) -> None:
        with self.read() as connection:
            _, frames, copied = connection.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)").one()
        if not self._scrubbed and frames == copied:  # else a long reader still needs the log
            self.scrub()

    def scrub(self) -> None:
        self._scrubbed = False
        with suppress(Unavailable), self._hold(self._alone()) as connection:
            # A long reader must not hold up the writers, so `tidy` tries again after it.
            connection.exec_driver_sql("PRAGMA busy_timeout = 500")
            busy = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
            connection.exec_driver_sql(f"PRAGMA {_PRAGMAS[0]}")
            self._scrubbed = not busy

    def is_empty(self) -> bool:
        return not self.path.exists() or super().is_empty()

    def dump(self, file: Path) -> None:
        _copy(self.path, file)

    def load(self, file: Path) -> None:
        _copy(file, self.path, check=True)

    def close(self) -> None:
        super().close()
        self._turns.close()

    def _reading(self, engine: sa.Engine) -> Connecting:
        return engine.connect()

    @contextmanager
    def _snapshot(self) -> Iterator[sa.Connection]:
        with self.readers.connect() as connection:
            connection.exec_driver_sql("BEGIN")
            yield connection

    @contextmanager
    def _transaction(self) -> Iterator[sa.Connection]:
        with self._alone() as connection, connection.begin():
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    @contextmanager
    def _alone(self) -> Iterator[sa.Connection]:
        with self._turns.take(), self.writers.connect() as connection:
            yield connection


def _copy(source: Path, target: Path, check: bool = False) -> None:
    """By SQLite's backup interface, in one step, which reads one snapshot and syncs the copy."""
    target.touch(0o600)
    try:
        with closing(driver.connect(source)) as original, closing(driver.connect(target)) as copy:
            if check and original.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise SetupError(f"{source} is damaged. Use another backup.")
            original.backup(copy)
    except driver.Error as error:
        raise SetupError(f"{source} could not be copied to {target}: {error}.") from None


def _engine(path: Path, pool_size: int, cache_kib: int) -> sa.Engine:
    engine = sa.create_engine(
        sa.URL.create("sqlite", database=str(path)),
        module=driver,
        connect_args={"isolation_level": None},
        pool_size=pool_size,
        max_overflow=28,
        pool_timeout=PATIENCE,
        pool_use_lifo=True,
        hide_parameters=True,
    )

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _record: Any) -> None:
        for pragma in (*_PRAGMAS, f"cache_size = -{cache_kib}"):
            connection.execute(f"PRAGMA {pragma}")

    return engine
