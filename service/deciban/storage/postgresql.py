"""PostgreSQL: many writers, on any number of nodes, kept apart by row locks."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote, unquote
from zlib import crc32

import psycopg
import sqlalchemy as sa
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from deciban.settings import SetupError
from deciban.storage.database import PATIENCE, Connecting, Database
from deciban.storage.postgresql_links import link_of, pool

_URL = re.compile(r"postgres(?:ql)?(?:\+\w+)?://(?:([^:/]*):([^@]*)@)?(.*)")
# These notice a server that went without a word, even while its connection is idle.
_UNLESS_GIVEN = {"connect_timeout": "5", "tcp_user_timeout": "15000", "keepalives_idle": "10"}


class PostgreSQL(Database):
    backup_file = "deciban.dump"

    def __init__(self, url: str) -> None:
        self._parameters = parameters = _parameters(url)
        super().__init__(
            readers=pool(parameters, size=8, writes=False),
            writers=pool(parameters, size=8, writes=True),
            reserved=pool(parameters, size=1, writes=False),
        )

    def exclude_others(self, connection: sa.Connection, purpose: str) -> None:
        lock = crc32(f"deciban {purpose}".encode())
        connection.execute(
            sa.select(sa.func.pg_advisory_xact_lock(sa.literal(lock, sa.BigInteger)))
        )

    def lift_deadlines(self, connection: sa.Connection) -> None:
        connection.exec_driver_sql("SET LOCAL lock_timeout = 0; SET LOCAL statement_timeout = 0")
        link_of(connection).hurried = False

    def tidy(self) -> None:
        """Autovacuum does it."""

    def scrub(self) -> None:
        """Old row versions last until autovacuum, and the WAL as long as it is archived."""

    def dump(self, file: Path) -> None:
        options = "--format=custom", f"--lock-wait-timeout={PATIENCE}s"
        self._run("pg_dump", *options, f"--file={file}")

    def load(self, file: Path) -> None:
        options = "--single-transaction", "--no-owner", "--no-privileges"
        self._run("pg_restore", *options, str(file.absolute()))

    @contextmanager
    def _reading(self, engine: sa.Engine, isolation: str | None = None) -> Iterator[sa.Connection]:
        with engine.connect() as connection:
            pooled = link_of(connection).pooled
            if isolation or pooled:
                connection.execution_options(isolation_level=isolation or "READ COMMITTED")
            _configure(connection)
            yield connection

    def _snapshot(self) -> Connecting:
        return self._reading(self.readers, "REPEATABLE READ")

    @contextmanager
    def _transaction(self) -> Iterator[sa.Connection]:
        with self.writers.begin() as connection:
            _configure(connection)
            yield connection

    def _run(self, program: str, *arguments: str) -> None:
        with self.read() as connection:
            if link_of(connection).pooled:
                raise SetupError(
                    f"{program} would leave its settings on a pooler's connections, and break "
                    "other clients. For this command, set DECIBAN_DATABASE_URL to the server."
                )
        # The password goes by the environment, since anyone can read a command line.
        public = dict(self._parameters)
        secret = {"PGPASSWORD": public.pop("password")} if "password" in public else {}
        command = [program, f"--dbname={make_conninfo(**public)}", *arguments]
        if not shutil.which(program):
            raise SetupError(f"Install {program}, which comes with PostgreSQL's client programs.")
        done = subprocess.run(command, env=os.environ | secret, capture_output=True, text=True)
        if done.returncode:
            raise SetupError(f"{program} failed: {done.stderr.strip()}")


def _configure(connection: sa.Connection) -> None:
    """Behind a pooler, settings must begin and end with each transaction."""
    if (link := link_of(connection)).pooled:
        connection.exec_driver_sql(link.settings)


def _parameters(url: str) -> dict[str, str]:
    """What libpq reads in the URL, except that a password may hold a bare `/` or `%`."""
    try:
        if not (parts := _URL.fullmatch(url)):
            raise ValueError
        user, password, rest = parts.groups()
        login = "" if user is None else f"{_escaped(user)}:{_escaped(password)}@"
        given = {k: str(v) for k, v in conninfo_to_dict(f"postgresql://{login}{rest}").items()}
        if not re.fullmatch(r"[\d,]*", given.get("port", "")):
            raise ValueError
    except (ValueError, psycopg.ProgrammingError):  # whose message may quote the password
        raise SetupError(
            "Set DECIBAN_DATABASE_URL to postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
            "or leave it unset for SQLite in DECIBAN_DATA_DIR."
        ) from None
    if "," in given.get("host", "") + given.get("hostaddr", ""):
        given.setdefault("target_session_attrs", "read-write")
    return _UNLESS_GIVEN | given | {"client_encoding": "utf8"}


def _escaped(text: str) -> str:
    return quote(unquote(text), safe="")
