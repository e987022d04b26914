"""Reading cases, singly and in filtered lists, and erasing one."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import sqlalchemy as sa

from deciban.cases.case_entries import STATUSES, AnyCaseEntry
from deciban.cases.chain import parse_case_entry
from deciban.schemas.queries import CaseFilter
from deciban.storage import case_rows, rows
from deciban.storage.case_rows import KEY_BITS, CaseColumns, CaseRow
from deciban.storage.entries import Place
from deciban.storage.tables import cases, entries, has_flag, outbox, reports
from deciban.weighing.names import fold

ERASED: dict[str, object] = {
    **dict.fromkeys(["id", "prior", "details", "decided", "expires_at"]),
    "state": "",
    "flags": 0,
}


@dataclass
class ShownCase(CaseColumns):
    """What is shown of a case comes from its last entry, so it is exactly what the trail says."""

    entry: str

    @cached_property
    def last(self) -> AnyCaseEntry:
        return parse_case_entry(self.entry, None)


class Likelihood(NamedTuple):
    """A case's place in a list by probability."""

    probability: float
    key: int


_SHOWN = (
    rows.select(cases, CaseColumns)
    .add_columns(entries.c.entry)
    .join_from(cases, entries, (entries.c.case_key == cases.c.key) & (entries.c.seq == cases.c.seq))
)
_SHOWN_BY_ID = _SHOWN.where(cases.c.id == sa.bindparam("id"))
_WHOLE = rows.select(cases, CaseRow)
_BY_TOKEN = _WHOLE.where(cases.c.key == sa.bindparam("key"), cases.c.token == sa.bindparam("token"))
_BY_KEY = _WHOLE.where(rows.matching(cases.c.key), cases.c.id.is_not(None))
_BY_ID = _WHOLE.where(rows.matching(cases.c.id))
_PLACES = sa.select(cases.c.id, cases.c.key, cases.c.seq).where(rows.matching(cases.c.id))
# Every writer locks in the order of keys, so that none can deadlock another.
_LOCKED_BY_ID = _BY_ID.order_by(cases.c.key).with_for_update(of=cases)
_LOCKED_PLACES = _PLACES.order_by(cases.c.key).with_for_update(of=cases)


def shown(connection: sa.Connection, case_id: str) -> ShownCase | None:
    row = connection.execute(_SHOWN_BY_ID, {"id": case_id}).first()
    return ShownCase(*row) if row else None


def by_id(connection: sa.Connection, ids: Iterable[str], lock: bool = False) -> dict[str, CaseRow]:
    found = connection.execute(_LOCKED_BY_ID if lock else _BY_ID, rows.packed(zip(ids))).all()
    return {row.id: row for row in rows.read(CaseRow, found)}


def by_key(connection: sa.Connection, keys: Iterable[int]) -> list[CaseRow]:
    return rows.read(CaseRow, connection.execute(_BY_KEY, rows.packed(zip(keys))).all())


def lock(connection: sa.Connection, ids: Iterable[str]) -> dict[str, Place]:
    """Returns the place of each one's last entry."""
    found = connection.execute(_LOCKED_PLACES, rows.packed(zip(ids))).all()
    return {id_: Place(key, seq) for id_, key, seq in found}


def key_of(connection: sa.Connection, id_or_token: str) -> int | None:
    """By token too, which is how an erased case is still found in the trail."""
    row = shown(connection, id_or_token) or by_token(connection, id_or_token)
    return row.key if row else None


def by_token(connection: sa.Connection, token: str) -> CaseRow | None:
    if not re.fullmatch("[0-7][0-9a-f]{31}", token):
        return None
    row = connection.execute(_BY_TOKEN, {"key": case_rows.key_in(token), "token": token}).first()
    return CaseRow(*row) if row else None


def ids_of(connection: sa.Connection, keys: Collection[int]) -> dict[int, str | None]:
    query = sa.select(cases.c.key, cases.c.id).where(cases.c.key.in_(keys))
    return dict(connection.execute(query).all())


def count(connection: sa.Connection) -> int:
    return connection.execute(sa.select(sa.func.count()).select_from(cases)).scalar_one()


def overdue(connection: sa.Connection, now: int, limit: int) -> Sequence[str]:
    query = sa.select(cases.c.id).where(cases.c.expires_at <= now).order_by(cases.c.expires_at)
    return connection.scalars(query.limit(limit)).all()


