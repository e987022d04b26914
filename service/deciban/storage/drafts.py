"""Cases being changed: read, changed in memory, then turned into rows to write."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from os import urandom
from random import getrandbits

import sqlalchemy as sa

from deciban.cases.case import Case
from deciban.cases.case_entries import AnyCaseEntry, CaseEntry, Reported
from deciban.cases.chain import Chain
from deciban.cases.events import event_body
from deciban.cases.reports import Submission, kept
from deciban.schemas.cases import ReportFilter
from deciban.storage import case_rows, entries, reports, snapshots
from deciban.storage.case_rows import CaseRow
from deciban.storage.catalog import Catalog
from deciban.storage.changes import Changes, EndedReport
from deciban.storage.entries import Place
from deciban.storage.reports import ByCase, ReportId, StoredReport
from deciban.storage.snapshots import Snapshot
from deciban.storage.webhooks import Event
from deciban.weighing.observations import Observation

_MOST_READ_UNDER_LOCK = 1_000


class TooLongForLock(Exception):
    """The work would read many of a case's reports, so it must be drafted with no lock."""


@dataclass(kw_only=True)
class Round:
    """The cases read together, at one time. What one asks of the database is read for all."""

    connection: sa.Connection
    catalog: Catalog
    now: int
    locked: bool
    rows: Mapping[str, CaseRow]
    erased: Collection[str]
    report_ids: Mapping[str, Iterable[str]]
    """By case, the ids of reports that the work will ask about."""

    def __post_init__(self) -> None:
        self._offsets = count(getrandbits(case_rows.KEY_BITS))
        self._matched: tuple[ReportFilter, ByCase] | None = None

    @cached_property
    def live(self) -> ByCase:
        return reports.live_of_cases(self.connection, [row.key for row in self.rows.values()])

    @cached_property
    def named(self) -> dict[ReportId, StoredReport]:
        ids = [
            ReportId(row.key, report_id)
            for row in self.rows.values()
            for report_id in self.report_ids.get(row.id, ())
        ]
        return {ReportId(r.case_key, r.id): r for r in reports.by_id(self.connection, ids)}

    @cached_property
    def entries_of_named(self) -> dict[Place, AnyCaseEntry]:
        return entries.at(self.connection, {Place(r.case_key, r.seq) for r in self.named.values()})

    def matching(self, wanted: ReportFilter) -> ByCase:
        if self._matched is None or self._matched[0] != wanted:
            keys = [row.key for row in self.rows.values()]
            self._matched = wanted, reports.matching(self.connection, keys, wanted)
        return self._matched[1]

    def new_chain(self) -> Chain:
        """A token is the case's key, which says only when it opened, and 64 random bits."""
        key = (self.now << case_rows.KEY_BITS) + next(self._offsets)
        return Chain(f"{key:016x}{urandom(8).hex()}")


