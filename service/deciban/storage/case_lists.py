"""Cases in filtered lists, by time or by probability."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import sqlalchemy as sa

from deciban.cases.case_entries import STATUSES
from deciban.schemas.queries import CaseFilter
from deciban.storage import rows
from deciban.storage.case_rows import KEY_BITS
from deciban.storage.cases import SHOWN, ShownCase
from deciban.storage.tables import cases, has_flag, reports
from deciban.weighing.names import fold


class Likelihood(NamedTuple):
    """A case's place in a list by probability."""

    probability: float
    key: int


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
    query = SHOWN.where(cases.c.key.in_(keys), cases.c.id.is_not(None))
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
