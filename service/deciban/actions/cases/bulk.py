"""Sweeping over many cases in short transactions, so that other writers get their turn."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from deciban.actions.cases.transactions import change_cases
from deciban.actions.service import Service
from deciban.cases.case import Case
from deciban.schemas.problems import Document
from deciban.storage import cases
from deciban.storage.ledger import Ledger

_CHUNK = 250


@dataclass
class Progress:
    """What one committed chunk did."""

    cases: int = 0
    reports: int = 0
    changes: list[Document] = field(default_factory=list)
    skipped: list[Document] = field(default_factory=list)

    @contextmanager
    def changing(self, case: Case) -> Iterator[None]:
        before = {"action": case.action, "probability": case.probability}
        yield
        self.cases += 1
        if case.action != before["action"]:
            after = {"action": case.action, "probability": case.probability}
            change = {"case": case.id, "status": case.status, "before": before, "after": after}
            self.changes.append(change)


def sweep(
    service: Service,
    document: Document,
    work: Callable[[Ledger, int, Progress], None],
    narrow: Callable[[Sequence[int]], Collection[int]] = list,
) -> Iterator[Progress]:
    """Visit the cases that the document's filters select and `narrow` keeps, newest first.

    Work already done is not done twice, so an interrupted sweep is finished by asking again.
    """

    def chunk(ledger: Ledger, now: int) -> Progress:
        progress = Progress()
        work(ledger, now, progress)
        for found in progress.changes, progress.skipped:
            found.sort(key=lambda one: -ledger.held[one["case"]].key)
        return progress

    before = None
    while True:
        with service.database.read() as connection:
            window = cases.keys_in_order(connection, document, before, _CHUNK)
        if not window:
            return
        if keys := narrow(window):
            yield change_cases(service, chunk, keys=keys, dry_run=document["dry_run"])
        else:
            yield Progress()
        before = window[-1]
