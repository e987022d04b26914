"""The policy and the tests that an entry names, by which the trail is searched and exported."""

from collections.abc import Mapping

from deciban.cases.case_entries import CaseEntry, Opened, Reported, Reweighed
from deciban.cases.chain import AnyEntry
from deciban.cases.configuration_entries import PolicyEntry, TestEntry


def policy_named_in(entry: AnyEntry) -> str | None:
    if isinstance(entry, CaseEntry):
        return entry.after["policy"]
    return entry.name if isinstance(entry, PolicyEntry) else None


def tests_named_in(entry: AnyEntry) -> Mapping[str, int]:
    """Each with its version."""
    if isinstance(entry, Reported):
        return {report["test"]: report["test_version"] for report in entry.facts["reports"]}
    if isinstance(entry, Opened | Reweighed):
        return entry.facts["tests"]
    return {entry.name: entry.facts["version"]} if isinstance(entry, TestEntry) else {}
