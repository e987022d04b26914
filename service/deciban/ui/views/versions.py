"""What the pages of a test and of a policy share: the version shown, and how it came about."""

from dataclasses import dataclass

from deciban.actions.catalog import versions
from deciban.schemas.problems import Document
from deciban.ui.differences import Difference, differences
from deciban.ui.forms import VersionQuery
from deciban.ui.visits import Visit

_LISTED = 10


@dataclass
class Lineage:
    shown: Document
    current: int
    changes: list[tuple[Document, list[Difference]]]
    """From the version shown backwards, each with what it changed."""


def lineage(visit: Visit, kind: str, name: str) -> Lineage:
    current = versions.get_version(visit.service, kind, name)["version"]
    newest = visit.load(VersionQuery()).get("version", current)
    found = [
        versions.get_version(visit.service, kind, name, number)
        for number in range(newest, max(0, newest - _LISTED - 1), -1)
    ]
    changes = [
        (version, differences(found[place + 1], version) if version["version"] > 1 else [])
        for place, version in enumerate(found[:_LISTED])
    ]
    return Lineage(found[0], current, changes)
