"""The two kinds of transaction: on cases, and on the configuration."""

import time
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import count
from typing import Generic, TypeVar

import sqlalchemy as sa

from deciban.cases.chain import Chain
from deciban.settings import Settings
from deciban.storage import cases, changes, configuration
from deciban.storage.catalog import LEASE, Catalog, LeasedCatalog
from deciban.storage.changes import Changes
from deciban.storage.drafts import Draft, Round
from deciban.storage.entries import Place
from deciban.storage.opening import open_database

T = TypeVar("T")

_WORTH_DRAFTING_FIRST = 48
"""Reports or cases."""
_ATTEMPTS_WITH_FIRST_DRAFTS = 3


@dataclass(slots=True)
class _Drafted(Generic[T]):
    result: T
    changes: Changes | None
    read_at: Place | None
    """The case's last entry when it was read, if it existed."""


class Store:
    """A process's way to the database: its connections, its copy of the catalog, and its clock."""

    def __init__(self, settings: Settings) -> None:
        self.database = open_database(settings)
        self.catalog = LeasedCatalog(self.database)

    def now(self) -> int:
        """Microseconds since 1970."""
        return time.time_ns() // 1000

    def change_cases(
        self,
        ids: Collection[str],
        work: Callable[[Draft], T],
        *,
        size: int = 0,
        report_ids: Mapping[str, Iterable[str]] | None = None,
        dry_run: bool = False,
    ) -> dict[str, T]:
        """Run `work` on each of these distinct cases, and commit all that it wrote together.

        Work on many cases, or whose `size` is many reports, is first done with no lock, while other
        writers use the database. Only the cases that one of them changed meanwhile are done again,
        under it. So `work` changes nothing but its draft.
        """
        catalog = self.catalog()

        def draft(
            connection: sa.Connection, some: Collection[str], lock: bool
        ) -> dict[str, _Drafted[T]]:
            rows = cases.by_id(connection, some, lock)
            together, made = Round(connection, catalog, self.now(), rows, report_ids or {}), {}
            for case_id in some:  # one at a time, so that each stays in the processor's cache
                one, row = Draft(together, case_id), rows.get(case_id)
                read_at = Place(row.key, row.seq) if row else None
                made[case_id] = _Drafted(work(one), one.changes(), read_at)
            return made

        first: dict[str, _Drafted[T]] = {}
        if dry_run or max(size, len(ids)) >= _WORTH_DRAFTING_FIRST:
            with self.database.snapshot() as connection:
                first = draft(connection, ids, lock=False)
        attempts = count(1)

        def commit(connection: sa.Connection) -> dict[str, _Drafted[T]]:
            kept = {}
            # A race that goes on may be over new keys that another process drew too.
            if first and next(attempts) <= _ATTEMPTS_WITH_FIRST_DRAFTS:
                now_at = cases.lock(connection, ids)
                kept = {id_: one for id_, one in first.items() if one.read_at == now_at.get(id_)}
            if again := [case_id for case_id in ids if case_id not in kept]:
                kept |= draft(connection, again, lock=True)
            changes.write(connection, [one.changes for one in kept.values() if one.changes])
            return kept

        done = first if dry_run else self.database.write(commit)
        return {case_id: done[case_id].result for case_id in ids}

    def change_configuration(self, work: Callable[[sa.Connection, Catalog, Chain], T]) -> T:
        """Run `work` alone among such changes. On return, every node sees what it wrote."""
        known = self.catalog()

        def transact(connection: sa.Connection) -> tuple[T, bool]:
            chain = configuration.locked_chain(self.database, connection)
            result = work(connection, known.refreshed(connection), chain)
            configuration.save_chain(connection, chain)
            return result, chain.seq != known.generation

        result, changed = self.database.write(transact)
        if changed:
            time.sleep(LEASE)
        return result
