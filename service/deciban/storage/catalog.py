"""Each process's copy of the configuration: current versions, keys and webhooks."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import cast

import sqlalchemy as sa

from deciban.cases.configuration_entries import (
    PolicyPublished,
    Published,
    Role,
    Suspended,
    TestPublished,
)
from deciban.schemas.policies import build_policy
from deciban.schemas.tests import build_test
from deciban.storage import configuration
from deciban.storage.case_rows import from_json
from deciban.storage.configuration import Versioned, VersionRow
from deciban.storage.database import Database
from deciban.storage.tables import webhooks
from deciban.weighing.documents import Kind, PolicyDocument, TestDocument
from deciban.weighing.names import fold
from deciban.weighing.policies import Policy
from deciban.weighing.tests import Test


@dataclass(frozen=True)
class Key:
    name: str
    role: Role
    digest: str = ""
    sources: list[str] | None = None
    created_at: int = 0

    def may_report_as(self, source: str) -> bool:
        return self.sources is None or fold(source) in map(fold, [self.name, *self.sources])


class Versions:
    """Versions never change, so a process reads each one once."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.test_at = lru_cache(8192)(self._test)
        self.policy_at = lru_cache(256)(self._policy)

    def entry(self, kind: Kind, key: str, version: int) -> Published:
        with self._database.read() as connection:
            return configuration.published(connection, kind, key, version)

    def test_document(self, key: str, version: int) -> TestDocument:
        return cast(TestDocument, self.entry("test", key, version).facts["document"])

    def policy_document(self, key: str, version: int) -> PolicyDocument:
        return cast(PolicyDocument, self.entry("policy", key, version).facts["document"])

    def _test(self, key: str, version: int) -> Test:
        entry = cast(TestPublished, self.entry("test", key, version))
        return build_test(entry.name, version, entry.facts["document"])

    def _policy(self, key: str, version: int) -> Policy:
        entry = cast(PolicyPublished, self.entry("policy", key, version))
        return build_policy(entry.name, version, entry.facts["document"])


@dataclass(frozen=True)
class Catalog:
    """The configuration at one moment. Tests and policies go by their folded names."""

    versions: Versions
    generation: int = 0
    tests: Mapping[str, int] = field(default_factory=dict)
    """The shared tests in force, each with its version."""
    policies: Mapping[str, int] = field(default_factory=dict)
    history: Sequence[VersionRow] = ()
    keys: Mapping[str, Key] = field(default_factory=dict)
    """Those in force, by digest."""
    webhooks: Sequence[str] = ()
    suspensions: Mapping[str, Suspended] = field(default_factory=dict)
    _earlier: dict[Policy, "Catalog"] = field(default_factory=dict, init=False)

    def current(self, kind: Kind) -> Mapping[str, int]:
        return self.tests if kind == "test" else self.policies

    def latest(self, kind: Kind, key: str) -> int:
        """Its last version, even if it is retired, or 0."""
        return self.current(kind).get(key) or self._last.get((kind, key), 0)

    @property
    def ever_shared(self) -> list[str]:
        """The shared tests, with those that are retired."""
        return [name for kind, name in self._last if kind == "test"]

    @cached_property
    def _last(self) -> dict[tuple[str, str], int]:
        return {(row.kind, row.name): row.version for row in self.history}

    def test(self, key: str) -> Test:
        return self.versions.test_at(key, self.latest("test", key))

    def policy(self, key: str) -> Policy:
        return self.versions.policy_at(key, self.latest("policy", key))

    def test_under(self, policy: Policy, key: str) -> Test | None:
        """The policy's own, or else the shared one, even if that is retired."""
        return policy.own_tests.get(key) or (self.test(key) if self.latest("test", key) else None)

    def fitting(self, policy: Policy, among: Iterable[str] | None = None) -> dict[str, Test]:
        """The last version of each test that speaks of the policy's hypotheses."""
        keys = [*self.tests, *policy.own_tests] if among is None else among
        found = filter(None, (self.test_under(policy, key) for key in keys))
        return {test.key: fit for test in found if (fit := policy.fit(test))}

    def as_of(self, policy: Policy) -> "Catalog":
        """What to weigh with under this version, which may no longer be in force."""
        in_force = self.policies.get(policy.key) == policy.version
        return self if in_force else self.first_met_by(policy)

    def first_met_by(self, policy: Policy) -> "Catalog":
        """With each shared test as it was when this version was published, or first after that."""
        if policy not in self._earlier:
            start, *ends = (
                row.seq
                for row in self.history
                if (row.kind, row.name) == ("policy", policy.key) and row.version >= policy.version
            )
            tests = _in_force("test", (row for row in self.history if row.seq < start), {})
            for row in self.history:
                if row.kind == "test" and start < row.seq < min(ends, default=row.seq + 1):
                    tests.setdefault(row.name, row.version)
            self._earlier[policy] = replace(self, tests={**self.tests, **tests})
        return self._earlier[policy]

    def refreshed(self, connection: sa.Connection) -> "Catalog":
        generation = configuration.generation(connection)
        if generation == self.generation:
            return self
        # What came after that number was read is left for the next refresh.
        new = configuration.versions_after(connection, self.generation)
        new = [row for row in new if row.seq <= generation]
        keys = {
            row.digest: Key(row.name, row.role, row.digest, from_json(row.sources), row.created_at)
            for row in configuration.all_keys(connection)
            if row.revoked_at is None
        }
        hooks = connection.scalars(sa.select(webhooks.c.id)).all()
        held = {entry.seq: entry for entry in self.suspensions.values()}
        before = {name: entry.seq for name, entry in self.suspensions.items()}
        return Catalog(
            self.versions,
            generation,
            tests=_in_force("test", new, self.tests),
            policies=_in_force("policy", new, self.policies),
            history=[*self.history, *new],
            keys=keys,
            webhooks=hooks,
            suspensions={
                name: held.get(seq) or configuration.suspension(connection, seq)
                for name, seq in _in_force("suspension", new, before).items()
            },
        )


def _in_force(
    kind: Versioned, rows: Iterable[VersionRow], before: Mapping[str, int]
) -> dict[str, int]:
    versions = dict(before)
    for row in rows:
        if row.kind == kind:
            versions[row.name] = row.version
        elif row.kind == f"retired {kind}":
            del versions[row.name]
    return versions
