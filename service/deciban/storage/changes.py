"""The rows that changed cases need written, and writing them together."""

from collections.abc import Iterable, Sequence
from typing import Any

import sqlalchemy as sa

from deciban.cases.case import Case
from deciban.storage import case_rows, rows
from deciban.storage.configuration import entry_rows
from deciban.storage.rows import Write
from deciban.storage.tables import cases, entries, outbox, reports


class Changes:
    """One case's. They are worked out apart from writing, so that no lock need be held for it."""

    __slots__ = ("ended", "entries", "events", "key", "kind", "reports", "row")

    def __init__(
        self,
        key: int,
        case: Case,
        seldom_before: Sequence[Any],
        added: rows.Rows,
        events: rows.Rows,
    ) -> None:
        chain, often, seldom = case.chain, case_rows.often(case), case_rows.seldom(case)
        self.key, self.reports, self.events = key, added, events
        self.entries = entry_rows(key, chain)
        # By id, since a report may expire and be retracted in one transaction.
        self.ended = {
            id_: (key, id_, entry.body["kind"])
            for entry in chain.written
            if entry.private
            for id_ in entry.private.get("ids", ())
        }.values()
        if not seldom_before:
            lasting = case_rows.lasting(case, (chain.written[0].private or {}).get("details"))
            self.kind, self.row = "new", (key, chain.token, chain.time, *lasting, *often, *seldom)
        elif seldom == seldom_before:
            self.kind, self.row = "often", (key, *often)
        else:
            self.kind, self.row = "all", (key, *often, *seldom)


def write(connection: sa.Connection, changed: Iterable[Changes]) -> None:
    ordered = sorted(changed, key=lambda one: one.key)  # neighbours in an index, one after another
    by_kind: dict[str, list[Sequence[Any]]] = {"new": [], "often": [], "all": []}
    for one in ordered:
        by_kind[one.kind].append(one.row)
    by_kind["new"].sort(key=lambda row: row[3])  # by id, as locks are taken in order
    writes = [
        Write(cases, (), by_kind["new"]),
        Write(cases, case_rows.OFTEN, by_kind["often"]),
        Write(cases, case_rows.OFTEN + case_rows.SELDOM, by_kind["all"]),
        Write(entries, (), [row for one in ordered for row in one.entries]),
        Write(reports, (), [row for one in ordered for row in one.reports]),
        Write(reports, ("ended",), [row for one in ordered for row in one.ended]),
        Write(outbox, (), [row for one in ordered for row in one.events]),
    ]
    rows.write(connection, writes)
