"""The two kinds of transaction: on cases, and on the configuration."""

import time
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from typing import TypeVar

import sqlalchemy as sa

from deciban.cases.chain import Chain
from deciban.settings import Settings, SetupError
from deciban.storage import configuration
from deciban.storage.case_changes import CaseChange
from deciban.storage.catalog import Catalog
from deciban.storage.clock import Clock
from deciban.storage.database import PATIENCE, UNAVAILABLE, Unavailable
from deciban.storage.drafts import Draft
from deciban.storage.erasures import IdHasher
from deciban.storage.leased_catalog import LEASE, LeasedCatalog
from deciban.storage.opening import open_database
from deciban.storage.tests_used import Use

T = TypeVar("T")

_WORTH_DRAFTING_FIRST = 48
"""Reports or cases."""
_FIRST_PAUSE, _LONGEST_PAUSE = 0.002, 0.1


class Store:
    """A process's way to the database: its connections, its copy of the catalog, and its clock."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.database = open_database(settings)
        self.catalog = LeasedCatalog(self.database)
        self._clock, self._known_uses = Clock(), set[Use]()
        self._hasher: IdHasher | None = None
        # Read the key now if it is there, so that losing its file stops nothing.
        with suppress(Unavailable):
            self.hash_id("")

    def warm(self) -> None:
        """Before taking requests. If the database is down, they will be told so."""
        with suppress(*UNAVAILABLE):
            self.database.warm()
            self.catalog()

    def now(self) -> int:
        """Microseconds since 1970."""
        return self._clock.now()

    def hash_id(self, case_id: str) -> str:
        """All that is kept of an erased case's id."""
        if self._hasher is None:
            with suppress(SetupError, OSError):
                if secret := self.settings.signing_secret():
                    self._hasher = IdHasher(f"deciban erasures/{secret}".encode())
        if self._hasher is None:
            raise Unavailable("The signing key is missing, so erased ids cannot be recognised.")
        return self._hasher(case_id)

    def change_cases(
        self,
        ids: Collection[str],
        work: Callable[[Draft], T],
        *,
        size: int = 0,
        report_ids: Mapping[str, Iterable[str]] | None = None,
        dry_run: bool = False,
        patient: bool = True,
    ) -> dict[str, T]:
        """Run `work` on each of these distinct cases, and commit what it wrote. It may run twice.

        Work on many cases, or whose `size` is many reports, is first done with no lock. A case that
        another writer holds is tried again after the rest are committed, holding no lock and no
        connection meanwhile. It has no result if the wait runs out, or if we are not `patient`.
        """
        change = CaseChange(
            database=self.database,
            catalog=self.catalog(),
            now=self.now,
            hash_id=self.hash_id,
            known_uses=self._known_uses,
            work=work,
            report_ids=report_ids or {},
            may_reserve=patient,
        )
        large = dry_run or max(size, len(ids)) >= _WORTH_DRAFTING_FIRST
        first = change.draft_first(ids) if large else {}
        done = first if dry_run else change.commit(ids, first)
        deadline, pause = time.monotonic() + PATIENCE, _FIRST_PAUSE
        while patient and len(done) < len(ids) and time.monotonic() < deadline:
            time.sleep(pause)
            left, pause = [one for one in ids if one not in done], min(2 * pause, _LONGEST_PAUSE)
            done |= change.commit(left, change.draft_first(left))
        return {case_id: done[case_id].result for case_id in ids if case_id in done}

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
