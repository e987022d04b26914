"""Checking entries chain by chain: links, commitments, erasures and replay."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from deciban.audit.replay import Replay, ReplayError
from deciban.cases.case_entries import AnyCaseEntry, CaseEntry, Erased, Reported
from deciban.cases.chain import ENTRY_KINDS, AnyEntry
from deciban.cases.configuration_entries import (
    KeyCreated,
    PolicyPublished,
    Published,
    Suspended,
    TestPublished,
)
from deciban.cases.entries import FORMAT, SYSTEM, digest
from deciban.schemas.policies import build_policy
from deciban.schemas.tests import build_test
from deciban.weighing.documents import Kind
from deciban.weighing.names import fold
from deciban.weighing.policies import Policy
from deciban.weighing.rules import RULES
from deciban.weighing.tests import Test


class BadEntry(Exception):
    """Says what is wrong with the entry at hand, or with an earlier one at `position`."""

    def __init__(self, reason: str, position: int | None = None) -> None:
        super().__init__(reason)
        self.position = position


def unknown_format(number: object, known: int) -> str:
    if isinstance(number, int) and number > known:
        return "is damaged, or is in a newer format that needs a newer deciban"
    return "is damaged: it names no format that ever existed"


class RecordedVersions:
    """The tests and policies that the log had published before `position`."""

    def __init__(self) -> None:
        self.position = 0
        self._positions: dict[tuple[Kind, str, int], int] = {}
        self._tests: dict[tuple[str, int], TestPublished] = {}
        self._policies: dict[tuple[str, int], PolicyPublished] = {}
        self._built_test, self._built_policy = cache(self._test), cache(self._policy)

    def add(self, entry: Published) -> None:
        version = fold(entry.name), entry.facts["version"]
        if self._positions.setdefault((entry.of, *version), self.position) != self.position:
            raise BadEntry("it publishes a version for the second time")
        if isinstance(entry, TestPublished):
            self._tests[version] = entry
        else:
            self._policies[version] = entry

    def test_at(self, key: str, version: int) -> Test:
        self._require("test", key, version)
        return self._built_test(key, version)

    def policy_at(self, key: str, version: int) -> Policy:
        self._require("policy", key, version)
        return self._built_policy(key, version)

    def _require(self, kind: Kind, key: str, version: int) -> None:
        if self._positions.get((kind, key, version), self.position) >= self.position:
            raise BadEntry(
                f"it uses version {version} of the {kind} {key!r}, not published by then"
            )

    def _test(self, key: str, version: int) -> Test:
        entry = self._tests[key, version]
        return build_test(entry.name, version, entry.facts["document"])

    def _policy(self, key: str, version: int) -> Policy:
        entry = self._policies[key, version]
        return build_policy(entry.name, version, entry.facts["document"])


class _Placed(NamedTuple):
    position: int
    entry: Suspended


class ChainChecker:
    """Takes the configuration's entries, then each case's, all in order of `seq`."""

    def __init__(self, on_case: Callable[[Replay, AnyCaseEntry], None] | None = None) -> None:
        self.partial = False
        """Whether the configuration is only the versions that one case needs."""
        self.cases = self.erased = 0
        self._on_case = on_case
        self._versions = RecordedVersions()
        self._actors = {SYSTEM: -1}
        self._suspensions: dict[int, _Placed] = {}
        self._replay = Replay(self._versions)
        self._last: AnyEntry | None = None
        self._position = -1
        self._first_bare: int | None = None
        self._erasure: Erased | None = None

    def check(self, entry: AnyEntry, position: int) -> None:
        header, token = entry.header, entry.header["case"]
        _check_known(entry)
        if self._last and self._last.header["case"] != token:
            if (token or "") < (self._last.header["case"] or ""):
                raise BadEntry("it is out of order: chains come once each, by rising token")
            self.finish()
        self._check_link(entry, position)
        if entry.private_text is not None:
            if digest(entry.private_text.encode()) != header["commitment"]:
                raise BadEntry("its private data does not match its commitment, so it was changed")
        elif self._first_bare is None:
            self._first_bare = position
        if not self.partial and self._actors.get(header["actor"], position) >= position:
            raise BadEntry("no key had its actor's name by then")
        self._versions.position = position
        if token is not None and isinstance(entry, CaseEntry):
            try:
                self._replay.check(entry)
            except ReplayError as error:
                raise BadEntry(f"seq {entry.seq} of case {token}: {error}") from None
            if isinstance(entry, Reported):
                self._check_suspensions(entry, position)
        elif self.cases or token is not None or isinstance(entry, CaseEntry):
            raise BadEntry("it is out of place: the configuration's entries come first")
        elif isinstance(entry, KeyCreated):
            self._actors.setdefault(entry.facts["key"], position)
        elif isinstance(entry, Published):
            self._versions.add(entry)
        elif isinstance(entry, Suspended):
            self._suspensions[entry.seq] = _Placed(position, entry)
        self._last, self._position = entry, position

    def _check_suspensions(self, entry: Reported, position: int) -> None:
        for place, report in enumerate(entry.facts["reports"]):
            if "suspension" not in report:
                continue
            made = self._suspensions.get(report["suspension"])
            if not made or made.position > position:
                raise BadEntry("it names a suspension that had not been made")
            if entry.private:
                names = entry.private["reports"][place]
                source, origin = names["source"], names.get("origin", names["source"])
                if not made.entry.covers(fold(report["test"]), fold(source), fold(origin)):
                    raise BadEntry("it names a suspension that does not cover its report")

    def note_erasure(self, erasure: AnyEntry) -> None:
        """Of the chain in hand, by an entry that is proved to come later in the log."""
        if not (
            isinstance(erasure, Erased)
            and self._last
            and erasure.header["case"] == self._last.header["case"]
            and erasure.seq > self._last.seq
        ):
            raise BadEntry("what it gives as its erasure is no later erasure of its case")
        if digest((erasure.private_text or "").encode()) != erasure.header["commitment"]:
            raise BadEntry("its erasure's private data does not match its commitment")
        self._erasure = erasure

    def finish(self) -> None:
        """Close the chain in hand."""
        if (last := self._last) is None:
            return
        ending = self._erasure or last
        erased = isinstance(ending, Erased)
        if self._first_bare is not None and not (erased and ending.private):
            raise BadEntry("its private data is missing, with no erasure", self._first_bare)
        if isinstance(last, CaseEntry):
            self.cases += 1
            self.erased += erased
            if self._on_case:
                self._on_case(self._replay, last)
        self._replay = Replay(self._versions)
        self._last, self._position, self._first_bare, self._erasure = None, -1, None, None

    def _check_link(self, entry: AnyEntry, position: int) -> None:
        header, last = entry.header, self._last
        if position <= self._position:
            raise BadEntry("it is repeated or out of order")
        if self.partial and header["case"] is None:
            return
        expected = last.seq + 1 if last else 1
        if entry.seq != expected:
            raise BadEntry(
                f"it has seq {entry.seq} where {expected} was due, so an entry before it was "
                "dropped, repeated or moved"
            )
        if header["previous"] != (last.hash if last else None):
            if last:
                raise BadEntry(
                    "the next entry names another hash, so it was changed", self._position
                )
            raise BadEntry("it is the first of its chain, yet names a previous entry")


def _check_known(entry: AnyEntry) -> None:
    if entry.header["format"] not in range(1, FORMAT + 1):
        raise BadEntry(f"it {unknown_format(entry.header['format'], FORMAT)}")
    if entry.header["kind"] not in ENTRY_KINDS:
        raise BadEntry(f"its kind, {entry.header['kind']!r:.40}, is unknown")
    if isinstance(entry, CaseEntry) and entry.after["rules"] not in RULES:
        raise BadEntry(f"it {unknown_format(entry.after['rules'], max(RULES))}")
