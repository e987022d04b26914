"""The cases that one transaction works on: locked, changed in memory, then written together."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from random import getrandbits
from typing import Any

import orjson
import sqlalchemy as sa

from deciban.audit.case import Case, Submission
from deciban.audit.entries import Entry
from deciban.schemas.problems import Document
from deciban.schemas.times import format_time
from deciban.storage import case_rows, rows
from deciban.storage.catalog import Catalog
from deciban.storage.configuration import entry_rows
from deciban.storage.tables import cases, entries, outbox, reports

KEY_BITS = 10
"""A case's key is its opening time shifted by this much, plus a little to tell cases apart."""

_SELECT = sa.select(*case_rows.COLUMNS)
_BY_ID = _SELECT.where(rows.matching(cases.c.id))
_BY_KEY = _SELECT.where(rows.matching(cases.c.key), cases.c.id.is_not(None))
# Every writer locks in the order of keys, so that none can deadlock another.
_LOCKING = {
    query: query.order_by(cases.c.key).with_for_update(of=cases) for query in (_BY_ID, _BY_KEY)
}


@dataclass(slots=True)
class Held:
    key: int
    case: Case
    stored: Sequence[Any] | None
    """Its seldom-changing columns as they were read. None for a new case."""
    announced: str
    """The action that webhooks last heard of."""


@dataclass(eq=False)
class Ledger:
    """With `locking` off it only reads, as for a dry run."""

    connection: sa.Connection
    catalog: Catalog
    locking: bool = True
    held: dict[str, Held] = field(default_factory=dict)
    _new_reports: list[Sequence[Any]] = field(default_factory=list)
    _events: list[Sequence[Any]] = field(default_factory=list)
    _offset: int = field(default_factory=lambda: getrandbits(KEY_BITS))

    def hold(self, ids: Iterable[str]) -> None:
        self._hold(_BY_ID, set(ids))

    def hold_keys(self, keys: Iterable[int]) -> None:
        self._hold(_BY_KEY, set(keys))

    def get(self, case_id: str) -> Case | None:
        held = self.held.get(case_id)
        return held.case if held else None

    def key(self, case: Case) -> int:
        return self.held[case.id].key

    def add(self, case: Case) -> None:
        key = (case.chain.time << KEY_BITS) + self._offset + len(self.held)
        self.held[case.id] = Held(key, case, None, case.evidence.policy.default_action)

    def add_reports(
        self, case: Case, sent: Sequence[Submission], entry: Entry, fingerprint: str | None
    ) -> None:
        key, chain, actor = self.key(case), case.chain, entry.body["actor"]
        for report, made in zip(sent, entry.body["reports"], strict=True):
            self._new_reports.append(
                (
                    key,
                    report.id,
                    made["number"],
                    chain.seq,
                    report.test.key,
                    report.result,
                    report.origin,
                    report.source,
                    made["origin"],
                    made["source"],
                    report.observed_at,
                    chain.time,
                    actor,
                    fingerprint,
                    "expired" if made["status"] == "expired" else None,
                )
            )

    def announce(self, case: Case) -> None:
        """Queue an event if the action differs from the last one announced.

        `save` does this for every case. Call it sooner where one request's changes end.
        """
        held = self.held[case.id]
        previous, held.announced = held.announced, case.action
        if self.catalog.webhooks and previous != case.action and case.status != "erased":
            body = orjson.dumps(_event(case, previous)).decode()
            for webhook in self.catalog.webhooks:
                self._events.append(
                    (held.key, case.chain.seq, webhook, body, 0, case.chain.time, None)
                )

    def save(self) -> None:
        opened, often, seldom, written, ended = [], [], [], [], []
        for held in self.held.values():
            key, case = held.key, held.case
            if not case.chain.written:
                continue
            self.announce(case)
            written += entry_rows(key, case.chain)
            if held.stored is None:
                opened.append(_new_row(key, case))
            else:
                often.append((key, *case_rows.often(case)))
                if (now := case_rows.seldom(case)) != held.stored:
                    seldom.append((key, *now))
            for entry in case.chain.written:
                if entry.private and "ids" in entry.private:
                    ended += [(key, id_, entry.body["kind"]) for id_ in entry.private["ids"]]
        connection = self.connection
        # In order of id, for the same reason that locks are taken in order.
        rows.insert(connection, cases, sorted(opened, key=lambda row: row[1]))
        rows.update(connection, cases, case_rows.OFTEN, often)
        rows.update(connection, cases, case_rows.SELDOM, seldom)
        rows.insert(connection, entries, written)
        rows.insert(connection, reports, self._new_reports)
        rows.update(connection, reports, ("ended",), ended)
        rows.insert(connection, outbox, self._events)
        self.held, self._new_reports, self._events = {}, [], []

    def _hold(self, query: sa.Select[*tuple[Any, ...]], wanted: Collection[str | int]) -> None:
        query = _LOCKING[query] if self.locking else query
        for row in self.connection.execute(query, rows.packed([(one,) for one in wanted])).all():
            case = case_rows.restore(row, self.catalog.versions)
            self.held[case.id] = Held(row[0], case, row[-len(case_rows.SELDOM) :], case.action)


def _new_row(key: int, case: Case) -> tuple[Any, ...]:
    details = (case.chain.written[0].private or {}).get("details")
    return (
        key,
        case.chain.token,
        case.chain.time,
        *case_rows.lasting(case, details),
        *case_rows.often(case),
        *case_rows.seldom(case),
    )


def _event(case: Case, previous: str) -> Document:
    body = case.chain.written[-1].body
    return {
        "type": "decision.changed",
        "timestamp": format_time(case.chain.time),
        "data": {
            "case": case.id,
            "seq": body["seq"],
            "policy": body["policy"],
            "policy_version": body["policy_version"],
            "previous_action": previous,
            "action": case.action,
            "probability": case.probability,
            "decision": body["assessment"]["decision"],
        },
    }
