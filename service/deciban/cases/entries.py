"""The entry format, and the hash chain that entries form. docs/auditing.md specifies both."""

from dataclasses import dataclass, field
from hashlib import sha256
from os import urandom
from typing import Any, NamedTuple

import orjson

from deciban.cases.times import format_time

Document = dict[str, Any]

FORMAT = 1
HEADER = ("format", "case", "seq", "previous", "kind", "recorded_at", "actor", "commitment")
SYSTEM = "deciban"
"""The actor of what the service does by itself. No key may have this name."""


class Stamp(NamedTuple):
    actor: str
    time: int


@dataclass(slots=True)
class Entry:
    """`text` and `private_text` are what was hashed; `body` and `private` are the same, parsed."""

    body: Document
    private: Document | None
    text: str
    private_text: str | None
    hash: str

    @classmethod
    def parse(cls, text: str, private_text: str | None) -> "Entry":
        private = None if private_text is None else orjson.loads(private_text)
        return cls(orjson.loads(text), private, text, private_text, digest(text.encode()))


def digest(data: bytes) -> str:
    return sha256(data).hexdigest()


@dataclass(slots=True)
class Chain:
    """The entries of one case, or, with no token, those of the configuration."""

    token: str | None
    seq: int = 0
    head: str | None = None
    time: int = 0
    written: list[Entry] = field(default_factory=list)

    def append(self, kind: str, stamp: Stamp, facts: Document, private: Document) -> Entry:
        """`private` holds whatever may identify a person. The entry has only its salted hash."""
        self.seq += 1
        self.time = max(self.time, stamp.time)  # nodes' clocks differ; `as_of` needs an order
        private["salt"] = urandom(16).hex()
        hidden = orjson.dumps(private)
        body = {
            "format": FORMAT,
            "case": self.token,
            "seq": self.seq,
            "previous": self.head,
            "kind": kind,
            "recorded_at": format_time(self.time),
            "actor": stamp.actor,
            **facts,
            "commitment": digest(hidden),
        }
        data = orjson.dumps(body)
        self.head = digest(data)
        entry = Entry(body, private, data.decode(), hidden.decode(), self.head)
        self.written.append(entry)
        return entry


class Rehearsal(Chain):
    """Hands back what would be written, without salting or hashing it."""

    def append(self, kind: str, stamp: Stamp, facts: Document, private: Document) -> Entry:
        self.seq += 1
        self.time = stamp.time
        return Entry(facts, private, "", None, "")
