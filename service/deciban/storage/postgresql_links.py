"""Connections to PostgreSQL: their settings, their deadlines, and when they are dropped."""

import select
from collections.abc import Mapping
from typing import Any, TypeVar, cast

import psycopg
import sqlalchemy as sa
from psycopg.abc import PQGen
from psycopg.pq import TransactionStatus
from psycopg.rows import TupleRow

from deciban.storage.database import PATIENCE, Unavailable

T = TypeVar("T")

LONGEST_STATEMENT = 1.5 * PATIENCE
LONGEST_SILENCE = 2.0 * PATIENCE
"""Seconds. A statement's time-out does not cover a frozen server, or a wait for a standby."""

_EVERYONE = {
    "jit": "off",
    "extra_float_digits": "3",
    "lock_timeout": f"{PATIENCE}s",
    # Every query has its index. Statistics lag behind a growing table, and would suggest a scan.
    "enable_seqscan": "off",
    "enable_hashjoin": "off",
    "enable_mergejoin": "off",
}
_WRITERS = {"plan_cache_mode": "force_generic_plan", "idle_in_transaction_session_timeout": "60s"}
# Which index suits a list depends on the values in its filters.
_READERS = {"plan_cache_mode": "force_custom_plan"}

_STUCK_COMMITS = """
    SELECT FROM pg_stat_activity WHERE wait_event = 'SyncRep' AND datname = current_database()
    AND query_start < now() - make_interval(secs => %s)
"""


class Link(psycopg.Connection[TupleRow]):
    pooled = False
    """Whether a pooler stands between, so that the next transaction may get another session."""
    settings = ""
    """The statement that sets them: for the session, or if `pooled` for a transaction."""
    hurried = True

    def wait(self, gen: PQGen[T], interval: float = 0.1, timeout: float | None = None) -> T:
        """The driver's every exchange with the server passes through here."""
        if timeout is None and self.hurried:
            timeout = LONGEST_SILENCE
        try:
            return super().wait(gen, interval, timeout)
        except psycopg.OperationalError:
            # Hang up, and do not cancel: that would show others a commit that the standby lacks.
            if self.pgconn.transaction_status == TransactionStatus.ACTIVE:
                self.close()
            raise

    def configure(self, writes: bool) -> None:
        # A pooler makes up the process id that it gives at start-up.
        pid = self.execute("SELECT pg_backend_pid()").fetchone()
        self.pooled = pid != (self.info.backend_pid,)
        self.settings = _settings(writes, local=self.pooled)
        if self.pooled:
            self.prepare_threshold = None  # a prepared statement belongs to one session
        else:
            self.execute(self.settings)
        # An abandoned commit keeps its server process. More of them would leave none for readers.
        if writes and self.execute(_STUCK_COMMITS, [LONGEST_SILENCE / 2]).rowcount:
            raise Unavailable("The database is waiting for its synchronous standby.")

    def is_hung_up(self) -> bool:
        """An idle connection has something to read only if the server hung up, as on a restart."""
        poller = select.poll()
        poller.register(self.fileno(), select.POLLIN)
        return bool(poller.poll(0))

    def is_read_only(self) -> bool:
        """Costs no query: the server announces both. A pooler's word may be out of date."""
        announced = self.pgconn.parameter_status
        states = announced(b"in_hot_standby"), announced(b"default_transaction_read_only")
        return b"on" in states and not self.pooled


def link_of(connection: sa.Connection) -> Link:
    return cast(Link, connection.connection.dbapi_connection)


def pool(parameters: Mapping[str, str], *, size: int, writes: bool) -> sa.Engine:
    engine = sa.create_engine(
        "postgresql+psycopg://",
        connect_args=dict(parameters),
        isolation_level="READ COMMITTED" if writes else "AUTOCOMMIT",
        pool_size=size,
        max_overflow=0,  # a connection that is made and dropped costs the server a process
        pool_timeout=PATIENCE,
        pool_use_lifo=True,
        hide_parameters=True,
    )

    @sa.event.listens_for(engine, "do_connect")
    def connect(_dialect: object, _record: object, _arguments: object, options: Any) -> Link:
        link = Link.connect(autocommit=True, **options)
        try:
            link.configure(writes)
        except BaseException:
            link.close()
            raise
        return link

    @sa.event.listens_for(engine, "checkout")
    def drop_if_closed(link: Link, _record: object, _proxy: object) -> None:
        if link.is_hung_up():
            raise sa.exc.DisconnectionError

    @sa.event.listens_for(engine, "checkin")
    def drop_if_read_only(link: Link | None, record: sa.pool.ConnectionPoolEntry) -> None:
        if link and not link.closed:
            link.hurried = True
            if link.is_read_only():  # the next connection may find the primary
                record.invalidate()

    return engine


def _settings(writes: bool, local: bool) -> str:
    values = _EVERYONE | (_WRITERS if writes else _READERS)
    values["statement_timeout"] = f"{LONGEST_STATEMENT}s"
    calls = [f"set_config('{name}', '{value}', {local})" for name, value in values.items()]
    # A reply promises that its commit is on disk. Stronger settings are left as they are.
    durable = (
        "CASE current_setting('synchronous_commit') WHEN 'off' "
        f"THEN set_config('synchronous_commit', 'on', {local}) END"
    )
    return f"SELECT {', '.join([*calls, durable])}"
