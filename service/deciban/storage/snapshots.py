"""A long case as it stood now and then, so that reading its past replays few entries."""

from typing import NamedTuple

import orjson
import sqlalchemy as sa

from deciban.audit.replay import Replay, Reports, Versions
from deciban.cases.case import Case
from deciban.storage import reports
from deciban.storage.case_rows import CaseRow, case_in, row_of
from deciban.storage.tables import snapshots

EVERY = 200
"""Entries. A shorter case has no snapshot."""


class Snapshot(NamedTuple):
    case_key: int
    seq: int
    row: str

    @classmethod
    def of(cls, case: Case) -> "Snapshot":
        row = row_of(case)
        return cls(row.key, row.seq, orjson.dumps(row).decode())


def resumed(
    connection: sa.Connection, versions: Versions, key: int, before_seq: int
) -> Replay | None:
    """A replay that goes on from the case's last snapshot before an entry, if it has one."""
    query = sa.select(snapshots.c.row).where(
        snapshots.c.case_key == key, snapshots.c.seq < before_seq
    )
    if (text := connection.scalar(query.order_by(snapshots.c.seq.desc()).limit(1))) is None:
        return None
    row, replay = CaseRow(**orjson.loads(text)), Replay(versions)

    def reports_then() -> Reports:
        then = Reports()
        for one in reports.of_case(connection, key, row.seq):
            has_ended = one.ended and (one.ended_seq or 0) <= row.seq
            (then.ended if has_ended else then.live)[one.number] = one
        return then

    replay.resume(case_in(row, versions), reports_then)
    return replay
