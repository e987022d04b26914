"""What every use case needs: the database, the catalog and the clock."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from deciban.settings import Settings
from deciban.storage.shared_commits import SharedCommits
from deciban.storage.transactions import Store

T = TypeVar("T")


@dataclass(slots=True)
class Written(Generic[T]):
    """The reply to a write that may be a retry, in which case nothing is `new`."""

    reply: T
    new: bool

    @property
    def status(self) -> int:
        return 201 if self.new else 200


class Service(Store):
    """One a process, made after the fork."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.commits = SharedCommits()
