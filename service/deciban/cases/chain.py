"""The hash chains that entries form: writing them, and reading them back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from os import urandom
from typing import Any, NamedTuple, TypeVar, cast, get_args

import orjson

from deciban.cases.case_entries import AnyCaseEntry, CaseEntry
from deciban.cases.configuration_entries import ConfigurationEntry
from deciban.cases.entries import FORMAT, Entry, Header, digest
from deciban.cases.times import format_time

AnyEntry = AnyCaseEntry | ConfigurationEntry
E = TypeVar("E", bound=AnyEntry)

ENTRY_KINDS: dict[str, type[Entry[Any, Any]]] = {one.kind: one for one in get_args(AnyEntry)}


_HEADER = Header.__annotations__.keys()


class Stamp(NamedTuple):
    actor: str
    time: int


def parse_entry(text: str, private_text: str | None) -> AnyEntry:
    """It checks nothing. An entry of an unknown kind comes back as a bare `Entry`."""
    body = orjson.loads(text)
    private = None if private_text is None else orjson.loads(private_text)
    entry = ENTRY_KINDS.get(body["kind"], Entry)(body, private)
    if isinstance(entry, CaseEntry):
        entry.after = body
    entry.header, entry.text, entry.private_text = body, text, private_text
    return cast(AnyEntry, entry)


def parse_case_entry(text: str, private_text: str | None) -> AnyCaseEntry:
    return cast(AnyCaseEntry, parse_entry(text, private_text))


def parsed_content(entry: AnyEntry) -> dict[str, object]:
    """All that a parsed entry says besides its header. Its parts share one dictionary."""
    return {name: fact for name, fact in entry.header.items() if name not in _HEADER}


def content_of(entry: AnyEntry) -> Mapping[str, object]:
    """All that an entry says besides its header, in the order in which it is written."""
    if not isinstance(entry, CaseEntry):
        return entry.facts
    after = entry.after
    return {
        "rules": after["rules"],
        "policy": after["policy"],
        "policy_version": after["policy_version"],
        **entry.facts,
        "status": after["status"],
        "assessment": after["assessment"],
    }


@dataclass(slots=True)
class Chain:
    """The entries of one case, or, with no token, those of the configuration."""

    token: str | None
    seq: int = 0
    head: str | None = None
    time: int = 0
    written: list[AnyEntry] = field(default_factory=list)

    def append(self, entry: E, stamp: Stamp) -> E:
        self.seq += 1
        self.time = max(self.time, stamp.time)  # nodes' clocks differ; `as_of` needs an order
        entry.unerased["salt"] = urandom(16).hex()
        hidden = orjson.dumps(entry.private)
        body = {
            "format": FORMAT,
            "case": self.token,
            "seq": self.seq,
            "previous": self.head,
            "kind": entry.kind,
            "recorded_at": format_time(self.time),
            "actor": stamp.actor,
            **content_of(entry),
            "commitment": digest(hidden),
        }
        if stamp.time < self.time:
            body["clock"] = format_time(stamp.time)
        data = orjson.dumps(body)
        entry.header = cast(Header, body)
        entry.text, entry.private_text = data.decode(), hidden.decode()
        entry.hash = self.head = digest(data)
        self.written.append(entry)
        return entry


class Rehearsal(Chain):
    """Hands back what would be written, without salting or hashing it."""

    def append(self, entry: E, stamp: Stamp) -> E:
        self.seq += 1
        self.time = max(self.time, stamp.time)
        return entry
