"""What a migration cannot do, since it needs the weighing rules: rows that follow from them."""

import sqlalchemy as sa

from deciban.audit.chains import RecordedVersions
from deciban.cases.configuration_entries import Published
from deciban.storage import case_rows, configuration, rows
from deciban.storage.case_rows import CaseRow
from deciban.storage.tables import cases

_CHUNK = 1000


def rebuild_flags(connection: sa.Connection) -> None:
    """1.0 could leave a case's `flags` behind its reports', which `audit check` now compares."""
    versions = RecordedVersions()
    for entry in configuration.each_entry(connection):
        if isinstance(entry, Published):
            versions.add(entry)
        versions.position += 1
    query = rows.select(cases, CaseRow).where(cases.c.reports > 1, cases.c.id.is_not(None))
    query, last = query.order_by(cases.c.key).limit(_CHUNK), 0
    while found := rows.read(CaseRow, connection.execute(query.where(cases.c.key > last))):
        rebuilt = [case_rows.row_of(case_rows.case_in(row, versions)) for row in found]
        stale = [new for old, new in zip(found, rebuilt, strict=True) if old.flags != new.flags]
        rows.update(connection, cases, stale, "flags")
        last = found[-1].key
