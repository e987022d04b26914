"""Cases being changed: read, changed in memory, then turned into rows to write."""

from collections.abc import Iterable, Mapping, Sequence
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
from deciban.cases.submissions import Submission
from deciban.schemas.cases import ReportFilter
from deciban.storage import case_rows, entries, reports
from deciban.storage.case_rows import CaseRow
from deciban.storage.catalog import Catalog
from deciban.storage.changes import Changes, EndedReport
from deciban.storage.entries import Place
from deciban.storage.reports import ByCase, ReportId, StoredReport
from deciban.storage.webhooks import Event


@dataclass
class Round:
    """The cases read together, at one time. What one asks of the database is read for all."""

    connection: sa.Connection
    catalog: Catalog
    now: int
    rows: Mapping[str, CaseRow]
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

    def __post_init__(self) -> None:
        """Whatever is due expires first, so that no change ever meets evidence that has lapsed."""
        if row := self.round.rows.get(self.id):
            case = self.case = case_rows.case_in(row, self.round.catalog.versions)
            self._row, self.key, self._announced = row, row.key, case.action
            if row.expires_at is not None and case.is_overdue(self.round.now):
                tests = [key for key, test in case.evidence.tests.items() if test.expires_after]
                case.expire([one.report() for one in self.live(tests)], self.round.now)

    def adopt(self, opened: Case) -> None:
        self.case, self.key = opened, case_rows.key_in(opened.chain.token or "")
        self._announced = opened.evidence.policy.default_action

    def report(self, report_id: str) -> StoredReport | None:
        """One that was added here, or that the round was told to look for."""
        return self._added.get(report_id) or self.round.named.get(ReportId(self.key, report_id))

    def live(self, tests: Iterable[str] | None = None) -> list[StoredReport]:
        """The stored reports that are neither retracted nor expired, of these tests or of all."""
        assert self.case
        if tests is None:
            found = self.round.live.get(self.key, [])
        else:
            found = reports.live_of_tests(self.round.connection, self.key, tests)
        return [one for one in found if one.id not in self.case.ended]

    def matching(self, wanted: ReportFilter) -> list[StoredReport]:
        """The stored reports that fit and are not retracted, even if they have expired."""
        return self.round.matching(wanted).get(self.key, [])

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
            self._added[one.id] = StoredReport(
                case_key=self.key,
                id=one.id,
                number=recorded["number"],
                seq=entry.seq,
                test=one.test.key,
                result=one.result,
                origin=one.origin,
                source=one.source,
                origin_number=recorded["origin"],
                source_number=recorded["source"],
                observed_at=one.observed_at,
                recorded_at=self.case.chain.time,
                actor=entry.header["actor"],
                fingerprint=fingerprint,
                ended="expired" if recorded["status"] == "expired" else None,
            )

    def announce(self) -> None:
        """Queue an event if the action differs from the last one announced.

        `changes` does this too. Call it sooner where one request's changes end.
        """
        case, webhooks = self.case, self.round.catalog.webhooks
        if case and webhooks and self._announced != case.action and case.status != "erased":
            body = event_body(case.id, self.entry(case.chain.seq), self._announced)
            self._announced = case.action
            self._events += [
                Event(self.key, case.chain.seq, webhook, body, due_at=case.chain.time)
                for webhook in webhooks
            ]

    def changes(self) -> Changes | None:
        if not (self.case and self.case.chain.written):
            return None
        self.announce()
        return Changes(
            before=self._row,
            row=case_rows.row_of(self.case),
            entries=entries.rows_of(self.key, self.case.chain),
            reports=list(self._added.values()),
            ended=[EndedReport(self.key, *one) for one in self.case.ended.items()],
            events=self._events,
        )
