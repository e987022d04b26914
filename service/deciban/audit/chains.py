"""Checking entries chain by chain: links, commitments, erasures and replay."""

from collections.abc import Callable
from typing import Any, TypeVar

from deciban.audit.replay import Replay, ReplayError
from deciban.cases.entries import FORMAT, SYSTEM, Entry, digest
from deciban.schemas.policies import build_policy
from deciban.schemas.problems import Document
from deciban.schemas.tests import build_test
from deciban.schemas.trail import CONFIGURATION_KINDS
from deciban.weighing.names import fold
from deciban.weighing.policies import Policy
from deciban.weighing.tests import Test
from deciban.weighing.weigh import RULES

T = TypeVar("T")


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
        self._published: dict[tuple[str, str, int], tuple[int, Document]] = {}
        self._built: dict[tuple[str, str, int], Any] = {}

    def add(self, body: Document) -> None:
        for kind in "test", "policy":
            if body["kind"] == f"{kind}_published":
                version = kind, fold(body[kind]), body["version"]
                if version in self._published:
                    raise BadEntry("it publishes a version for the second time")
                self._published[version] = self.position, body

    def test_at(self, key: str, version: int) -> Test:
        return self._find(("test", key, version), build_test)

    def policy_at(self, key: str, version: int) -> Policy:
        return self._find(("policy", key, version), build_policy)

    def _find(self, wanted: tuple[str, str, int], build: Callable[[str, int, Document], T]) -> T:
        kind, key, version = wanted
        position, body = self._published.get(wanted, (self.position, {}))
        if position >= self.position:
            raise BadEntry(
                f"it uses version {version} of the {kind} {key!r}, not published by then"
            )
        if wanted not in self._built:
            self._built[wanted] = build(body[kind], version, body["document"])
        built: T = self._built[wanted]
        return built


class ChainChecker:
    """Takes the configuration's entries, then each case's, all in order of `seq`."""

    def __init__(self, on_case: Callable[[Replay, Entry], None] | None = None) -> None:
        self.partial = False
        """Whether the configuration is only the versions that one case needs."""
        self.cases = self.erased = 0
        self._on_case = on_case
        self._versions = RecordedVersions()
        self._actors = {SYSTEM: -1}
        self._replay = Replay(self._versions)
        self._last: Entry | None = None
        self._position = -1
        self._first_bare: int | None = None

    def check(self, entry: Entry, position: int) -> None:
        body = entry.body
        for number, known in (body["format"], FORMAT), (body.get("rules", RULES), RULES):
            if number != known:
                raise BadEntry(f"it {unknown_format(number, known)}")
        if self._last and self._last.body["case"] != body["case"]:
            if (body["case"] or "") < (self._last.body["case"] or ""):
                raise BadEntry("it is out of order: chains come once each, by rising token")
            self.finish()
        self._check_link(entry, position)
        if entry.private_text is not None:
            if digest(entry.private_text.encode()) != body["commitment"]:
                raise BadEntry("its private data does not match its commitment, so it was changed")
        elif self._first_bare is None:
            self._first_bare = position
        if not self.partial and self._actors.get(body["actor"], position) >= position:
            raise BadEntry("no key had its actor's name by then")
        self._versions.position = position
        if body["kind"] == "key_created":
            self._actors.setdefault(body["key"], position)
        if body["case"] is None:
            if self.cases or body["kind"] not in CONFIGURATION_KINDS:
                raise BadEntry("it is out of place: the configuration's entries come first")
            self._versions.add(body)
        else:
            try:
                self._replay.check(entry)
            except ReplayError as error:
                raise BadEntry(f"seq {body['seq']} of case {body['case']}: {error}") from None
        self._last, self._position = entry, position

    def finish(self) -> None:
        """Close the chain in hand."""
        if (last := self._last) is None:
            return
        erased = last.body["kind"] == "erased"
        if self._first_bare is not None and not (erased and last.private):
            raise BadEntry("its private data is missing, with no erasure", self._first_bare)
        if last.body["case"] is not None:
            self.cases += 1
            self.erased += erased
            if self._on_case:
                self._on_case(self._replay, last)
        self._replay = Replay(self._versions)
        self._last, self._position, self._first_bare = None, -1, None

    def _check_link(self, entry: Entry, position: int) -> None:
        body, last = entry.body, self._last
        if position <= self._position:
            raise BadEntry("it is repeated or out of order")
        if self.partial and body["case"] is None:
            return
        expected = last.body["seq"] + 1 if last else 1
        if body["seq"] != expected:
            raise BadEntry(
                f"it has seq {body['seq']} where {expected} was due, so an entry before it was "
                "dropped, repeated or moved"
            )
        if body["previous"] != (last.hash if last else None):
            if last:
                raise BadEntry(
                    "the next entry names another hash, so it was changed", self._position
                )
            raise BadEntry("it is the first of its chain, yet names a previous entry")
