"""Writing entries, and reading them by chain."""

from bisect import bisect_right
from collections.abc import Collection, Iterator
from typing import NamedTuple, TypeVar

import sqlalchemy as sa

from deciban.cases.case_entries import AnyCaseEntry
from deciban.cases.chain import Chain, parse_case_entry
from deciban.cases.times import parse_time
from deciban.storage import rows
from deciban.storage.tables import entries, log

E = TypeVar("E", bound=AnyCaseEntry)

_LAST_SEQ = 2**31 - 1


class Place(NamedTuple):
    case_key: int
    seq: int


class EntryRow(NamedTuple):
    case_key: int
    seq: int
    entry: str
    private: str | None


class Positioned(NamedTuple):
    entry: AnyCaseEntry
    position: int | None
    """In the log, once it is sealed."""


_AT = entries.select().where(rows.matching(entries.c.case_key, entries.c.seq))
# PostgreSQL expects every case to be short. With a join or a limit, it reads a long one whole.
_POSITION = sa.select(log.c.position).where(
    log.c.case_key == entries.c.case_key, log.c.seq == entries.c.seq
)
_BETWEEN = (
    sa.select(entries.c.entry, entries.c.private, _POSITION.scalar_subquery().label("position"))
    .where(entries.c.case_key == sa.bindparam("key"))
    .where(entries.c.seq.between(sa.bindparam("first"), sa.bindparam("last")))
    .order_by(entries.c.seq)
)


def rows_of(case_key: int, chain: Chain) -> list[EntryRow]:
    return [EntryRow(case_key, e.seq, e.text, e.private_text) for e in chain.written]


def starting_at(connection: sa.Connection, key: int, first: int, limit: int) -> list[Positioned]:
    last = min(max(first, 1) + limit - 1, _LAST_SEQ)  # a chain counts from 1, with no gaps
    found = connection.execute(_BETWEEN, {"key": key, "first": first, "last": last}).all()
    return [Positioned(parse_case_entry(r.entry, r.private), r.position) for r in found]


def at(connection: sa.Connection, places: Collection[Place]) -> dict[Place, AnyCaseEntry]:
    found = connection.execute(_AT, rows.packed(places)) if places else ()
    return {Place(r.case_key, r.seq): parse_case_entry(r.entry, r.private) for r in found}


def each(connection: sa.Connection, key: int, first: int = 1) -> Iterator[AnyCaseEntry]:
    while found := starting_at(connection, key, first, 200):
        yield from (one.entry for one in found)
        first += len(found)


def of_kind(connection: sa.Connection, key: int, kind: type[E]) -> list[E]:
    """The database does the sifting, since a case may have very many of another kind."""
    query = sa.select(entries.c.entry, entries.c.private).where(
        entries.c.case_key == key, entries.c.entry.like(f'%"kind":"{kind.kind}"%')
    )
    found = (parse_case_entry(*row) for row in connection.execute(query.order_by(entries.c.seq)))
    return [entry for entry in found if isinstance(entry, kind)]


def last_by(connection: sa.Connection, key: int, last_seq: int, time: int) -> int:
    """The seq of the last entry recorded by then. A chain's times never fall."""

    def time_of(seq: int) -> int:
        (entry,) = at(connection, [Place(key, seq)]).values()
        return parse_time(entry.header["recorded_at"])

    return bisect_right(range(1, last_seq + 1), time, key=time_of)
