"""Cases in filtered lists, by time or by probability, for a bounded amount of work.

No index serves every mix of filters. So a search reads a stretch of one index, checks those cases
against the rest, and goes on in longer stretches until it has enough or has spent its effort.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Generic, TypeVar

import sqlalchemy as sa

from deciban.schemas.queries import CaseFilter
from deciban.storage import case_filters, rows
from deciban.storage.case_filters import Likelihood
from deciban.storage.cases import SHOWN, ShownCase
from deciban.storage.rows import Query
from deciban.storage.tables import cases

Place = TypeVar("Place", int, Likelihood)

_GROWTH = 10


@dataclass(frozen=True)
class Stretch(Generic[Place]):
    """Part of a list, which holds every case that the list has down to `end`."""

    keys: Sequence[int]
    end: Place | None
    """None if nothing can follow."""


def newest(
    connection: sa.Connection, wanted: CaseFilter, before: int | None, limit: int, effort: int
) -> Stretch[int]:
    """Up to `limit` cases, found by looking at no more than `effort`."""
    stretch = partial(_by_time, connection, wanted)
    return _search(connection, wanted, stretch, lambda one: one.key, before, limit, effort)


def likeliest(
    connection: sa.Connection,
    wanted: CaseFilter,
    before: Likelihood | None,
    limit: int,
    effort: int,
) -> Stretch[Likelihood]:
    """As `newest`, by falling probability."""
    stretch = partial(_by_probability, connection, wanted)
    return _search(connection, wanted, stretch, lambda one: one, before, limit, effort)


def keys_in_order(
    connection: sa.Connection, wanted: CaseFilter, before: int | None, limit: int
) -> Sequence[int]:
    """Newest first, and fewer than `limit` only at the end of the list, however far that is."""
    keys: list[int] = []
    while True:
        found = newest(connection, wanted, before, limit - len(keys), max(limit + 1, 50_000))
        keys, before = [*keys, *found.keys], found.end
        if before is None or len(keys) == limit:
            return keys


def shown(connection: sa.Connection, keys: Sequence[int]) -> list[ShownCase]:
    query = SHOWN.where(cases.c.key.in_(keys), cases.c.id.is_not(None))
    found = {row.key: row for row in rows.read(ShownCase, connection.execute(query))}
    return [found[key] for key in keys if key in found]


def _search(
    connection: sa.Connection,
    wanted: CaseFilter,
    stretch_after: Callable[[Place | None, int], Stretch[Place]],
    place: Callable[[Likelihood], Place],
    before: Place | None,
    limit: int,
    effort: int,
) -> Stretch[Place]:
    check = sa.select(cases.c.probability, cases.c.key)
    check = check.where(rows.matching(cases.c.key), case_filters.passes(wanted))
    found: list[Likelihood] = []
    spent, size = 0, limit + 1  # the spare one shows that there is more
    while True:
        stretch = stretch_after(before, size)
        passed = rows.read(Likelihood, connection.execute(check, rows.packed(zip(stretch.keys))))
        unseen = (one for one in passed if before is None or place(one) < before)
        found += sorted(unseen, key=place, reverse=True)
        before, spent = stretch.end, spent + size
        if len(found) > limit:
            return Stretch([one.key for one in found[:limit]], place(found[limit - 1]))
        if before is None or spent >= effort:
            return Stretch([one.key for one in found], before)
        enough = 2 * spent * (limit + 1) // len(found) if found else effort  # at the rate so far
        size = min(enough - spent, size * _GROWTH, effort - spent)


def _by_time(
    connection: sa.Connection, wanted: CaseFilter, before: int | None, size: int
) -> Stretch[int]:
    unordered = *case_filters.by_id(wanted), *case_filters.in_range(wanted)
    if (few := _all_if_few(connection, unordered, size)) is not None:
        return Stretch(few, None)
    stretches = []
    for index in case_filters.by_key(wanted, before) or [case_filters.every_key(wanted, before)]:
        keys = connection.scalars(_first(index, size)).all()
        if len(keys) < size:
            return Stretch(keys, None)
        stretches.append(keys)
    furthest = min(stretches, key=lambda keys: keys[-1])  # that of the filter that is rarest here
    return Stretch(furthest, furthest[-1])


def _by_probability(
    connection: sa.Connection, wanted: CaseFilter, before: Likelihood | None, size: int
) -> Stretch[Likelihood]:
    others = replace(wanted, status=None)  # the index by probability serves that one itself
    unordered = *case_filters.by_id(others), *case_filters.by_key(others)
    if (few := _all_if_few(connection, unordered, size)) is not None:
        return Stretch(few, None)
    found: list[Likelihood] = []
    for parts in case_filters.by_probability(wanted, before):
        full = len(found) + size
        for part in parts:
            if room := full - len(found):
                found += rows.read(Likelihood, connection.execute(_first(part, room)))
    found = sorted(found, reverse=True)[:size]
    return Stretch([one.key for one in found], found[-1] if len(found) == size else None)


def _all_if_few(
    connection: sa.Connection, indexes: Iterable[Query], size: int
) -> Sequence[int] | None:
    """An index in another order than the list's is of use only if it can be read to its end."""
    each = (connection.scalars(_first(index, size)).all() for index in indexes)
    return next((keys for keys in each if len(keys) < size), None)


def _first(index: Query, size: int) -> Query:
    # A planner that can see the limit, and expects fewer rows, may read them all and sort.
    return index.limit(sa.select(sa.literal(size)).scalar_subquery())
