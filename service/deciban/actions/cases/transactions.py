"""The two kinds of transaction: on cases, and on the configuration."""

import time
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import count
from typing import TypeVar

import sqlalchemy as sa

from deciban.actions.service import Service
from deciban.cases.case import Case
from deciban.cases.entries import Chain, Entry
from deciban.schemas.problems import Problem
from deciban.storage import cases, changes, configuration, reports
from deciban.storage.catalog import LEASE, Catalog
from deciban.storage.changes import Changes
from deciban.storage.ledger import Ledger, Row, overtaken
from deciban.storage.reports import StoredReport

T = TypeVar("T")
Work = Callable[[Ledger, str, int], None]
"""On the case with this id, at this time."""

_WORTH_A_DRAFT = 48
_ATTEMPTS_A_DRAFT = 3


def change_cases(
    service: Service,
    work: Callable[[Ledger, int], T],
    *,
    ids: Collection[str] = (),
    keys: Collection[int] = (),
    dry_run: bool = False,
) -> T:
    """Lock the cases, expire what is due, run `work` with the time, and commit what it wrote.

    `work` may be run again after a race, so it changes nothing but the ledger.
    """
    catalog = service.catalog()

    def transact(connection: sa.Connection) -> T:
        ledger = Ledger(connection, catalog, locking=not dry_run)
        if keys:
            ledger.hold_keys(keys)
        else:
            ledger.hold(ids)
        result = work(ledger, _expire(ledger, service.now()))
        if not dry_run:
            ledger.save()
        return result

    if not dry_run:
        return service.database.write(transact)
    with service.database.snapshot() as connection:
        return transact(connection)


def change_each(
    service: Service,
    plan: Callable[[sa.Connection, Mapping[str, int]], Work],
    ids: Collection[str],
    size: int,
) -> None:
    """Like `change_cases`, for work that treats each case apart.

    `plan` reads what it needs about the cases that exist, given their keys, and returns the work
    on one case. Work whose `size` is many reports is first done with no lock, while other writers
    use the database. Only the cases that one of them changed meanwhile are done again, under it.
    """
    catalog = service.catalog()

    def worked(ledger: Ledger, some: Collection[str]) -> tuple[dict[str, Row], dict[str, Changes]]:
        read, now = ledger.read(some), service.now()
        work = plan(ledger.connection, {case_id: row[0] for case_id, row in read.items()})
        changed: dict[str, Changes] = {}
        for case_id in some:  # one at a time, so that each stays in the processor's cache
            if case_id in read:
                ledger.take(read[case_id])
            work(ledger, case_id, _expire(ledger, now))
            changed |= ledger.release()
        return read, changed

    read: dict[str, Row] = {}
    drafted: dict[str, Changes] = {}
    stale = set(ids)  # kept across attempts: a case once redone is redone every time
    if size >= _WORTH_A_DRAFT:
        with service.database.snapshot() as connection:
            (read, drafted), stale = worked(Ledger(connection, catalog, locking=False), ids), set()
    attempts = count(1)

    def transact(connection: sa.Connection) -> None:
        if next(attempts) > _ATTEMPTS_A_DRAFT:  # another process may have drawn the same new keys
            stale.update(ids)
        if len(stale) < len(ids):
            stale.update(overtaken(connection, ids, read))
        again = [case_id for case_id in ids if case_id in stale]
        _, redone = worked(Ledger(connection, catalog), again) if again else (read, {})
        kept = [one for case_id, one in drafted.items() if case_id not in stale]
        changes.write(connection, [*kept, *redone.values()])

    service.database.write(transact)


def change_case(service: Service, case_id: str, work: Callable[[Ledger, Case, int], T]) -> T:
    def on_the_case(ledger: Ledger, now: int) -> T:
        if case := ledger.get(case_id):
            return work(ledger, case, now)
        raise no_such_case(case_id)

    return change_cases(service, on_the_case, ids=[case_id])


def no_such_case(case_id: str) -> Problem:
    return Problem(404, f"There is no case '{case_id}'. Ids match exactly, letter case included.")


def live_reports(case: Case, rows: Sequence[StoredReport]) -> Sequence[StoredReport]:
    """Rows just read, less any that this transaction has expired but not yet saved."""
    gone = {number for entry in case.chain.written for number in entry.body.get("expired", ())}
    return [row for row in rows if row.number not in gone] if gone else rows


def entry_of(ledger: Ledger, case: Case, seq: int) -> Entry:
    for entry in case.chain.written:
        if entry.body["seq"] == seq:
            return entry
    place = ledger.key(case), seq
    return cases.entries_at(ledger.connection, [place])[place]


def _expire(ledger: Ledger, now: int) -> int:
    due = [held for held in ledger.held.values() if held.case.is_overdue(now)]
    if due:
        expiring = [
            (held.key, key)
            for held in due
            for key, test in held.case.evidence.tests.items()
            if test.expires_after is not None
        ]
        live = reports.live_of_tests(ledger.connection, expiring)
        for held in due:
            held.case.expire([row.report() for row in live[held.key]], now)
    return now


def change_configuration(service: Service, work: Callable[[sa.Connection, Catalog, Chain], T]) -> T:
    """Run `work` alone among such changes. On return, every node sees what it wrote."""
    known = service.catalog()

    def transact(connection: sa.Connection) -> tuple[T, bool]:
        chain = configuration.locked_chain(service.database, connection)
        result = work(connection, known.refreshed(connection), chain)
        configuration.save_chain(connection, chain)
        return result, chain.seq != known.generation

    result, changed = service.database.write(transact)
    if changed:
        time.sleep(LEASE)
    return result
