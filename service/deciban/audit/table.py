"""The trail as a table for people: a row an entry, or a row a report. It proves nothing."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, replace
from operator import attrgetter
from typing import assert_never

from deciban.cases.case_entries import (
    CaseEntry,
    Decided,
    Erased,
    Expired,
    Opened,
    Reported,
    Resolved,
    Retracted,
    Reweighed,
)
from deciban.cases.chain import AnyEntry
from deciban.cases.configuration_entries import (
    ErasureLifted,
    Grounds,
    KeyCreated,
    KeyRevoked,
    PolicyPublished,
    PolicyRetired,
    Suspended,
    SuspensionLifted,
    TestPublished,
    TestRetired,
    WebhookCreated,
    WebhookDeleted,
    WebhookDisabled,
    WebhookEnabled,
    WebhookRotated,
)


@dataclass(kw_only=True)
class _Row:
    position: int
    recorded_at: str
    actor: str
    kind: str
    case: str | None = None
    token: str | None
    seq: int
    policy: str | None = None
    policy_version: int | None = None
    report: str | None = None
    test: str | None = None
    test_version: int | None = None
    result: str | None = None
    source: str | None = None
    origin: str | None = None
    observed_at: str | None = None
    likelihood_ratio: float | None = None
    applied_ratio: float | None = None
    flags: str | None = None
    probability_before: float | None = None
    probability_after: float | None = None
    advice: str | None = None
    action_taken: str | None = None
    outcome: str | None = None
    reason: str | None = None
    hash: str
    sample: str | None = None


COLUMNS = [column.name for column in fields(_Row)]

# Also after a semicolon, tab or line break: where a spreadsheet splits on those, a cell starts.
_FORMULA = re.compile(r"""(^|[;\t\r\n])(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])""")


def table_rows(entries: Iterable[tuple[int, AnyEntry]]) -> Iterator[list[object]]:
    """Takes each entry with its position, chain by chain."""
    case_id, before, cells = None, None, attrgetter(*COLUMNS)
    for position, entry in entries:
        row = _Row(
            position=position,
            recorded_at=entry.header["recorded_at"],
            actor=entry.header["actor"],
            kind=entry.kind,
            token=entry.header["case"],
            seq=entry.seq,
            hash=entry.hash,
        )
        if isinstance(entry, Opened):
            case_id, before = entry.private["id"] if entry.private else None, None
        if isinstance(entry, CaseEntry):
            after, assessment = entry.after, entry.after["assessment"]
            row.case, row.policy, row.policy_version = (
                case_id,
                after["policy"],
                after["policy_version"],
            )
            row.probability_before, row.probability_after = before, assessment["probability"]
            row.advice, before = assessment["decision"]["action"], row.probability_after
        _fill(row, entry)
        for one in _reports(row, entry) if isinstance(entry, Reported) else [row]:
            yield list(map(_cell, cells(one)))


def _fill(row: _Row, entry: AnyEntry) -> None:
    if isinstance(entry, Retracted | Expired):
        row.report = " ".join(entry.private["ids"]) if entry.private else None
    match entry:
        case Retracted() | Reweighed() | Erased():
            row.reason = entry.private["reason"] if entry.private else None
        case Decided():
            row.action_taken = entry.action
            row.reason = entry.private["reason"] if entry.private else None
        case Resolved():
            row.outcome, row.reason = entry.facts["hypothesis"], (entry.private or {}).get("reason")
        case ErasureLifted():
            row.reason = entry.facts["token"]
        case TestPublished() | TestRetired():
            row.test, row.test_version = entry.name, entry.facts["version"]
            row.reason = _in_words(entry.facts)
        case PolicyPublished() | PolicyRetired():
            row.policy, row.policy_version = entry.name, entry.facts["version"]
            row.reason = _in_words(entry.facts)
        case Suspended():
            row.source, row.test = entry.unerased["source"], entry.unerased["test"]
            row.origin = entry.unerased["origin"]
            row.reason = f"{entry.facts['suspension']}: {entry.unerased['reason']}"
        case SuspensionLifted():
            row.reason = entry.facts["suspension"]
        case KeyCreated() | KeyRevoked():
            row.reason = entry.facts["key"]
        case (
            WebhookCreated()
            | WebhookDeleted()
            | WebhookDisabled()
            | WebhookEnabled()
            | WebhookRotated()
        ):
            row.reason = entry.facts["webhook"]
        case Opened() | Reported() | Expired():
            pass
        case _:
            assert_never(entry)


def _reports(common: _Row, entry: Reported) -> Iterator[_Row]:
    for index, recorded in enumerate(entry.facts["reports"]):
        row = replace(
            common,
            test=recorded["test"],
            test_version=recorded["test_version"],
            result=recorded["result"],
            observed_at=recorded.get("observed_at"),
            likelihood_ratio=recorded["likelihood_ratio"],
            applied_ratio=recorded["applied_ratio"],
            flags=" ".join(flag["kind"] for flag in recorded["flags"]),
        )
        if entry.private:
            spelt = entry.private["reports"][index]
            row.report, row.source = spelt["id"], spelt["source"]
            row.origin, row.sample = spelt.get("origin", row.source), spelt.get("sample")
        yield row


def _cell(value: object) -> object:
    """An apostrophe keeps users' text from being run as a formula."""
    if isinstance(value, str):
        return _FORMULA.sub(r"\1'", value)
    return "" if value is None else value


def _in_words(grounds: Grounds) -> str | None:
    proposed = grounds.get("proposed_by") and f"(proposed by {grounds['proposed_by']})"
    return " ".join(filter(None, [grounds.get("reason"), proposed])) or None