def newest(
    connection: sa.Connection, wanted: CaseFilter, before: int | None, limit: int
) -> list[ShownCase]:
    return _shown(connection, keys_in_order(connection, wanted, before, limit))


def keys_in_order(
    connection: sa.Connection, wanted: CaseFilter, before: int | None, limit: int
) -> Sequence[int]:
    """Newest first. A filter on reports leads the search, since its index is in that order."""
    key, query = cases.c.key, sa.select(cases.c.key)
    if lead := wanted.source or wanted.test:
        key, column = reports.c.case_key, reports.c.source if wanted.source else reports.c.test
        query = sa.select(key).where(column == fold(lead), cases.c.key == key).distinct()
        query = query.where(*_key_bounds(key, wanted, before))  # PostgreSQL may lead with either
        wanted = replace(wanted, source=None) if wanted.source else replace(wanted, test=None)
    query = query.where(*_conditions(wanted, key), *_key_bounds(cases.c.key, wanted, before))
    return connection.scalars(query.order_by(key.desc()).limit(limit)).all()


def likeliest(
    connection: sa.Connection, wanted: CaseFilter, before: Likelihood | None, limit: int
) -> list[ShownCase]:
    """By falling probability. The index is by status first, so each status is read apart."""
    probability, key = cases.c.probability, cases.c.key
    parts: list[sa.ColumnElement[bool]] = [sa.true()]
    if before:
        # Many cases share a probability, and SQLite would walk through them to reach a pair.
        tied = (probability == before.probability) & (key < before.key)
        parts = [tied, probability < before.probability]
        if wanted.max_probability is not None and before.probability <= wanted.max_probability:
            wanted = replace(wanted, max_probability=None)  # the cursor is the tighter bound
    found: list[Likelihood] = []
    for status in [wanted.status] if wanted.status else STATUSES:
        conditions = _conditions(replace(wanted, status=status), key)
        query = sa.select(probability, key).where(*conditions, *_key_bounds(key, wanted))
        for part in parts:
            ordered = query.where(part).order_by(probability.desc(), key.desc()).limit(limit)
            found += rows.read(Likelihood, connection.execute(ordered))
    return _shown(connection, [one.key for one in sorted(found, reverse=True)[:limit]])


def _shown(connection: sa.Connection, keys: Sequence[int]) -> list[ShownCase]:
    query = _SHOWN.where(cases.c.key.in_(keys), cases.c.id.is_not(None))
    found = {row.key: row for row in rows.read(ShownCase, connection.execute(query))}
    return [found[key] for key in keys if key in found]


def _conditions(wanted: CaseFilter, key: sa.ColumnElement[int]) -> Iterator[sa.ColumnElement[bool]]:
    yield cases.c.status != "erased"
    for column, name in (
        ("policy", wanted.policy),
        ("action", wanted.action),
        ("status", wanted.status),
    ):
        if name:
            yield cases.c[column] == fold(name)
    for column, name in ("test", wanted.test), ("source", wanted.source):
        if name:
            other = reports.alias()
            yield sa.exists().where(other.c.case_key == key, other.c[column] == fold(name))
    if wanted.id:
        yield cases.c.id == wanted.id
    if wanted.id_prefix:
        yield (cases.c.id >= wanted.id_prefix) & (cases.c.id < wanted.id_prefix + "\U0010ffff")
    if wanted.flag:
        yield sa.literal_column(has_flag(wanted.flag))
    if wanted.min_probability is not None:
        yield cases.c.probability >= wanted.min_probability
    if wanted.max_probability is not None:
        yield cases.c.probability <= wanted.max_probability
    if wanted.since is not None:
        yield cases.c.opened_at >= wanted.since
    if wanted.until is not None:
        yield cases.c.opened_at < wanted.until


def _key_bounds(
    key: sa.ColumnElement[int], wanted: CaseFilter, before: int | None = None
) -> Iterator[sa.ColumnElement[bool]]:
    """Those from times are loose, but unlike the times themselves they are indexed."""
    if wanted.since is not None:
        yield key >= wanted.since << KEY_BITS
    ends = [] if before is None else [before]
    if wanted.until is not None:
        ends.append((wanted.until + 10_000) << KEY_BITS)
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
