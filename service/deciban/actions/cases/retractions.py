"""Withdrawing reports, one at a time or in bulk."""

from collections.abc import Collection, Iterator, Sequence

from deciban.actions.access.permissions import Permission
from deciban.actions.cases import submissions as resolving
from deciban.actions.cases.batches import Reply
from deciban.actions.cases.bulk import Progress, sweep
from deciban.actions.cases.history import status_of
from deciban.actions.cases.replies import change_view
from deciban.actions.cases.transactions import change_case, entry_of, live_reports
from deciban.actions.service import Service
from deciban.cases.case import Case
from deciban.cases.entries import Entry, Stamp
from deciban.schemas.problems import Document, Problem
from deciban.storage import reports
from deciban.storage.catalog import Key
from deciban.storage.ledger import Ledger
from deciban.storage.reports import StoredReport


def retract(service: Service, key: Key, case_id: str, report_id: str, document: Document) -> Reply:
    """Retracting what is already withdrawn changes nothing."""

    def work(ledger: Ledger, case: Case, now: int) -> Reply:
        connection, case_key = ledger.connection, ledger.key(case)
        found = reports.by_id(connection, [(case_key, report_id)])
        if not found:
            raise Problem(404, f"The case '{case_id}' has no report '{report_id}'.")
        (target,) = found
        rows = reports.live_of_tests(connection, [(case_key, target.test)]).get(case_key, [])
        timed = case.evidence.tests[target.test].latest_wins  # each time is another reading

        def alike(among: Sequence[StoredReport]) -> list[StoredReport]:
            return [
                row
                for row in among
                if (row.result, row.origin) == (target.result, target.origin)
                and not (timed and row.observed_at != target.observed_at)
            ]

        if document["with_copies"]:
            wanted = {"test": target.test, "origin": target.origin}
            going = alike(reports.matching(connection, [case_key], wanted).get(case_key, []))
            copies = []
        else:
            going = [] if target.ended == "retracted" else [target]
            copies = [row for row in alike(rows) if row.id != report_id]
        if any(row.actor != key.name for row in [target, *going]):
            Permission.RETRACT_ANY.require(key)
        if going:
            entry = _withdraw(case, going, rows, document["reason"], Stamp(key.name, now))
        else:
            entry = entry_of(ledger, case, case.chain.seq)
        standing = sum(status_of(case, row) == "standing" for row in live_reports(case, copies))
        test = case.evidence.tests[target.test].name
        assumed = entry.body["assessment"]["assumed"].get(test)
        return 201 if going else 200, {
            "retracted": [row.id for row in going],
            "copies_standing": standing,
            "assumed": assumed,
            "message": _message(len(going), standing, test, assumed),
            **change_view(case_id, entry),
        }

    return change_case(service, case_id, work)


def retract_in_bulk(service: Service, key: Key, document: Document) -> Iterator[Progress]:
    for kind in document.keys() & {"test", "policy"}:
        resolving.known(service.catalog(), kind, document[kind], [kind])

    def narrow(keys: Sequence[int]) -> Collection[int]:
        with service.database.read() as connection:
            return reports.matching(connection, keys, document)

    def work(ledger: Ledger, now: int, progress: Progress) -> None:
        keys = [held.key for held in ledger.held.values()]
        named = reports.matching(ledger.connection, keys, document)
        rows = reports.live_of_cases(ledger.connection, named)
        for held in ledger.held.values():
            if going := named.get(held.key):
                with progress.changing(held.case):
                    stamp = Stamp(key.name, now)
                    _withdraw(held.case, going, rows.get(held.key, []), document["reason"], stamp)
                progress.reports += len(going)

    return sweep(service, document, work, narrow)


def _withdraw(
    case: Case,
    going: Sequence[StoredReport],
    rows: Sequence[StoredReport],
    reason: str,
    stamp: Stamp,
) -> Entry:
    live = [row.report() for row in live_reports(case, rows)]
    entry = case.retract([row.report() for row in going], live, reason, stamp)
    if case.is_overdue(stamp.time):  # it brought back a superseded report that has lapsed
        gone = set(entry.body["retracted"])
        entry = case.expire([report for report in live if report.number not in gone], stamp.time)
    return entry


def _message(retracted: int, copies: int, test: str, assumed: str | None) -> str:
    sentences = ["Retracted." if retracted else "It was already retracted."]
    if copies:
        sentences.append(
            f"The observation still counts, through {copies:,} of its reports. "
            "Send `with_copies` to withdraw them all."
        )
    if assumed:
        sentences.append(f"No report of '{test}' stands, so '{assumed}' is now assumed.")
    return " ".join(sentences)
