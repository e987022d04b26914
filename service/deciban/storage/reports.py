"""Finding reports: by id, those still live, and those that a retraction names."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import sqlalchemy as sa

from deciban.cases.reports import KeptReport
from deciban.schemas.cases import ReportFilter
from deciban.storage import rows
from deciban.storage.tables import reports
from deciban.weighing.evidence import Ending
from deciban.weighing.names import fold
from deciban.weighing.observations import Label


@dataclass(slots=True)
class StoredReport(KeptReport):
    """A row of `reports`."""

    case_key: int
    seq: int
    recorded_at: int
    actor: str
    fingerprint: str | None
    ended: Ending | None
    ended_seq: int | None


class ReportId(NamedTuple):
    case_key: int
    id: str


ByCase = dict[int, list[StoredReport]]
"""By the case's key, in order of arrival."""

_ALL = rows.select(reports, StoredReport)
_BY_ID = _ALL.where(rows.matching(reports.c.case_key, reports.c.id))
_LIVE = _ALL.where(reports.c.ended.is_(None))
_LIVE_OF_CASES = _LIVE.where(rows.matching(reports.c.case_key))
_LIVE_OF_TESTS = _LIVE.where(rows.matching(reports.c.case_key, reports.c.test))
_UNRETRACTED = _ALL.where(
    rows.matching(reports.c.case_key), reports.c.ended.is_distinct_from("retracted")
)


def by_id(connection: sa.Connection, ids: Collection[ReportId]) -> list[StoredReport]:
    return rows.read(StoredReport, rows.run(connection, _BY_ID, rows.packed(ids))) if ids else []


def live_of_cases(connection: sa.Connection, keys: Iterable[int]) -> ByCase:
    """The reports that are neither retracted nor expired."""
    return _by_case(connection.execute(_LIVE_OF_CASES, rows.packed(zip(keys))))


def live_of_tests(
    connection: sa.Connection, key: int, tests: Iterable[str], origins: Collection[Label] | None
) -> list[StoredReport]:
    """The same, for some of one case's tests, and perhaps only for some origins' stand-ins."""
    query = _LIVE_OF_TESTS
    if origins is not None:
        query = query.where(reports.c.origin_number.in_(origins))
    found = connection.execute(query, rows.packed((key, test) for test in tests))
    return _by_case(found).get(key, [])


def of_case(connection: sa.Connection, key: int, up_to_seq: int) -> list[StoredReport]:
    query = _ALL.where(reports.c.case_key == key, reports.c.seq <= up_to_seq)
    return _by_case(connection.execute(query)).get(key, [])


def matching(connection: sa.Connection, keys: Iterable[int], wanted: ReportFilter) -> ByCase:
    """The reports that fit and are not retracted, even if they have expired."""
    query = _UNRETRACTED
    for column, name in ("test", wanted.test), ("source", wanted.source), ("origin", wanted.origin):
        if name:
            query = query.where(reports.c[column] == fold(name))
    when = sa.func.coalesce(reports.c.observed_at, reports.c.recorded_at)
    if wanted.observed_from is not None:
        query = query.where(when >= wanted.observed_from)
    if wanted.observed_to is not None:
        query = query.where(when < wanted.observed_to)
    return _by_case(connection.execute(query, rows.packed(zip(keys))))


def _by_case(found: Iterable[Sequence[object]]) -> ByCase:
    by_case: ByCase = {}
    for report in sorted(rows.read(StoredReport, found), key=lambda report: report.number):
        by_case.setdefault(report.case_key, []).append(report)
    return by_case