@dataclass(slots=True)
class Draft:
    """One case id's part in a transaction. `case` is None until a case has that id."""

    round: Round
    id: str
    case: Case | None = None
    key: int = 0
    _row: CaseRow | None = None
    _announced: str = ""
    """The action that webhooks last heard of."""
    _added: dict[str, StoredReport] = field(default_factory=dict)
    _events: list[Event] = field(default_factory=list)
    _snapshots: list[Snapshot] = field(default_factory=list)
    _first_ended: dict[str, int | None] = field(default_factory=dict)
    """For the reports read that had ended already, the seq at which they did."""

    def __post_init__(self) -> None:
        """Whatever is due expires first, so that no change ever meets evidence that has lapsed."""
        if row := self.round.rows.get(self.id):
            case = self.case = case_rows.case_in(row, self.round.catalog.versions)
            self._row, self.key, self._announced = row, row.key, case.action
            if row.expires_at is not None:
                self.expire()

    def expire(self) -> None:
        assert self.case
        if due := self.case.due(self.round.now):
            states = any(self.case.evidence.tests[one.test].latest_wins for one in due)
            self.case.expire(self.live_of(due, whole_tests=states), self.round.now)

    def adopt(self, opened: Case) -> None:
        self.case, self.key = opened, case_rows.key_in(opened.chain.token or "")
        self._announced = opened.evidence.policy.default_action

    def report(self, report_id: str) -> StoredReport | None:
        """One that was added here, or that the round was told to look for."""
        return self._added.get(report_id) or self.round.named.get(ReportId(self.key, report_id))

    def live(self) -> list[StoredReport]:
        """The reports that are neither retracted nor expired."""
        self._check_length()
        return self._still_live(self.round.live.get(self.key, []))

    def live_of(
        self, some: Collection[Observation], whole_tests: bool = False
    ) -> list[StoredReport]:
        """The same, but only for the tests and origins of these observations."""
        self._check_length()
        tests, origins = {one.test for one in some}, {one.origin for one in some}
        connection, wanted = self.round.connection, None if whole_tests else origins
        return self._still_live(reports.live_of_tests(connection, self.key, tests, wanted))

    def matching(self, wanted: ReportFilter) -> list[StoredReport]:
        """The stored reports that fit and are not retracted, even if they have expired."""
        self._check_length()
        found = self.round.matching(wanted).get(self.key, [])
        self._first_ended |= {one.id: one.ended_seq for one in found if one.ended}
        return found

    def entry(self, seq: int) -> AnyCaseEntry:
        assert self.case
        written, place = self.case.chain.written, Place(self.key, seq)
        if written and seq >= written[0].seq:
            entry = written[seq - written[0].seq]
            assert isinstance(entry, CaseEntry)
            return entry
        known = self.round.entries_of_named
        return known.get(place) or entries.at(self.round.connection, [place])[place]

    def add_reports(
        self, sent: Sequence[Submission], entry: Reported, fingerprint: str | None
    ) -> None:
        assert self.case
        for one, recorded in zip(sent, entry.facts["reports"], strict=True):
            status = recorded["status"]
            ended = status if status == "expired" or status == "retracted" else None
            self._added[one.id] = kept(
                one,
                recorded,
                StoredReport,
                case_key=self.key,
                seq=entry.seq,
                recorded_at=self.round.now,
                actor=entry.header["actor"],
                fingerprint=fingerprint,
                ended=ended,
                ended_seq=entry.seq if ended else None,
            )
        if entry.seq >= snapshots.EVERY:
            self._snapshot_if_due()

    def announce(self) -> None:
        """Queue an event if the action differs from the last one announced.

        `changes` does this too. Call it sooner where one request's changes end.
        """
        case, webhooks = self.case, self.round.catalog.webhooks
        if case and webhooks and self._announced != case.action and case.status != "erased":
            body = event_body(case.id, self.entry(case.chain.seq), self._announced)
            self._announced = case.action
            self._events += [
                Event(self.key, case.chain.seq, webhook, body, due_at=self.round.now)
                for webhook in webhooks
            ]

    def changes(self) -> Changes | None:
        if not (self.case and self.case.chain.written):
            return None
        self.announce()
        self._snapshot_if_due()
        ended = []
        for report_id, (how, seq) in self.case.ended.items():
            if added := self._added.get(report_id):
                added.ended, added.ended_seq = how, seq
            else:
                first = self._first_ended.get(report_id, seq)
                ended.append(EndedReport(self.key, report_id, how, first))
        return Changes(
            before=self._row,
            row=case_rows.row_of(self.case),
            entries=entries.rows_of(self.key, self.case.chain),
            reports=list(self._added.values()),
            ended=ended,
            events=self._events,
            snapshots=self._snapshots,
        )

    def _snapshot_if_due(self) -> None:
        assert self.case
        last = self._snapshots[-1].seq if self._snapshots else self._row.seq if self._row else 0
        if self.case.chain.seq // snapshots.EVERY > last // snapshots.EVERY:
            self._snapshots.append(Snapshot.of(self.case))

    def _still_live(self, stored: list[StoredReport]) -> list[StoredReport]:
        assert self.case
        found = [*stored, *(one for one in self._added.values() if not one.ended)]
        return [one for one in found if one.id not in self.case.ended]

    def _check_length(self) -> None:
        if self.round.locked and self._row and self._row.reports > _MOST_READ_UNDER_LOCK:
            raise TooLongForLock
