"""Sweeping over many cases in short transactions, so that other writers get their turn."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypedDict, cast

from deciban.actions.cases.changing import change_all
from deciban.actions.cases.replies import Advice
from deciban.actions.service import Service
from deciban.cases.case import Case
from deciban.cases.case_entries import Status
from deciban.schemas.queries import CaseFilter
from deciban.storage import case_lists, cases
from deciban.storage.drafts import Draft

_CHUNK = 250


class ChangedDecision(TypedDict):
    case: str
    status: Status
    before: Advice
    after: Advice


class Skip(TypedDict):
    case: str
    reason: str


@dataclass
class Progress:
    """What one committed chunk did."""

    cases: int = 0
    reports: int = 0
    changes: list[ChangedDecision] = field(default_factory=list)
    skipped: list[Skip] = field(default_factory=list)

    def add(self, other: "Progress") -> None:
        self.cases += other.cases
        self.reports += other.reports
        self.changes += other.changes
        self.skipped += other.skipped


def advice_of(case: Case) -> Advice:
    return {"action": case.action, "probability": case.probability}


def changed(case: Case, before: Advice, reports: int) -> Progress:
    """That of one case that was changed."""
    progress, status = Progress(1, reports), cast(Status, case.status)
    if case.action != before["action"]:
        after = advice_of(case)
        progress.changes.append(
            {"case": case.id, "status": status, "before": before, "after": after}
        )
    return progress


def sweep(
    service: Service,
    wanted: CaseFilter,
    work: Callable[[Draft, Case], Progress],
    dry_run: bool,
    narrow: Callable[[Sequence[int]], Sequence[int]] = list,
) -> Iterator[Progress]:
    """Visit the cases that the filter selects and `narrow` keeps, newest first.

    Work already done is not done twice, so an interrupted sweep is finished by asking again.
    """

    def unless_erased(draft: Draft) -> Progress:
        return work(draft, draft.case) if draft.case else Progress()

    before = None
    while True:
        with service.database.read() as connection:
            window = case_lists.keys_in_order(connection, wanted, before, _CHUNK)
        if not window:
            return
        keys, progress, before = narrow(window), Progress(), window[-1]
        with service.database.read() as connection:
            named = cases.ids_of(connection, keys)
        if ids := [case_id for key in keys if (case_id := named[key])]:
            for one in change_all(service, ids, unless_erased, dry_run).values():
                progress.add(one)
        yield progress
