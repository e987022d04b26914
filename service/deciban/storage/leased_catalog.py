"""Keeping a process's catalog fresh, with few queries."""

import time
from threading import Lock

import sqlalchemy as sa

from deciban.storage import configuration
from deciban.storage.catalog import Catalog, Versions
from deciban.storage.database import PATIENCE, Database, Unavailable

LEASE = 0.025
"""Seconds for which a process trusts its copy without asking. A change waits this long between
its commit and its reply, so no request sent after that reply, to any node, sees the old copy."""


class LeasedCatalog:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._leased = Catalog(Versions(database)), 0.0
        self._asking = Lock()

    def __call__(self) -> Catalog:
        """Take it before a connection. Inside one, each call costs a query or more."""
        catalog, until = self._leased
        if connection := self._database.held():
            return _as_seen_by(connection, catalog)
        if (wanted := time.monotonic()) < until:
            return catalog
        # One thread asks for all. If the database hangs, the others must not queue for ever.
        if not self._asking.acquire(timeout=PATIENCE):
            raise Unavailable("The database does not answer.")
        try:
            catalog, until = self._leased
            if wanted >= until:
                asked = time.monotonic()
                with self._database.glance() as connection:
                    catalog = catalog.refreshed(connection)
                self._leased = catalog, asked + LEASE
            return catalog
        finally:
            self._asking.release()


def _as_seen_by(connection: sa.Connection, known: Catalog) -> Catalog:
    """A snapshot cannot read a version that came after it, and what it sees is not for others."""
    if known.generation > configuration.generation(connection):
        known = Catalog(known.versions)
    return known.refreshed(connection)
