"""What every entry has. docs/auditing.md specifies the format."""

from functools import cached_property
from hashlib import sha256
from typing import ClassVar, Generic, NotRequired, TypedDict, TypeVar

from deciban.cases.times import Timestamp

FORMAT = 2
SYSTEM = "deciban"
"""The actor of what the service does by itself. No key may have this name."""


class Header(TypedDict):
    format: int
    case: str | None
    seq: int
    previous: str | None
    kind: str
    recorded_at: Timestamp
    clock: NotRequired[Timestamp]
    """What the clock said, where that was before the last entry and so before `recorded_at`."""
    actor: str
    commitment: str


class Private(TypedDict):
    """Whatever may identify a person. The entry itself has only its salted hash."""

    salt: NotRequired[str]


Facts = TypeVar("Facts")
Hidden = TypeVar("Hidden", bound=Private)


class Entry(Generic[Facts, Hidden]):
    """Each kind is a subclass that names the types of its facts and of its private data.

    Its chain sets the rest on appending it. `text` and `private_text` are what was hashed.
    """

    kind: ClassVar[str]
    header: Header
    text: str
    private_text: str | None

    def __init__(self, facts: Facts, private: Hidden | None) -> None:
        """`private` is None once it is erased."""
        self.facts = facts
        self.private = private

    @property
    def seq(self) -> int:
        return self.header["seq"]

    @cached_property
    def hash(self) -> str:
        return digest(self.text.encode())

    @property
    def unerased(self) -> Hidden:
        """The private data of an entry that is known to have it still."""
        assert self.private is not None
        return self.private


def digest(data: bytes) -> str:
    return sha256(data).hexdigest()
