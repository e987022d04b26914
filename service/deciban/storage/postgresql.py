"""PostgreSQL: many writers, on any number of nodes, kept apart by row locks."""

import os
import select
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any
from zlib import crc32

import sqlalchemy as sa

from deciban.settings import SetupError
from deciban.storage.database import PATIENCE, Database

_SESSION = (
    "jit = off",
    "extra_float_digits = 3",
    f"lock_timeout = '{PATIENCE}s'",
    # Every query has its index. Statistics lag behind a growing table, and would suggest a scan.
    "enable_seqscan = off",
    "enable_hashjoin = off",
    "enable_mergejoin = off",
)
_WRITERS = ("plan_cache_mode = force_generic_plan", "idle_in_transaction_session_timeout = '60s'")
# Which index suits a list depends on the values in its filters.
_READERS = ("plan_cache_mode = force_custom_plan",)


class PostgreSQL(Database):
    backup_file = "deciban.dump"

    def __init__(self, url: str) -> None:
        try:
            self.url = sa.make_url(url)
        except (sa.exc.ArgumentError, ValueError):
            self.url = sa.URL.create("")
        if self.url.drivername.partition("+")[0] not in ("postgres", "postgresql"):
            raise SetupError(
                "Set DECIBAN_DATABASE_URL to postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
                "or leave it unset for SQLite in DECIBAN_DATA_DIR."
            )
        self.readers = _engine(self.url, _READERS, "AUTOCOMMIT")
        self.writers = _engine(self.url, _WRITERS, "READ COMMITTED")

    @contextmanager
    def snapshot(self) -> Iterator[sa.Connection]:
        with self.read() as connection:
            yield connection.execution_options(isolation_level="REPEATABLE READ")

    def transaction(self) -> AbstractContextManager[sa.Connection]:
        return self.writers.begin()

    def exclude_others(self, connection: sa.Connection, purpose: str) -> None:
        lock = crc32(f"deciban {purpose}".encode())
        connection.execute(
            sa.select(sa.func.pg_advisory_xact_lock(sa.literal(lock, sa.BigInteger)))
        )

    def tidy(self) -> None:
        """Autovacuum does it."""

    def scrub(self) -> None:
        """Old row versions last until autovacuum, and the WAL as long as it is archived."""

    def is_empty(self) -> bool:
        return not sa.inspect(self.readers).has_table("entries")

    def dump(self, file: Path) -> None:
        self._run("pg_dump", "--format=custom", f"--file={file}")

    def load(self, file: Path) -> None:
        options = "--single-transaction", "--no-owner", "--no-privileges"
        self._run("pg_restore", *options, str(file.absolute()))

    def _run(self, program: str, *arguments: str) -> None:
        # The password goes by the environment, since anyone can read a command line.
        url = self.url._replace(drivername="postgresql", password=None)
        secret = {"PGPASSWORD": self.url.password} if self.url.password else {}
        command = [program, f"--dbname={url}", *arguments]
        if not shutil.which(program):
            raise SetupError(f"Install {program}, which comes with PostgreSQL's client programs.")
        done = subprocess.run(command, env=os.environ | secret, capture_output=True, text=True)
        if done.returncode:
            raise SetupError(f"{program} failed: {done.stderr.strip()}")


def _engine(url: sa.URL, settings: tuple[str, ...], isolation: str) -> sa.Engine:
    engine = sa.create_engine(
        url.set(drivername="postgresql+psycopg"),
        isolation_level=isolation,
        connect_args={"connect_timeout": 5, "client_encoding": "utf8", "tcp_user_timeout": 15_000},
        pool_size=8,
        max_overflow=0,  # a connection that is made and dropped costs the server a process
        pool_timeout=PATIENCE,
        pool_use_lifo=True,
        hide_parameters=True,
    )

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _record: Any) -> None:
        for setting in (*_SESSION, *settings):
            connection.execute(f"SET {setting}")
        # A reply promises that its commit is on disk. Stronger settings are left as they are.
        connection.execute(
            "SELECT set_config('synchronous_commit', 'on', false) "
            "WHERE current_setting('synchronous_commit') = 'off'"
        )
        connection.commit()

    @sa.event.listens_for(engine, "checkout")
    def drop_if_closed(connection: Any, _record: Any, _proxy: Any) -> None:
        # An idle connection has something to read only if the server hung up, as on a restart.
        poller = select.poll()
        poller.register(connection.fileno(), select.POLLIN)
        if poller.poll(0):
            raise sa.exc.DisconnectionError

    return engine
