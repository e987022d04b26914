"""The sealed log: positions, tree nodes and the signed checkpoint."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import NamedTuple

import sqlalchemy as sa

from deciban.audit.tree import Frontier, Node, Span, nodes_of, root_of
from deciban.cases.case_entries import Erased
from deciban.cases.chain import AnyEntry, parse_entry
from deciban.schemas.trail import TrailQuery
from deciban.storage import rows
from deciban.storage.paging import below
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


@dataclass(frozen=True)
class Head:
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

    def parsed(self) -> AnyEntry:
        return parse_entry(self.entry, self.private)


class SearchPlace(NamedTuple):
    """Where an entry stands in each of the orders that a search may have."""

    seq: int
    recorded_at: int
    position: int


class Waiting(NamedTuple):
    id: int
    case_key: int
    seq: int
    entry: str


@dataclass(slots=True)
class LogRow:
    position: int
    case_key: int
    seq: int
    leaf: str
    kind: str
    actor: str
    recorded_at: int
    policy: str | None


class TestRow(NamedTuple):
    test: str
    position: int


class NodeRow(NamedTuple):
    level: int
    number: int
    hash: str


@dataclass
class Extension:
    """The rows that seal some waiting entries."""

    waiting: Sequence[Waiting]
    log: list[LogRow] = field(default_factory=list)
    tests: list[TestRow] = field(default_factory=list)
    nodes: list[NodeRow] = field(default_factory=list)


class Unsealed(NamedTuple):
    cases: int
    """Those whose first entry is waiting."""
    lost: int
    """Entries that will never be sealed."""


def _of_entry(table: sa.Table) -> sa.ColumnElement[bool]:
    return (entries.c.case_key == table.c.case_key) & (entries.c.seq == table.c.seq)


# Outer, so that the log leads. Led by `entries`, every page would start from the first entry.
_SEALED = sa.select(
    log.c.position, entries.c.entry, entries.c.private, log.c.case_key, log.c.seq, log.c.recorded_at
).outerjoin_from(log, entries, _of_entry(log))


def head(connection: sa.Connection) -> Head | None:
    row = connection.execute(rows.select(checkpoint, Head)).first()
    return Head(*row) if row else None


def begin(connection: sa.Connection, first: Head) -> None:
    rows.insert(connection, checkpoint, [first])


def advance(connection: sa.Connection, old: Head, new: Head) -> bool:
    """False if another sealer got there first. The row's lock admits one at a time."""
    statement = checkpoint.update().where(checkpoint.c.size == old.size).values(asdict(new))
    return connection.execute(statement).rowcount == 1


def touch(connection: sa.Connection, now: int) -> None:
    """A write that changes nothing that matters, to show that writes work."""
    for table in cases, entries, reports:
        connection.execute(table.update().where(sa.false()).values(seq=0))
    connection.execute(checkpoint.update().values(probed_at=now))


def waiting(connection: sa.Connection, limit: int) -> list[Waiting]:
    """Unsealed entries, oldest first."""
    first = pending.select().order_by(pending.c.id).limit(limit).subquery()
    text = sa.select(entries.c.entry).where(
        entries.c.case_key == first.c.case_key, entries.c.seq == first.c.seq
    )
    query = sa.select(first.c.id, first.c.case_key, first.c.seq, text.scalar_subquery())
    return rows.read(Waiting, connection.execute(query.order_by(first.c.id)).all())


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


def count_unsealed(connection: sa.Connection) -> Unsealed:
    def count(table: sa.Table, *conditions: sa.ColumnElement[bool]) -> int:
        query = sa.select(sa.func.count()).select_from(table).where(*conditions)
        return connection.execute(query).scalar_one()

    return Unsealed(
        cases=count(pending, pending.c.seq == 1, pending.c.case_key != CONFIGURATION),
        lost=count(entries) - count(log) - count(pending),
    )


def append(connection: sa.Connection, extension: Extension) -> None:
    rows.insert(connection, log, extension.log)
    rows.insert(connection, log_tests, extension.tests)
    rows.insert(connection, tree, extension.nodes)
    rows.delete(connection, pending, extension.waiting)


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


def last_chain(connection: sa.Connection) -> int:
    """The highest key that has a sealed entry."""
    return connection.scalar(sa.select(sa.func.max(log.c.case_key))) or CONFIGURATION


def whole_chains(connection: sa.Connection, first: int, last: int) -> Iterator[list[Sealed]]:
    """A page of the chains between these keys, then the rest of the chain in which it ends."""
    query = _SEALED.order_by(log.c.case_key, log.c.seq).limit(PAGE)
    among = log.c.case_key == first if first == last else log.c.case_key.between(first, last)
    found = _sealed(connection, query.where(among))
    while found:
        yield found
        end = found[-1]
        found = _sealed(
            connection, query.where(log.c.case_key == end.case_key, log.c.seq > end.seq)
        )


def erasure_after(connection: sa.Connection, case_key: int, seq: int) -> int | None:
    """The seq of a later entry that erased this case, whether or not it is sealed."""
    later = entries.select().where(entries.c.case_key == case_key, entries.c.seq > seq)
    last = connection.execute(later.order_by(entries.c.seq.desc()).limit(1)).first()
    return last.seq if last and isinstance(parse_entry(last.entry, None), Erased) else None


def search(connection: sa.Connection, wanted: TrailQuery, case_key: int | None) -> list[Sealed]:
    """A page and one more, newest first, in whichever order the leading filter's index has."""
    query = _SEALED
    for column, name in ("kind", wanted.kind), ("actor", wanted.actor), ("policy", wanted.policy):
        if name:
            query = query.where(log.c[column] == fold(name))
    if wanted.since is not None:
        query = query.where(log.c.recorded_at >= wanted.since)
    test_leads = wanted.test and (case_key, wanted.since, wanted.until) == (None, None, None)
    if wanted.test:
        tested = log_tests.c.test == fold(wanted.test), log_tests.c.position == log.c.position
        query = query.where(*tested) if test_leads else query.where(sa.exists().where(*tested))
    seq, time, position = wanted.after(SearchPlace) or SearchPlace(_ENDLESS, _ENDLESS, _ENDLESS)
    until = _ENDLESS if wanted.until is None else wanted.until
    if case_key is not None:
        order = [log.c.seq]
        query = query.where(log.c.case_key == case_key, below(order, [seq]))
        query = query.where(log.c.recorded_at < until)
    elif test_leads:
        order = [log_tests.c.position]
        query = query.where(log_tests.c.position < position, log.c.position < position)
    else:
        order = [log.c.recorded_at, log.c.position]
        query = query.where(below(order, min((time, position), (until, 0))))
    return _sealed(connection, query.order_by(*map(sa.desc, order)).limit(wanted.limit + 1))


def _sealed(connection: sa.Connection, query: rows.Query) -> list[Sealed]:
    """An entry that was deleted behind our back leaves a gap, which a verifier names."""
    return [one for one in rows.read(Sealed, connection.execute(query).all()) if one.entry]
