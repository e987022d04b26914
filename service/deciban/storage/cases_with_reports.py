"""Reading a policy's cases with their reports, to look back on them."""

from collections.abc import Collection, Sequence

import sqlalchemy as sa

from deciban.audit.replay import Versions
from deciban.cases.case import Case
from deciban.schemas.cases import ReportFilter
from deciban.storage import case_rows
from deciban.storage.cases import by_key
from deciban.storage.reports import StoredReport, matching
from deciban.storage.tables import cases, reports


def with_reports(
    connection: sa.Connection, versions: Versions, keys: Sequence[int]
) -> list[tuple[Case, list[StoredReport]]]:
    """Newest first, each with its reports in order of arrival, the expired ones included."""
    by_case = matching(connection, keys, ReportFilter())
    return [
        (case_rows.case_in(row, versions), by_case.get(row.key, []))
        for row in sorted(by_key(connection, keys), key=lambda row: -row.key)
    ]


def tests_reported(connection: sa.Connection, policy: str, among: Collection[str]) -> list[str]:
    """Those of these tests that have been reported on any of the policy's cases."""
    query = sa.select(reports.c.test).where(
        reports.c.case_key == cases.c.key,
        cases.c.policy == policy,
        reports.c.test == sa.bindparam("test"),
    )
    return [test for test in among if connection.scalar(query.limit(1), {"test": test})]
