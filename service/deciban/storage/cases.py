"""Reading cases and their entries, singly and in filtered lists."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from deciban.cases.entries import Entry
from deciban.schemas.cases import STATUSES
from deciban.storage import case_rows, rows
from deciban.storage.case_rows import KEY_BITS
from deciban.storage.tables import cases, entries, has_flag, log, outbox, reports
from deciban.weighing.names import fold

Row = sa.Row[*tuple[Any, ...]]

ERASED = dict.fromkeys(["id", "prior", "details", "decided", "expires_at"]) | {
    "state": "",
    "flags": 0,
}

# What is shown of a case comes from its last entry, so it is exactly what the trail says.
_SHOWN = sa.select(*(c for c in cases.c if c.name != "state"), entries.c.entry).join_from(
    cases, entries, (entries.c.case_key == cases.c.key) & (entries.c.seq == cases.c.seq)
)
_SHOWN_BY_ID = _SHOWN.where(cases.c.id == sa.bindparam("id"))
_BY_TOKEN = cases.select().where(
    cases.c.key == sa.bindparam("key"), cases.c.token == sa.bindparam("token")
)
_ENTRIES_AT = entries.select().where(rows.matching(entries.c.case_key, entries.c.seq))
_ENTRIES = (
    sa.select(entries.c.entry, entries.c.private, log.c.position)
    .outerjoin(log, (log.c.case_key == entries.c.case_key) & (log.c.seq == entries.c.seq))
    .where(entries.c.case_key == sa.bindparam("key"), entries.c.seq >= sa.bindparam("first"))
    .order_by(entries.c.seq)
    .limit(sa.bindparam("limit"))
)


def shown(connection: sa.Connection, case_id: str) -> Row | None:
    return connection.execute(_SHOWN_BY_ID, {"id": case_id}).first()


def key_of(connection: sa.Connection, id_or_token: str) -> int | None:
    """By token too, which is how an erased case is still found in the trail."""
    row = shown(connection, id_or_token) or by_token(connection, id_or_token)
    return row.key if row else None


def by_token(connection: sa.Connection, token: str) -> Row | None:
    if not re.fullmatch("[0-7][0-9a-f]{31}", token):
        return None
    return connection.execute(_BY_TOKEN, {"key": case_rows.key_in(token), "token": token}).first()


def ids_of(connection: sa.Connection, keys: Collection[int]) -> dict[int, str | None]:
    query = sa.select(cases.c.key, cases.c.id).where(cases.c.key.in_(keys))
    return dict(connection.execute(query).all())


def count(connection: sa.Connection) -> int:
    return connection.execute(sa.select(sa.func.count()).select_from(cases)).scalar_one()


def entries_from(
    connection: sa.Connection, key: int, first: int, limit: int
) -> list[tuple[Entry, int | None]]:
    """Each with its position in the log, once it is sealed."""
    found = connection.execute(_ENTRIES, {"key": key, "first": first, "limit": limit}).all()
    return [(Entry.parse(text, private), position) for text, private, position in found]


def entries_at(
    connection: sa.Connection, places: Sequence[tuple[int, int]]
) -> dict[tuple[int, int], Entry]:
    """By (case key, seq)."""
    found = connection.execute(_ENTRIES_AT, rows.packed(places)) if places else ()
    return {(key, seq): Entry.parse(text, private) for key, seq, text, private in found}


def each_entry(connection: sa.Connection, key: int, first: int = 1) -> Iterator[Entry]:
    while found := entries_from(connection, key, first, 200):
        yield from (entry for entry, _ in found)
        first += len(found)


def overdue(connection: sa.Connection, now: int, limit: int) -> Sequence[int]:
    query = sa.select(cases.c.key).where(cases.c.expires_at <= now).order_by(cases.c.expires_at)
    return connection.scalars(query.limit(limit)).all()


def newest(
    connection: sa.Connection, filters: Mapping[str, Any], before: int | None, limit: int
) -> list[Row]:
    return _rows(connection, keys_in_order(connection, filters, before, limit))


def keys_in_order(
    connection: sa.Connection, filters: Mapping[str, Any], before: int | None, limit: int
) -> Sequence[int]:
    """Newest first. A filter on reports leads the search, since its index is in that order."""
    lead = next((name for name in ("source", "test") if name in filters), None)
    key = reports.c.case_key if lead else cases.c.key
    query = sa.select(key).where(*_conditions(filters, key, lead))
    if lead:
        query = query.where(reports.c[lead] == fold(filters[lead]), cases.c.key == key).distinct()
    for column in [key, cases.c.key] if lead else [key]:  # PostgreSQL may lead with either
        query = query.where(*_key_bounds(column, filters, before))
    return connection.scalars(query.order_by(key.desc()).limit(limit)).all()


def likeliest(
    connection: sa.Connection,
    filters: Mapping[str, Any],
    before: Sequence[Any] | None,
    limit: int,
) -> list[Row]:
    """By falling probability. The index is by status first, so each status is read apart."""
    order = cases.c.probability, cases.c.key
    parts: list[sa.ColumnElement[bool]] = [sa.true()]
    if before:
        # Many cases share a probability, and SQLite would walk through them to reach a pair.
        parts = [(order[0] == before[0]) & (order[1] < before[1]), order[0] < before[0]]
        if before[0] <= filters.get("max_probability", 1):  # the cursor is the tighter bound
            filters = {name: value for name, value in filters.items() if name != "max_probability"}
    found: list[Row] = []
    for status in [filters["status"]] if "status" in filters else STATUSES:
        conditions = _conditions({**filters, "status": status}, cases.c.key)
        query = sa.select(*order).where(*conditions, *_key_bounds(cases.c.key, filters))
        for part in parts:
            found += connection.execute(
                query.where(part).order_by(*map(sa.desc, order)).limit(limit)
            ).all()
    return _rows(connection, [key for _, key in sorted(found, reverse=True)[:limit]])


def _rows(connection: sa.Connection, keys: Sequence[int]) -> list[Row]:
    query = _SHOWN.where(cases.c.key.in_(keys), cases.c.id.is_not(None))
    by_key = {row.key: row for row in connection.execute(query)}
    return [by_key[key] for key in keys if key in by_key]


def _conditions(
    filters: Mapping[str, Any], key: sa.ColumnElement[int], lead: str | None = None
) -> Iterator[Any]:
    yield cases.c.status != "erased"
    for name, value in filters.items():
        match name:
            case "policy" | "action" | "status":
                yield cases.c[name] == fold(value)
            case "case":
                yield cases.c.id == value
            case "flag":
                yield sa.text(has_flag(value))
            case "test" | "source" if name != lead:
                other = reports.alias()
                yield sa.exists().where(other.c.case_key == key, other.c[name] == fold(value))
            case "id_prefix":
                yield (cases.c.id >= value) & (cases.c.id < value + "\U0010ffff")
            case "min_probability":
                yield cases.c.probability >= value
            case "max_probability":
                yield cases.c.probability <= value
            case "since":
                yield cases.c.opened_at >= value
            case "until":
                yield cases.c.opened_at < value


def _key_bounds(
    key: sa.ColumnElement[int], filters: Mapping[str, Any], before: int | None = None
) -> Iterator[sa.ColumnElement[bool]]:
    """Those from times are loose, but unlike the times themselves they are indexed."""
    if "since" in filters:
        yield key >= filters["since"] << KEY_BITS
    ends = [] if before is None else [before]
    if "until" in filters:
        ends.append((filters["until"] + 10_000) << KEY_BITS)
    if ends:
        yield key < min(ends)


def erase(connection: sa.Connection, key: int, erasure_seq: int) -> None:
    """Remove everything that may identify a person. The entries themselves stay."""
    connection.execute(
        entries.update()
        .where(entries.c.case_key == key, entries.c.seq < erasure_seq)
        .values(private=None)
    )
    for table in reports, outbox:
        connection.execute(table.delete().where(table.c.case_key == key))
    connection.execute(cases.update().where(cases.c.key == key).values(ERASED))
