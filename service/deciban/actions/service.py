"""What every use case needs: the database, the catalog and the clock."""

import time

from deciban.settings import Settings
from deciban.storage.catalog import LeasedCatalog
from deciban.storage.opening import open_database
from deciban.storage.shared_commits import SharedCommits


class Service:
    """One a process, made after the fork."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.database = open_database(settings)
        self.catalog = LeasedCatalog(self.database)
        self.commits = SharedCommits()

    def now(self) -> int:
        """Microseconds since 1970."""
        return time.time_ns() // 1000
