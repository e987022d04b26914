"""The cases that one transaction works on: read, changed in memory, then written together."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from os import urandom
from random import getrandbits
from typing import Any

import orjson
import sqlalchemy as sa

from deciban.cases.case import Case, Submission
from deciban.cases.entries import Chain, Entry
from deciban.cases.times import format_time
from deciban.schemas.problems import Document
from deciban.storage import case_rows, rows
from deciban.storage.catalog import Catalog
from deciban.storage.changes import Changes, write
from deciban.storage.tables import cases

Row = Sequence[Any]
"""Of `case_rows.COLUMNS`, which begin with the key and the id."""

_SEQ = [column.name for column in case_rows.COLUMNS].index("seq")
_SELECT = sa.select(*case_rows.COLUMNS)
_BY_ID = _SELECT.where(rows.matching(cases.c.id))
_BY_KEY = _SELECT.where(rows.matching(cases.c.key), cases.c.id.is_not(None))
_PLACES = sa.select(cases.c.id, cases.c.key, cases.c.seq).where(rows.matching(cases.c.id))
# Every writer locks in the order of keys, so that none can deadlock another.
_LOCKING = {
    query: query.order_by(cases.c.key).with_for_update(of=cases)
    for query in (_BY_ID, _BY_KEY, _PLACES)
}


@dataclass(slots=True)
class Held:
    key: int
    case: Case
    seldom: Sequence[Any]
    """As it was read. Empty for a new case."""
    announced: str
    """The action that webhooks last heard of."""
    reports: list[Sequence[Any]]
    events: list[Sequence[Any]]


@dataclass(eq=False)
class Ledger:
    """With `locking` off it works on a snapshot, for a dry run or a first draft."""

    connection: sa.Connection
    catalog: Catalog
    locking: bool = True
    held: dict[str, Held] = field(default_factory=dict)
    _offset: int = field(default_factory=lambda: getrandbits(case_rows.KEY_BITS))

    def read(self, ids: Iterable[str]) -> dict[str, Row]:
        """The rows of those that exist, by id, for `take`."""
        return {row[1]: row for row in self._read(_BY_ID, ids)}

    def take(self, row: Row) -> None:
        case, seldom = case_rows.restore(row, self.catalog.versions), row[-len(case_rows.SELDOM) :]
        self.held[case.id] = Held(row[0], case, seldom, case.action, [], [])

    def hold(self, ids: Iterable[str]) -> None:
        for row in self._read(_BY_ID, ids):
            self.take(row)

    def hold_keys(self, keys: Iterable[int]) -> None:
        for row in self._read(_BY_KEY, keys):
            self.take(row)

    def get(self, case_id: str) -> Case | None:
        held = self.held.get(case_id)
        return held.case if held else None

    def key(self, case: Case) -> int:
        return self.held[case.id].key

    def new_chain(self, now: int) -> Chain:
        """A token is the case's key, which says only when it opened, and 64 random bits."""
        self._offset += 1
        return Chain(f"{(now << case_rows.KEY_BITS) + self._offset:016x}{urandom(8).hex()}")

    def add(self, case: Case) -> None:
        key, action = case_rows.key_in(case.chain.token or ""), case.evidence.policy.default_action
        self.held[case.id] = Held(key, case, (), action, [], [])

    def add_reports(
        self, case: Case, sent: Sequence[Submission], entry: Entry, fingerprint: str | None
    ) -> None:
        held, chain, actor = self.held[case.id], case.chain, entry.body["actor"]
        for report, made in zip(sent, entry.body["reports"], strict=True):
            held.reports.append(
                (
                    held.key,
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

        `release` does this for every case. Call it sooner where one request's changes end.
        """
        held = self.held[case.id]
        previous, held.announced = held.announced, case.action
        if self.catalog.webhooks and previous != case.action and case.status != "erased":
            body, chain = orjson.dumps(_event(case, previous)).decode(), case.chain
            for webhook in self.catalog.webhooks:
                held.events.append((held.key, chain.seq, webhook, body, 0, chain.time, None))

    def release(self) -> dict[str, Changes]:
        """Let go of the cases held, and return the rows to write, by case."""
        changed = {}
        for case_id, held in self.held.items():
            if held.case.chain.written:
                self.announce(held.case)
                changed[case_id] = Changes(
                    held.key, held.case, held.seldom, held.reports, held.events
                )
        self.held.clear()
        return changed

    def save(self) -> None:
        write(self.connection, self.release().values())

    def _read(
        self, query: sa.Select[*tuple[Any, ...]], wanted: Iterable[str | int]
    ) -> Sequence[Row]:
        sent = rows.packed([(one,) for one in set(wanted)])
        return self.connection.execute(_LOCKING[query] if self.locking else query, sent).all()


def overtaken(connection: sa.Connection, ids: Collection[str], read: Mapping[str, Row]) -> set[str]:
    """Lock the cases of a draft, and return those that have changed since it read these rows."""
    found = connection.execute(_LOCKING[_PLACES], rows.packed([(id_,) for id_ in ids])).all()
    now = {id_: (key, seq) for id_, key, seq in found}
    then = {id_: (row[0], row[_SEQ]) for id_, row in read.items()}
    return {id_ for id_ in ids if now.get(id_) != then.get(id_)}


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
