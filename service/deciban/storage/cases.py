"""Reading and locking cases by id, key or token."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import sqlalchemy as sa

from deciban.cases.case_entries import AnyCaseEntry
from deciban.cases.chain import parse_case_entry
from deciban.storage import case_rows, rows
from deciban.storage.case_rows import CaseColumns, CaseRow
from deciban.storage.tables import cases, entries, erasures


@dataclass
class ShownCase(CaseColumns):
    """What is shown of a case comes from its last entry, so it is exactly what the trail says."""

    entry: str

    @cached_property
    def last(self) -> AnyCaseEntry:
        return parse_case_entry(self.entry, None)


class Locked(NamedTuple):
    id: str
    key: int
    seq: int
    reserved_until: int | None


class Absent(NamedTuple):
    """Why ids that gave no row are not free for a new case."""

    held: set[str]
    """Another transaction has their rows."""
    erased: set[str]


SHOWN = (
    rows.select(cases, CaseColumns)
    .add_columns(entries.c.entry)
    .join_from(cases, entries, (entries.c.case_key == cases.c.key) & (entries.c.seq == cases.c.seq))
)
_SHOWN_BY_ID = SHOWN.where(cases.c.id == sa.bindparam("id"))
_WHOLE = rows.select(cases, CaseRow)
_BY_TOKEN = _WHOLE.where(cases.c.key == sa.bindparam("key"), cases.c.token == sa.bindparam("token"))
_BY_KEY = _WHOLE.where(rows.matching(cases.c.key), cases.c.id.is_not(None))
_BY_ID = _WHOLE.where(rows.matching(cases.c.id))
_PLACES = sa.select(cases.c.id, cases.c.key, cases.c.seq, cases.c.reserved_until).where(
    rows.matching(cases.c.id)
)
# No writer waits for another's row, so none can deadlock or hold up its neighbours in a commit.
_LOCKED_BY_ID = _BY_ID.with_for_update(of=cases, skip_locked=True)
_LOCKED_PLACES = _PLACES.with_for_update(of=cases, skip_locked=True)
_TAKEN = sa.union_all(
    sa.select(cases.c.id).where(rows.matching(cases.c.id)),
    sa.select(erasures.c.digest).where(rows.matching(erasures.c.digest, name="digests")),
)


def shown(connection: sa.Connection, case_id: str) -> ShownCase | None:
    row = connection.execute(_SHOWN_BY_ID, {"id": case_id}).first()
    return ShownCase(*row) if row else None


def by_id(connection: sa.Connection, ids: Iterable[str], lock: bool = False) -> dict[str, CaseRow]:
    found = rows.run(connection, _LOCKED_BY_ID if lock else _BY_ID, rows.packed(zip(ids)))
    return {row.id: row for row in rows.read(CaseRow, found)}


def by_key(connection: sa.Connection, keys: Iterable[int]) -> list[CaseRow]:
    return rows.read(CaseRow, connection.execute(_BY_KEY, rows.packed(zip(keys))).all())


def lock(connection: sa.Connection, ids: Iterable[str]) -> dict[str, Locked]:
    found = rows.run(connection, _LOCKED_PLACES, rows.packed(zip(ids)))
    return {one.id: one for one in rows.read(Locked, found)}


def why_absent(
    connection: sa.Connection, ids: Collection[str], hasher: Callable[[str], str]
) -> Absent:
    if not ids:
        return Absent(set(), set())
    digests = {hasher(case_id): case_id for case_id in ids}
    wanted = rows.packed(zip(ids)) | rows.packed(zip(digests), "digests")
    found = {taken for (taken,) in rows.run(connection, _TAKEN, wanted)}
    return Absent(found.intersection(ids), {digests[one] for one in found & digests.keys()})


def reserve(connection: sa.Connection, key: int, until: int | None) -> None:
    connection.execute(cases.update().where(cases.c.key == key).values(reserved_until=until))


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
