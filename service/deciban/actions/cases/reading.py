"""Reading a case, as it is or as it stood."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass

import sqlalchemy as sa

from deciban.actions.cases.changing import no_such_case
from deciban.actions.cases.expiry import expire
from deciban.actions.cases.replies import CaseView, case_view
from deciban.actions.service import Service
from deciban.audit.replay import Replay
from deciban.cases.case import Case
from deciban.cases.case_entries import AnyCaseEntry
from deciban.cases.times import format_time
from deciban.schemas.problems import Problem
from deciban.schemas.queries import AsOf
from deciban.storage import case_rows, cases, entries, snapshots
from deciban.storage.cases import ShownCase
from deciban.storage.reports import StoredReport
from deciban.weighing.evidence import Ending


@dataclass
class Reading:
    connection: sa.Connection
    key: int
    case: Case
    last: AnyCaseEntry
    """The last entry that counts."""
    replay: Replay | None = None
    """How the case got there, if the moment is past."""
    replayed_from: int = 1

    def ending_of(self, report: StoredReport) -> Ending | None:
        """As it was at that moment."""
        if self.replay is None:
            return report.ended
        earlier = (report.ended_seq or self.replayed_from) < self.replayed_from
        return self.replay.endings.get(report.number, report.ended if earlier else None)


@contextmanager
def current(
    service: Service, case_id: str, connect: Callable[[], AbstractContextManager[sa.Connection]]
) -> Iterator[tuple[sa.Connection, ShownCase]]:
    """An expiry that is due is recorded first, so no reader sees evidence that has lapsed."""
    asked_at = service.now()  # fixed, or on a case where more keeps falling due this might not end
    while True:
        with connect() as connection:
            if (row := cases.shown(connection, case_id)) is None:
                raise no_such_case(case_id)
            if row.expires_at is None or row.expires_at > asked_at:
                yield connection, row
                return
        expire(service, case_id)


def current_row(service: Service, case_id: str) -> ShownCase:
    with current(service, case_id, service.database.read) as (_, row):
        return row


@contextmanager
def reading(service: Service, case_id: str, as_of: AsOf | None = None) -> Iterator[Reading]:
    """The case with its observations, and a connection that sees that same moment."""
    catalog, as_of = service.catalog(), as_of or AsOf()
    with current(service, case_id, service.database.snapshot) as (connection, row):
        if as_of.seq and as_of.seq > row.seq:
            raise Problem.at(["as_of"], f"This case has entries 1 to {row.seq}.", 404)
        if as_of.time is not None and as_of.time < row.opened_at:
            opened = format_time(row.opened_at)
            raise Problem.at(["as_of"], f"This case was not opened until {opened}.", 404)
        seq = as_of.seq or row.seq
        if as_of.time is not None and as_of.time < row.updated_at:
            seq = entries.last_by(connection, row.key, row.seq, as_of.time)
        if seq == row.seq:
            case = case_rows.case_in(cases.by_id(connection, [case_id])[case_id], catalog.versions)
            yield Reading(connection, row.key, case, row.last)
            return
        resumed = snapshots.resumed(connection, catalog.versions, row.key, seq)
        replay = resumed or Replay(catalog.versions)
        first = replay.case.chain.seq + 1 if resumed else 1
        for last, _ in entries.starting_at(connection, row.key, first, seq - first + 1):
            replay.check(last)  # which also shows that the snapshot follows from the entries
        yield Reading(connection, row.key, replay.case, last, replay, first)


def get_case(service: Service, case_id: str, as_of: AsOf | None = None) -> CaseView:
    if as_of is None:
        row = current_row(service, case_id)
        return case_view(row, row.last)
    with reading(service, case_id, as_of) as then:
        return case_view(case_rows.row_of(then.case), then.last)
