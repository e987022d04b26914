"""Reading a policy's cases with their reports, to look back on them."""

from collections.abc import Collection, Sequence

import sqlalchemy as sa

from deciban.audit.replay import Versions
from deciban.cases.case import Case
from deciban.storage import case_rows, rows
from deciban.storage.reports import StoredReport, matching
from deciban.storage.tables import cases, reports

_CASES = sa.select(*case_rows.COLUMNS).where(rows.matching(cases.c.key), cases.c.id.is_not(None))


def with_reports(
    connection: sa.Connection, versions: Versions, keys: Sequence[int]
) -> list[tuple[Case, list[StoredReport]]]:
    """Newest first, each with its reports in order of arrival, the expired ones included."""
    by_case = matching(connection, keys, {})
    found = connection.execute(_CASES, rows.packed([(key,) for key in keys])).all()
    return [
        (case_rows.restore(row, versions), by_case.get(row[0], []))
        for row in sorted(found, key=lambda row: -row[0])
    ]


def tests_reported(connection: sa.Connection, policy: str, among: Collection[str]) -> list[str]:
    """Those of these tests that have been reported on any of the policy's cases."""
    query = sa.select(reports.c.test).where(
        reports.c.case_key == cases.c.key,
        cases.c.policy == policy,
        reports.c.test == sa.bindparam("test"),
    )
    return [test for test in among if connection.scalar(query.limit(1), {"test": test})]
