"""The rows that changed cases need written, and writing them together."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

import sqlalchemy as sa

from deciban.storage import rows
from deciban.storage.case_rows import CaseRow
from deciban.storage.entries import EntryRow
from deciban.storage.erasures import erase
from deciban.storage.reports import StoredReport
from deciban.storage.rows import Write
from deciban.storage.snapshots import Snapshot
from deciban.storage.tables import cases, entries, outbox, reports, snapshots
from deciban.storage.webhooks import Event
from deciban.weighing.evidence import Ending

_CHANGED_BY_EVERY_ENTRY = (
    "seq",
    "head",
    "updated_at",
    "probability",
    "reports",
    "state",
    "reserved_until",
)
# Updating an indexed column costs a write to the index even if its value is the same, so these are
# left out unless one of them has changed.
_CHANGED_BY_SOME = (
    "policy_version",
    "rules",
    "status",
    "action",
    "flags",
    "expires_at",
    "decided",
    "outcome",
    "reports_at_outcome",
)
_changed_by_some = attrgetter(*_CHANGED_BY_SOME)


class EndedReport(NamedTuple):
    case_key: int
    id: str
    ended: Ending
    ended_seq: int | None


@dataclass(slots=True, kw_only=True)
class Changes:
    """One case's. They are worked out apart from writing, so that no lock need be held for it."""

    before: CaseRow | None
    row: CaseRow
    entries: Sequence[EntryRow]
    reports: Sequence[StoredReport]
    ended: Sequence[EndedReport]
    events: Sequence[Event]
    snapshots: Sequence[Snapshot]


def write(
    connection: sa.Connection, changed: Iterable[Changes], hasher: Callable[[str], str]
) -> None:
    ordered = sorted(changed, key=lambda one: one.row.key)  # neighbours in an index go together
    opened, narrow, wide = list[CaseRow](), list[CaseRow](), list[CaseRow]()
    for one in ordered:
        if one.before is None:
            opened.append(one.row)
        else:
            same = _changed_by_some(one.before) == _changed_by_some(one.row)
            (narrow if same else wide).append(one.row)
    writes = [
        Write(cases, sorted(opened, key=lambda row: row.id)),  # so that two cannot deadlock
        Write(cases, narrow, _CHANGED_BY_EVERY_ENTRY),
        Write(cases, wide, _CHANGED_BY_EVERY_ENTRY + _CHANGED_BY_SOME),
        Write(entries, [row for one in ordered for row in one.entries]),
        Write(reports, [row for one in ordered for row in one.reports]),
        Write(reports, [row for one in ordered for row in one.ended], ("ended", "ended_seq")),
        Write(outbox, [row for one in ordered for row in one.events]),
        Write(snapshots, [row for one in ordered for row in one.snapshots]),
    ]
    rows.write(connection, writes)
    for row in wide:
        if row.status == "erased":
            erase(connection, row, hasher(row.id))
