"""The sealed log: positions, tree nodes and the signed checkpoint."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from deciban.audit.tree import Frontier, Node, Span, nodes_of, root_of
from deciban.storage import rows
from deciban.storage.paging import above, below
from deciban.storage.tables import (
    CONFIGURATION,
    cases,
    checkpoint,
    entries,
    log,
    log_tests,
    pending,
    reports,
    tree,
)
from deciban.weighing.names import fold

LOWEST_STORED = 4
"""Nodes below this level are worked out from at most 8 leaves, which saves 7 rows in 8."""
PAGE = 1000
_ENDLESS = 2**63 - 1


class Head(NamedTuple):
    verifier_key: str
    size: int
    note: str
    signed_at: int
    probed_at: int | None = None


class Sealed(NamedTuple):
    position: int
    entry: str
    private: str | None
    case_key: int
    seq: int
    recorded_at: int


def _of_entry(table: sa.Table) -> sa.ColumnElement[bool]:
    return (entries.c.case_key == table.c.case_key) & (entries.c.seq == table.c.seq)


# Outer, so that the log leads. Led by `entries`, every page would start from the first entry.
_SEALED = sa.select(
    log.c.position, entries.c.entry, entries.c.private, log.c.case_key, log.c.seq, log.c.recorded_at
).outerjoin_from(log, entries, _of_entry(log))


def head(connection: sa.Connection) -> Head | None:
    row = connection.execute(checkpoint.select()).first()
    return Head(*row) if row else None


def begin(connection: sa.Connection, first: Head) -> None:
    rows.insert(connection, checkpoint, [tuple(first)])


def advance(connection: sa.Connection, old: Head, new: Head) -> bool:
    """False if another sealer got there first. The row's lock admits one at a time."""
    statement = checkpoint.update().where(checkpoint.c.size == old.size).values(new._asdict())
    return connection.execute(statement).rowcount == 1


def touch(connection: sa.Connection, now: int) -> None:
    """A write that changes nothing that matters, to show that writes work."""
    for table in cases, entries, reports:
        connection.execute(table.update().where(sa.false()).values(seq=0))
    connection.execute(checkpoint.update().values(probed_at=now))


def waiting(connection: sa.Connection, limit: int) -> Sequence[tuple[int, int, int, str]]:
    """Unsealed entries as (pending id, case key, seq, text), oldest first."""
    first = pending.select().order_by(pending.c.id).limit(limit).subquery()
    text = sa.select(entries.c.entry).where(
        entries.c.case_key == first.c.case_key, entries.c.seq == first.c.seq
    )
    return connection.execute(sa.select(first, text.scalar_subquery()).order_by(first.c.id)).all()


def backlog(connection: sa.Connection) -> tuple[int | None, int | None]:
    """The oldest and the newest pending id."""
    ends = (sa.select(end(pending.c.id)).scalar_subquery() for end in (sa.func.min, sa.func.max))
    oldest, newest = connection.execute(sa.select(*ends)).one()
    return oldest, newest


def erasure_is_pending(connection: sa.Connection) -> bool:
    private = sa.select(entries.c.private).where(
        entries.c.case_key == pending.c.case_key, entries.c.seq == 1
    )
    query = sa.select(pending.c.id).where(private.scalar_subquery().is_(None))
    return connection.scalar(query.limit(1)) is not None


def count_unsealed(connection: sa.Connection) -> dict[str, int]:
    """The cases whose first entry is waiting, and the entries that will never be sealed."""

    def count(table: sa.Table, *conditions: sa.ColumnElement[bool]) -> int:
        query = sa.select(sa.func.count()).select_from(table).where(*conditions)
        return connection.execute(query).scalar_one()

    return {
        "cases": count(pending, pending.c.seq == 1, pending.c.case_key != CONFIGURATION),
        "lost": count(entries) - count(log) - count(pending),
    }


def append(
    connection: sa.Connection,
    pending_ids: Sequence[int],
    sealed: rows.Rows,
    tests: rows.Rows,
    nodes: rows.Rows,
) -> None:
    rows.insert(connection, log, sealed)
    rows.insert(connection, log_tests, tests)
    rows.insert(connection, tree, nodes)
    rows.delete(connection, pending, [(id_,) for id_ in pending_ids])


