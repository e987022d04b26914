"""Reading cases: as they are, as they stood, and in lists."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass

import orjson
import sqlalchemy as sa

from deciban.actions.cases.expiry import expire, expire_due
from deciban.actions.cases.replies import case_view
from deciban.actions.cases.transactions import no_such_case
from deciban.actions.service import Service
from deciban.audit.replay import Replay
from deciban.cases.case import Case
from deciban.cases.times import format_time, parse_time
from deciban.schemas.problems import Document, Problem
from deciban.schemas.queries import AsOf, page, unpack
from deciban.storage import case_rows, cases
from deciban.storage.ledger import Ledger


@dataclass
class Reading:
    connection: sa.Connection
    row: cases.Row
    """As it is now, whatever the moment that is read."""
    case: Case
    last: Document
    """The body of the last entry that counts."""
    replay: Replay | None = None
    """How the case got there, if the moment is past."""

    @property
    def key(self) -> int:
        key: int = self.row.key
        return key


@contextmanager
def current(
    service: Service, case_id: str, connect: Callable[[], AbstractContextManager[sa.Connection]]
) -> Iterator[tuple[sa.Connection, cases.Row]]:
    """An expiry that is due is recorded first, so no reader sees evidence that has lapsed."""
    while True:
        with connect() as connection:
            if (row := cases.shown(connection, case_id)) is None:
                raise no_such_case(case_id)
            if row.expires_at is None or row.expires_at > service.now():
                yield connection, row
                return
        expire(service, [row.key])


def current_row(service: Service, case_id: str) -> cases.Row:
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
        seq, time = as_of.seq or row.seq, row.updated_at if as_of.time is None else as_of.time
        last = orjson.loads(row.entry)
        if seq == row.seq and time >= row.updated_at:
            ledger = Ledger(connection, catalog, locking=False)
            ledger.hold([case_id])
            yield Reading(connection, row, ledger.held[case_id].case, last)
            return
        replay = Replay(catalog.versions)
        for entry in cases.each_entry(connection, row.key):
            if entry.body["seq"] > seq or parse_time(entry.body["recorded_at"]) > time:
                break
            replay.apply(entry)
            last = entry.body
        yield Reading(connection, row, replay.case, last, replay)


def get_case(service: Service, case_id: str, as_of: AsOf | None = None) -> Document:
    if as_of is None:
        return _view(current_row(service, case_id))
    with reading(service, case_id, as_of) as then:
        columns = dict(zip(case_rows.SELDOM, case_rows.seldom(then.case), strict=True))
        return case_view({**then.row._asdict(), **columns, "reports": then.case.reports}, then.last)


def list_cases(service: Service, query: Document) -> Document:
    """`query` is as `CasesQuery` loads it."""
    expire_due(service)
    limit, cursor = query["limit"], query.get("cursor")
    by_range = "min_probability" in query or "max_probability" in query
    with service.database.snapshot() as connection:
        if query.get("order", "probability" if by_range else "newest") == "probability":
            rows = cases.likeliest(connection, query, unpack(cursor, float, int), limit + 1)
            return page(rows, limit, _view, lambda row: [row.probability, row.key])
        (before,) = unpack(cursor, int) or [None]
        rows = cases.newest(connection, query, before, limit + 1)
        return page(rows, limit, _view, lambda row: [row.key])


def _view(row: cases.Row) -> Document:
    return case_view(row._mapping, orjson.loads(row.entry))
