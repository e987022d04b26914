"""Finding reports: by id, those still live, and those that a retraction names."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from deciban.storage import rows
from deciban.storage.tables import reports
from deciban.weighing.names import fold
from deciban.weighing.observations import Report


class StoredReport(NamedTuple):
    """A row of `reports`."""

    case_key: int
    id: str
    number: int
    seq: int
    test: str
    result: str
    origin: str
    source: str
    origin_number: int
    source_number: int | None
    observed_at: int | None
    recorded_at: int
    actor: str
    fingerprint: str | None
    ended: str | None

    def report(self) -> Report:
        return Report(
            self.number,
            self.id,
            self.test,
            self.result,
            self.origin_number,
            self.source_number,
            self.observed_at,
        )


_BY_ID = sa.select(reports).where(rows.matching(reports.c.case_key, reports.c.id))
_LIVE = sa.select(reports).where(reports.c.ended.is_(None))
_LIVE_OF_CASES = _LIVE.where(rows.matching(reports.c.case_key))
_LIVE_OF_TESTS = _LIVE.where(rows.matching(reports.c.case_key, reports.c.test))
_UNRETRACTED = sa.select(reports).where(
    rows.matching(reports.c.case_key), reports.c.ended.is_distinct_from("retracted")
)


def by_id(connection: sa.Connection, ids: Collection[tuple[int, str]]) -> list[StoredReport]:
    """Each id comes with its case's key."""
    found = connection.execute(_BY_ID, rows.packed(list(ids))).all() if ids else []
    return [StoredReport(*row) for row in found]


def live_of_cases(connection: sa.Connection, keys: Iterable[int]) -> dict[int, list[StoredReport]]:
    """By case, in order of arrival: the reports that are neither retracted nor expired."""
    return _by_case(connection.execute(_LIVE_OF_CASES, rows.packed([(key,) for key in keys])))


def live_of_tests(
    connection: sa.Connection, tests: Sequence[tuple[int, str]]
) -> dict[int, list[StoredReport]]:
    """The same, for single tests, each given with its case's key."""
    return _by_case(connection.execute(_LIVE_OF_TESTS, rows.packed(tests)))


def _by_case(found: Iterable[Sequence[Any]]) -> dict[int, list[StoredReport]]:
    by_case: dict[int, list[StoredReport]] = {}
    for report in sorted((StoredReport(*row) for row in found), key=lambda r: r.number):
        by_case.setdefault(report.case_key, []).append(report)
    return by_case


def matching(
    connection: sa.Connection, keys: Sequence[int], wanted: Mapping[str, Any]
) -> dict[int, list[StoredReport]]:
    """By case, in order of arrival: the reports that fit and are not retracted, even if expired."""
    query = _UNRETRACTED
    for name in wanted.keys() & {"test", "source", "origin"}:
        query = query.where(reports.c[name] == fold(wanted[name]))
    when = sa.func.coalesce(reports.c.observed_at, reports.c.recorded_at)
    if "observed_from" in wanted:
        query = query.where(when >= wanted["observed_from"])
    if "observed_to" in wanted:
        query = query.where(when < wanted["observed_to"])
    return _by_case(connection.execute(query, rows.packed([(key,) for key in keys])))
