"""What the pages of a test and of a policy share: the version shown, and how it came about."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile
from typing import Generic, TypeVar

from deciban.actions.catalog import lookup, versions
from deciban.actions.catalog.versions import PublishedPolicy, PublishedTest, Version
from deciban.ui.differences import Difference, differences
from deciban.ui.forms import VersionQuery
from deciban.ui.visits import Visit
from deciban.weighing.documents import Kind
from deciban.weighing.names import fold
from deciban.weighing.policies import Policy

V = TypeVar("V", bound=Version)

_LISTED = 10


@dataclass
class Lineage(Generic[V]):
    shown: V
    latest: int
    retired: bool
    changes: list[tuple[V, list[Difference] | None]]
    """From the version shown backwards, each with what it changed, or None if it is the first."""
    owner: Policy | None = None
    """The policy that defines this test. The versions, and the retirement, are then its own."""

    @property
    def in_force(self) -> bool:
        return self.shown["version"] == self.latest and not self.retired


def policy_lineage(visit: Visit, name: str) -> Lineage[PublishedPolicy]:
    return _lineage(visit, "policy", name, lambda n: versions.get_policy(visit.service, name, n))


def test_lineage(visit: Visit, name: str) -> Lineage[PublishedTest]:
    """Of the test that the `policy` asked for defines, if it does, and else of the shared one."""
    service, catalog = visit.service, visit.service.catalog()
    policy = fold(visit.typed.get("policy", ""))
    latest = catalog.latest("policy", policy)
    asked = visit.load(VersionQuery).version or latest

    def defines(number: int) -> bool:
        return fold(name) in catalog.versions.policy_at(policy, number).own_tests

    if not (0 < asked <= latest and defines(asked)):
        return _lineage(visit, "test", name, lambda n: versions.get_test(service, name, n))
    line = _lineage(
        visit, "policy", policy, lambda n: versions.get_test(service, name, n, policy), defines
    )
    line.owner = catalog.versions.policy_at(policy, asked)
    return line


def _lineage(
    visit: Visit,
    kind: Kind,
    name: str,
    get: Callable[[int], V],
    exists: Callable[[int], bool] = lambda number: True,
) -> Lineage[V]:
    catalog = visit.service.catalog()
    latest = catalog.latest(kind, lookup.known(catalog, kind, name, even_retired=True))
    newest = visit.load(VersionQuery).version or latest
    found = [*map(get, takewhile(exists, range(newest, max(0, newest - _LISTED - 1), -1)))]
    changes = [
        (version, differences(found[place + 1], version) if found[place + 1 :] else None)
        for place, version in enumerate(found[:_LISTED])
    ]
    return Lineage(found[0], latest, visit.is_retired(kind, name), changes)
