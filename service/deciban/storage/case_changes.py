"""One piece of work on some cases, done so that no other case waits for it."""

import time
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import Generic, TypeVar

import sqlalchemy as sa

from deciban.storage import cases, changes, tests_used
from deciban.storage.catalog import Catalog
from deciban.storage.changes import Changes
from deciban.storage.database import Database
from deciban.storage.drafts import Draft, Round, TooLongForLock
from deciban.storage.entries import Place
from deciban.storage.tests_used import Use

T = TypeVar("T")

_SECONDS_OF_REDOING = 0.02
"""How much drafting one transaction may do again under its lock."""
_ATTEMPTS_WITH_FIRST_DRAFTS = 3


@dataclass(slots=True)
class Drafted(Generic[T]):
    result: T
    changes: Changes | None
    read_at: Place | None
    """The case's last entry when it was read, if it existed."""
    seconds: float


@dataclass(kw_only=True)
class CaseChange(Generic[T]):
    database: Database
    catalog: Catalog
    now: Callable[[], int]
    hash_id: Callable[[str], str]
    known_uses: set[Use]
    work: Callable[[Draft], T]
    report_ids: Mapping[str, Iterable[str]]
    may_reserve: bool
    _reserved: dict[str, int] = field(default_factory=dict)

    def draft_first(self, ids: Collection[str]) -> dict[str, Drafted[T]]:
        """With no lock, while other writers use the database."""
        with self.database.snapshot() as connection:
            return self._draft(connection, ids, locked=False)

    def commit(self, ids: Collection[str], first: dict[str, Drafted[T]]) -> dict[str, Drafted[T]]:
        """Write the first drafts that still hold, and draft the other cases under the lock.

        It leaves out a case that another writer holds, or that would take long.
        """
        attempts, uses = count(1), set[Use]()

        def transact(connection: sa.Connection) -> dict[str, Drafted[T]]:
            done, again = dict[str, Drafted[T]](), ids
            # A race that goes on may be over new keys that another process drew too.
            if first and next(attempts) <= _ATTEMPTS_WITH_FIRST_DRAFTS:
                done, again = self._sort_out(connection, first)
            if again:
                done |= self._draft(connection, again, locked=True)
            changed = [one.changes for one in done.values() if one.changes]
            changes.write(connection, changed, self.hash_id)
            reported = {(one.row.policy, report.test) for one in changed for report in one.reports}
            uses.clear()
            uses.update(Use(*use) for use in reported - self.known_uses)
            tests_used.add(connection, uses)
            return done

        done = self.database.write(transact)
        self.known_uses.update(uses)
        return done

    def _draft(
        self, connection: sa.Connection, ids: Collection[str], locked: bool
    ) -> dict[str, Drafted[T]]:
        rows, now = cases.by_id(connection, ids, locked), self.now()
        # A first draft takes an absent id to be free, since its commit must ask in any case.
        asked = [one for one in ids if one not in rows] if locked else []
        absent = cases.why_absent(connection, asked, self.hash_id)
        together = Round(
            connection=connection,
            catalog=self.catalog,
            now=now,
            locked=locked,
            rows=rows,
            erased=absent.erased,
            report_ids=self.report_ids,
        )
        made = {}
        for case_id in ids:  # one at a time, so that each stays in the processor's cache
            row, began = rows.get(case_id), time.perf_counter()
            if case_id in absent.held or (
                locked and row and self._is_anothers(row.id, row.reserved_until)
            ):
                continue
            try:
                draft = Draft(together, case_id)
                result = self.work(draft)
            except TooLongForLock:
                continue
            made[case_id] = Drafted(
                result,
                draft.changes(),
                read_at=Place(row.key, row.seq) if row else None,
                seconds=time.perf_counter() - began,
            )
        return made

    def _sort_out(
        self, connection: sa.Connection, first: dict[str, Drafted[T]]
    ) -> tuple[dict[str, Drafted[T]], list[str]]:
        """Lock the cases. Returns the drafts that still hold, and the cases to draft again now."""
        locked = cases.lock(connection, first)
        absent = cases.why_absent(connection, first.keys() - locked.keys(), self.hash_id)
        holding, again, spare = {}, [], _SECONDS_OF_REDOING
        for case_id, one in first.items():
            row = locked.get(case_id)
            if case_id in absent.held or (row and self._is_anothers(case_id, row.reserved_until)):
                continue
            now_at = (row.key, row.seq) if row else None
            if one.read_at == now_at and case_id not in absent.erased:
                holding[case_id] = one
                if row and row.reserved_until and not one.changes:
                    cases.reserve(connection, row.key, None)
            elif one.seconds <= spare or not row:
                again.append(case_id)
                spare -= one.seconds
            elif self.may_reserve and one.seconds > _SECONDS_OF_REDOING:
                # It would be overtaken for ever. Only this case's writers wait for the next draft.
                until = self._reserved[case_id] = self.now() + round((1 + 3 * one.seconds) * 1e6)
                cases.reserve(connection, row.key, until)
        return holding, again

    def _is_anothers(self, case_id: str, until: int | None) -> bool:
        return until is not None and until != self._reserved.get(case_id) and until > self.now()
