"""What a migration cannot do, since it needs the weighing rules: rows that follow from them."""

from typing import NamedTuple

import sqlalchemy as sa

from deciban.audit.chains import RecordedVersions
from deciban.audit.replay import Replay, Versions
from deciban.cases.case_entries import Reported
from deciban.cases.chain import parse_entry
from deciban.cases.configuration_entries import Published
from deciban.storage import case_rows, configuration, entries, rows, snapshots, tables
from deciban.storage.case_rows import CaseRow
from deciban.storage.entries import EntryRow, Place
from deciban.storage.paging import above
from deciban.storage.tables import cases

_CHUNK = 1000


class _Value(NamedTuple):
    case_key: int
    id: str
    value: float


class _Ending(NamedTuple):
    case_key: int
    id: str
    ended_seq: int


def complete_first_release(connection: sa.Connection) -> None:
    versions = RecordedVersions()
    for entry in configuration.each_entry(connection):
        if isinstance(entry, Published):
            versions.add(entry)
        versions.position += 1
    _rebuild_flags(connection, versions)
    _fill_in_values(connection)
    long = sa.select(cases.c.key).where(cases.c.seq > snapshots.EVERY, cases.c.id.is_not(None))
    for key in connection.scalars(long).all():
        _take_snapshots(connection, versions, key)


def _rebuild_flags(connection: sa.Connection, versions: Versions) -> None:
    """1.0 could leave a case's `flags` behind its reports', which `audit check` now compares."""
    query = rows.select(cases, CaseRow).where(cases.c.reports > 1, cases.c.id.is_not(None))
    query, last = query.order_by(cases.c.key).limit(_CHUNK), 0
    while found := rows.read(CaseRow, connection.execute(query.where(cases.c.key > last))):
        rebuilt = [case_rows.row_of(case_rows.case_in(row, versions)) for row in found]
        stale = [new for old, new in zip(found, rebuilt, strict=True) if old.flags != new.flags]
        rows.update(connection, cases, stale, "flags")
        last = found[-1].key


def _fill_in_values(connection: sa.Connection) -> None:
    table, last = tables.entries, Place(0, 0)
    order = table.c.case_key, table.c.seq
    query = table.select().where(table.c.private.like('%"value":%')).order_by(*order).limit(_CHUNK)
    while found := rows.read(EntryRow, connection.execute(query.where(above(order, last)))):
        values = [
            _Value(row.case_key, report["id"], report["value"])
            for row in found
            if isinstance(entry := parse_entry(row.entry, row.private), Reported)
            for report in entry.unerased["reports"]
            if "value" in report
        ]
        rows.update(connection, tables.reports, values, "value")
        last = Place(found[-1].case_key, found[-1].seq)


def _take_snapshots(connection: sa.Connection, versions: Versions, key: int) -> None:
    replay, endings = Replay(versions), dict[str, _Ending]()
    for entry in entries.each(connection, key):
        replay.apply(entry)
        ended = list(replay.case.ended)
        if isinstance(entry, Reported):
            arrived = zip(entry.facts["reports"], entry.unerased["reports"], strict=True)
            ended = [own["id"] for one, own in arrived if one["status"] == "expired"]
        for report_id in ended:
            endings.setdefault(report_id, _Ending(key, report_id, entry.seq))
        if not entry.seq % snapshots.EVERY:
            rows.insert(connection, tables.snapshots, [snapshots.Snapshot.of(replay.case)])
    rows.update(connection, tables.reports, list(endings.values()), "ended_seq")
