"""What the pages of a test and of a policy share: the version shown, and how it came about."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from deciban.actions.catalog.versions import Version
from deciban.actions.service import Service
from deciban.ui.differences import Difference, differences
from deciban.ui.forms import VersionQuery
from deciban.ui.visits import Visit

V = TypeVar("V", bound=Version)

_LISTED = 10


@dataclass
class Lineage(Generic[V]):
    shown: V
    current: int
    changes: list[tuple[V, list[Difference]]]
    """From the version shown backwards, each with what it changed."""


def lineage(visit: Visit, get: Callable[[Service, str, int | None], V], name: str) -> Lineage[V]:
    current = get(visit.service, name, None)["version"]
    newest = visit.load(VersionQuery).version or current
    found = [
        get(visit.service, name, number)
        for number in range(newest, max(0, newest - _LISTED - 1), -1)
    ]
    changes = [
        (version, differences(found[place + 1], version) if version["version"] > 1 else [])
        for place, version in enumerate(found[:_LISTED])
    ]
    return Lineage(found[0], current, changes)
