"""Reading cases: as they are, as they stood, and in lists."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import orjson
import sqlalchemy as sa

from deciban.actions.expiry import expire_due
from deciban.actions.service import Service
from deciban.actions.transactions import change_cases, no_such_case
from deciban.actions.views import case_view
from deciban.audit.case import Case
from deciban.audit.replay import Replay
from deciban.schemas.problems import Document, Problem
from deciban.schemas.queries import AsOf, page, unpack
from deciban.schemas.times import format_time, parse_time
from deciban.storage import case_rows, cases
from deciban.storage.ledger import Ledger


@dataclass
class Reading:
    connection: sa.Connection
    key: int
    case: Case
    last: Document
    """The body of the last entry that counts."""


def current_row(service: Service, case_id: str) -> cases.Row:
    """An expiry that is due is recorded first, so no reader sees evidence that has lapsed."""
    while True:
        with service.database.read() as connection:
            row = cases.shown(connection, case_id)
        if row is None:
            raise no_such_case(case_id)
        if row.expires_at is None or row.expires_at > service.now():
            return row
        change_cases(service, lambda ledger, now: None, keys=[row.key])


@contextmanager
def reading(service: Service, case_id: str, as_of: AsOf | None = None) -> Iterator[Reading]:
    """The case with its observations, and a connection that sees that same moment."""
    catalog = service.catalog()
    current_row(service, case_id)
    with service.database.snapshot() as connection:
        if (row := cases.shown(connection, case_id)) is None:
            raise no_such_case(case_id)
        as_of = as_of or AsOf()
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
            yield Reading(connection, row.key, ledger.held[case_id].case, last)
            return
        replay = Replay(catalog.versions)
        for entry in cases.each_entry(connection, row.key):
            if entry.body["seq"] > seq or parse_time(entry.body["recorded_at"]) > time:
                break
            replay.apply(entry)
            last = entry.body
        yield Reading(connection, row.key, replay.case, last)


def get_case(service: Service, case_id: str, as_of: AsOf | None = None) -> Document:
    row = current_row(service, case_id)
    if as_of is None:
        return _view(row)
    with reading(service, case_id, as_of) as then:
        columns = dict(zip(case_rows.SELDOM, case_rows.seldom(then.case), strict=True))
        return case_view({**row._asdict(), **columns, "reports": then.case.reports}, then.last)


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
