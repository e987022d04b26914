"""A filter on cases in SQL: as a check on one case, and as the indexes that hold its cases."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import sqlalchemy as sa

from deciban.cases.case_entries import STATUSES
from deciban.schemas.queries import CaseFilter
from deciban.storage.case_rows import KEY_BITS
from deciban.storage.rows import Query
from deciban.storage.tables import cases, has_flag, reports
from deciban.weighing.names import fold

Condition = sa.ColumnElement[bool]


class Likelihood(NamedTuple):
    """A case's place in a list by probability."""

    probability: float
    key: int


def passes(wanted: CaseFilter) -> Condition:
    """Hidden in a CASE, so that no planner leaves the cases in hand for one of these indexes."""
    return sa.case((sa.and_(*_conditions(wanted)), 1), else_=0) == 1


def by_key(wanted: CaseFilter, before: int | None = None) -> list[Query]:
    """For each filter whose index is in order of keys: its keys, newest first, with repeats."""
    key = cases.c.key
    found = [
        _newest_with(column, name, key).where(*_key_bounds(key, wanted, before))
        for column, name in _named(wanted, cases, "policy", "action", "status")
    ] + [
        _newest_with(column, name, reports.c.case_key).where(
            *_key_bounds(reports.c.case_key, wanted, before)
        )
        for column, name in _named(wanted, reports, "test", "source")
    ]
    if wanted.flag or (not found and (wanted.since, wanted.until) != (None, None)):
        found.append(every_key(wanted, before).where(*_flagged(wanted)))
    return found


def every_key(wanted: CaseFilter, before: int | None) -> Query:
    key = cases.c.key
    return sa.select(key).where(*_key_bounds(key, wanted, before)).order_by(key.desc())


def by_id(wanted: CaseFilter) -> list[Query]:
    """The keys of the cases with the id or prefix, if there is one."""
    conditions = list(_ids(wanted))
    return [sa.select(cases.c.key).where(*conditions).order_by(cases.c.id)] if conditions else []


def in_range(wanted: CaseFilter) -> list[Query]:
    """The keys of the cases within the range of probabilities, if there is one."""
    if not (conditions := list(_probabilities(wanted))):
        return []
    query = sa.select(cases.c.key).where(cases.c.status.in_(_statuses(wanted)), *conditions)
    return [query.order_by(cases.c.status, cases.c.probability)]


def by_probability(wanted: CaseFilter, before: Likelihood | None) -> list[list[Query]]:
    """For each status, which leads the index: the queries to read in turn for `Likelihood`s."""
    status, probability, key = cases.c.status, cases.c.probability, cases.c.key
    parts = [list(_probabilities(wanted))]
    if before:
        if wanted.max_probability is not None and before.probability <= wanted.max_probability:
            wanted = replace(wanted, max_probability=None)  # the cursor is the tighter bound
        # Many cases share a probability, and SQLite would walk through them to reach a pair.
        parts = [
            [probability == before.probability, key < before.key],
            [probability < before.probability, *_probabilities(wanted)],
        ]
    query = sa.select(probability, key).order_by(status.desc(), probability.desc(), key.desc())
    return [[query.where(_is(status, one), *part) for part in parts] for one in _statuses(wanted)]


def _newest_with(column: sa.Column[str], name: str, key: sa.Column[int]) -> Query:
    return sa.select(key).where(_is(column, name)).order_by(column.desc(), key.desc())


def _is(column: sa.Column[str], name: str) -> Condition:
    """Given `=`, a planner drops the column from the order, and may then walk another index."""
    return column.in_([name, name])


def _statuses(wanted: CaseFilter) -> list[str]:
    return [fold(wanted.status)] if wanted.status else list(STATUSES)


def _named(
    wanted: CaseFilter, table: sa.Table, *filters: str
) -> Iterator[tuple[sa.Column[str], str]]:
    return ((table.c[one], fold(name)) for one in filters if (name := getattr(wanted, one)))


def _conditions(wanted: CaseFilter) -> Iterator[Condition]:
    yield cases.c.status != "erased"
    for column, name in _named(wanted, cases, "policy", "action", "status"):
        yield column == name
    yield from (*_ids(wanted), *_flagged(wanted), *_probabilities(wanted))
    if wanted.since is not None:
        yield cases.c.opened_at >= wanted.since
    if wanted.until is not None:
        yield cases.c.opened_at < wanted.until
    for column, name in _named(wanted, reports, "test", "source"):
        # For an EXISTS, PostgreSQL may read all the reports of that name into a hash table.
        own = _newest_with(column, name, reports.c.case_key)
        yield own.where(reports.c.case_key == cases.c.key).limit(1).scalar_subquery().is_not(None)


def _ids(wanted: CaseFilter) -> Iterator[Condition]:
    if wanted.id:
        yield cases.c.id == wanted.id
    if wanted.id_prefix:
        yield (cases.c.id >= wanted.id_prefix) & (cases.c.id < wanted.id_prefix + "\U0010ffff")


def _flagged(wanted: CaseFilter) -> Iterator[Condition]:
    if wanted.flag:
        yield sa.literal_column(has_flag(wanted.flag))


def _probabilities(wanted: CaseFilter) -> Iterator[Condition]:
    if wanted.min_probability is not None:
        yield cases.c.probability >= wanted.min_probability
    if wanted.max_probability is not None:
        yield cases.c.probability <= wanted.max_probability


def _key_bounds(key: sa.Column[int], wanted: CaseFilter, before: int | None) -> Iterator[Condition]:
    """Those from times are loose, but unlike the times themselves they are indexed."""
    if wanted.since is not None:
        yield key >= wanted.since << KEY_BITS
    ends = [] if before is None else [before]
    if wanted.until is not None:
        ends.append((wanted.until + 10_000) << KEY_BITS)
    if ends:
        yield key < min(ends)
