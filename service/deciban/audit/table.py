"""The trail as a table for people: a row an entry, or a row a report. It proves nothing."""

import re
from collections.abc import Iterable, Iterator

from deciban.cases.entries import Entry
from deciban.schemas.problems import Document

COLUMNS = (
    "position",
    "recorded_at",
    "actor",
    "kind",
    "case",
    "token",
    "seq",
    "policy",
    "policy_version",
    "report",
    "test",
    "test_version",
    "result",
    "source",
    "origin",
    "observed_at",
    "likelihood_ratio",
    "applied_ratio",
    "flags",
    "probability_before",
    "probability_after",
    "advice",
    "action_taken",
    "outcome",
    "reason",
    "hash",
)

# Also after a semicolon, tab or line break: where a spreadsheet splits on those, a cell starts.
_FORMULA = re.compile(r"""(^|[;\t\r\n])(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])""")


def table_rows(entries: Iterable[tuple[int, Entry]]) -> Iterator[list[object]]:
    """Takes each entry with its position, chain by chain."""
    case_id = before = None
    for position, entry in entries:
        body, private = entry.body, entry.private or {}
        if body["kind"] == "opened":
            case_id, before = private.get("id"), None
        after = body.get("assessment", {})
        common = {
            **body,
            "position": position,
            "case": case_id,
            "token": body["case"],
            "policy_version": body.get("policy_version") or ("policy" in body and body["version"]),
            "test_version": "test" in body and body["version"],
            "report": " ".join(private.get("ids", ())),
            "probability_before": before,
            "probability_after": after.get("probability"),
            "advice": after.get("decision", {}).get("action"),
            "action_taken": body.get("action") or private.get("action"),
            "outcome": body.get("hypothesis"),
            "reason": private.get("reason") or body.get("key") or body.get("webhook"),
            "hash": entry.hash,
        }
        for report in _reports(body, private) if "reports" in body else [{}]:
            cells = common | report
            yield [_cell(cells.get(name)) for name in COLUMNS]
        before = after.get("probability")


def _reports(body: Document, private: Document) -> Iterator[Document]:
    spelt = private.get("reports") or [{}] * len(body["reports"])
    for public, own in zip(body["reports"], spelt, strict=True):
        yield public | {
            "report": own.get("id"),
            "source": own.get("source"),
            "origin": own.get("origin") or own.get("source"),
            "flags": " ".join(flag["kind"] for flag in public["flags"]),
        }


def _cell(value: object) -> object:
    """An apostrophe keeps users' text from being run as a formula."""
    if isinstance(value, str):
        return _FORMULA.sub(r"\1'", value)
    return "" if value is None or value is False else value
