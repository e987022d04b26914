"""Reading a policy's cases with their reports, to look back on them."""

from collections.abc import Sequence

import sqlalchemy as sa

from deciban.audit.replay import Versions
from deciban.cases.case import Case
from deciban.schemas.cases import ReportFilter
from deciban.storage import case_rows
from deciban.storage.cases import by_key
from deciban.storage.reports import StoredReport, matching


def with_reports(
    connection: sa.Connection, versions: Versions, keys: Sequence[int]
) -> list[tuple[Case, list[StoredReport]]]:
    """Newest first, each with its reports in order of arrival, the expired ones included."""
    by_case = matching(connection, keys, ReportFilter())
    return [
        (case_rows.case_in(row, versions), by_case.get(row.key, []))
        for row in sorted(by_key(connection, keys), key=lambda row: -row.key)
    ]