class Tree:
    """Reads hashes of the stored tree, and remembers the ones that it has read."""

    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection
        self._known: dict[Node, bytes] = {}

    def frontier(self, size: int) -> Frontier:
        return Frontier(size, self._hashes(list(nodes_of(0, size))))

    def proof(self, spans: Iterable[Span]) -> list[str]:
        return [root_of(self._hashes(list(nodes_of(*span)))).hex() for span in spans]

    def _hashes(self, nodes: Sequence[Node]) -> list[bytes]:
        if len(self._known) > 50_000:
            self._known.clear()
        for node in nodes:
            if node not in self._known:
                self._known[node] = self._read(*node)
        return [self._known[node] for node in nodes]

    def _read(self, level: int, number: int) -> bytes:
        if level >= LOWEST_STORED:
            stored = self._connection.execute(_NODE, {"level": level, "number": number})
            return bytes.fromhex(stored.scalar_one())
        span = {"start": number << level, "end": (number + 1) << level}
        frontier = Frontier()
        for leaf in self._connection.scalars(_LEAVES, span):
            frontier.append(bytes.fromhex(leaf))
        return frontier.root()


_NODE = sa.select(tree.c.hash).where(
    tree.c.level == sa.bindparam("level"), tree.c.number == sa.bindparam("number")
)
_LEAVES = (
    sa.select(log.c.leaf)
    .where(log.c.position >= sa.bindparam("start"), log.c.position < sa.bindparam("end"))
    .order_by(log.c.position)
)


def from_position(connection: sa.Connection, start: int, limit: int) -> list[Sealed]:
    query = _SEALED.where(log.c.position >= start, log.c.position < start + limit)
    return _sealed(connection, query.order_by(log.c.position))


def sealed_at(connection: sa.Connection, case_key: int, seq: int) -> Sealed:
    return _sealed(connection, _SEALED.where(log.c.case_key == case_key, log.c.seq == seq))[0]


def by_chain(connection: sa.Connection, case_key: int | None = None) -> Iterator[Sealed]:
    """The configuration's entries, then each case's, or those of one chain alone."""
    order = log.c.case_key, log.c.seq
    query = _SEALED.order_by(*order).limit(PAGE)
    if case_key is not None:
        query = query.where(log.c.case_key == case_key)
    found = _sealed(connection, query)
    while found:
        yield from found
        last = found[-1].case_key, found[-1].seq
        found = _sealed(connection, query.where(above(order, last)))


def search(
    connection: sa.Connection,
    filters: Mapping[str, Any],
    before: Sequence[int] | None,
    limit: int,
) -> list[Sealed]:
    """Newest first, in whichever order the leading filter's index has.

    `before` is the (seq, recorded_at, position) of the last entry seen.
    """
    query = _SEALED
    for name in filters.keys() & {"kind", "actor", "policy"}:
        query = query.where(log.c[name] == fold(filters[name]))
    if "since" in filters:
        query = query.where(log.c.recorded_at >= filters["since"])
    test_leads = filters.keys() & {"test", "case_key", "since", "until"} == {"test"}
    if "test" in filters:
        tested = log_tests.c.test == fold(filters["test"]), log_tests.c.position == log.c.position
        query = query.where(*tested) if test_leads else query.where(sa.exists().where(*tested))
    seq, time, position = before or (_ENDLESS, _ENDLESS, _ENDLESS)
    until = filters.get("until", _ENDLESS)
    if "case_key" in filters:
        order = [log.c.seq]
        query = query.where(log.c.case_key == filters["case_key"], below(order, [seq]))
        query = query.where(log.c.recorded_at < until)
    elif test_leads:
        order = [log_tests.c.position]
        query = query.where(log_tests.c.position < position, log.c.position < position)
    else:
        order = [log.c.recorded_at, log.c.position]
        query = query.where(below(order, min((time, position), (until, 0))))
    return _sealed(connection, query.order_by(*map(sa.desc, order)).limit(limit))


def _sealed(connection: sa.Connection, query: sa.Select[*tuple[Any, ...]]) -> list[Sealed]:
    """An entry that was deleted behind our back leaves a gap, which a verifier names."""
    return [Sealed(*row) for row in connection.execute(query).all() if row[1] is not None]
