"""Sending a table's cases so that nothing the service already holds is added again.

A *delivery* is all that a table says of one case from one source, origin, sample and time. Its id
is a hash of just those, so it survives any re-saving, sorting or extending of the file. It is one
`findings` request, which the service either adds, knows already, or refuses because that id has
other content. Only in the last event, or where a delivery repeats a test, are the case's reports
read, and those that are missing sent singly.
"""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import sha256
from typing import TYPE_CHECKING, TypedDict

from deciban.cli.importing.reading import About, Statement
from deciban.cli.importing.tally import Counts, Faults
from deciban.cli.importing.vocabulary import Reading
from deciban.cli.tables import TableError
from deciban.client import Client, Problem, in_batches
from deciban.weighing.names import fold

if TYPE_CHECKING:
    from deciban.client import EvidenceItem, OutcomeItem
    from deciban.schemas.problems import ProblemDocument

ID_PREFIX = "import-"
ID_LENGTH = len(ID_PREFIX) + 16

Finding = tuple[str, Reading]
Held = dict[str, Counter[Finding]]
"""One case's stored findings, by the id of the delivery that brought them."""


class Opening(TypedDict):
    case: str
    policy: str
    segment: str | None


class Envelope(Opening, About):
    """All of a request but the findings."""

    id: str


class FindingsRequest(Envelope):
    findings: dict[str, Reading]


@dataclass
class Delivery:
    row: int
    request: Envelope
    findings: list[Finding] = field(default_factory=list)

    def first_of_each_test(self) -> dict[str, Reading]:
        first: dict[str, Finding] = {}
        for finding in self.findings:
            first.setdefault(fold(finding[0]), finding)
        return dict(first.values())


class Sender:
    def __init__(self, client: Client, policy: str, counts: Counts, faults: Faults) -> None:
        self._client, self._policy, self._counts, self._faults = client, policy, counts, faults
        self._held = lru_cache(1)(self._read_held)

    def send(self, cases: Iterable[list[Statement]], advance: Callable[[int], None]) -> None:
        for some in in_batches(cases, lambda rows: sum(len(row.findings) or 1 for row in rows)):
            refused = self._send_evidence([d for rows in some for d in self._deliveries(rows)])
            # Outcomes go last: evidence that arrives after one is never learned from.
            self._send_outcomes([rows for rows in some if rows[0].case not in refused])
            advance(len(some))

    def _opening(self, rows: list[Statement]) -> Opening:
        segment = next((row.segment for row in rows if row.segment), None)
        return {"case": rows[0].case, "policy": self._policy, "segment": segment}

    def _deliveries(self, rows: list[Statement]) -> Iterable[Delivery]:
        opening, deliveries = self._opening(rows), dict[object, Delivery]()
        for row in filter(lambda row: row.findings, rows):
            request: Envelope = {**opening, **row.about, "id": row.id or _delivery_id(row.about)}
            # A row with its own id is a request by itself, as it would be over the API.
            key = row.row if row.id else request["id"]
            deliveries.setdefault(key, Delivery(row.row, request)).findings += row.findings.items()
        return deliveries.values()

    def _send_evidence(self, deliveries: list[Delivery]) -> set[str]:
        """Returns the cases for which something was refused."""
        items: list[FindingsRequest] = [
            {**one.request, "findings": one.first_of_each_test()} for one in deliveries
        ]
        answered, singles = [], []
        for one, item, reply in zip(
            deliveries, items, self._client.report_batch(items), strict=True
        ):
            if reply["status"] == 201:
                held = Counter(map(_folded, item["findings"].items()))
                singles += [(one, single) for single in self._missing(one, held)]
            elif _is_taken(one, reply) or (
                reply["status"] == 200 and len(one.findings) > len(item["findings"])
            ):
                held = self._held(item["case"]).get(item["id"], Counter())
                singles += [(one, single) for single in self._missing(one, held)]
                continue
            answered.append((one, reply))
        replies = self._client.report_batch(single for _, single in singles)
        answered += zip((one for one, _ in singles), replies, strict=True)
        self._counts.reports_added += sum(
            len(r["reports"]) for _, r in answered if "detail" not in r and r["status"] == 201
        )
        return {one.request["case"] for one, reply in answered if self._refused(one.row, reply)}

    def _missing(self, delivery: Delivery, held: Counter[Finding]) -> Iterator[FindingsRequest]:
        """A request for each finding that the delivery has more often than the service does."""
        wanted = Counter(map(_folded, delivery.findings))
        replaced = {test for test, _ in held - wanted}
        for finding, times in wanted.items():
            for number in range(held[finding] + 1, times + 1):
                self._counts.results_changed += finding[0] in replaced
                own_id = f"{delivery.request['id']}.{_digest(finding)}.{number}"
                yield {**delivery.request, "id": own_id, "findings": dict([finding])}

    def _read_held(self, case: str) -> Held:
        held: Held = {}
        for report in self._client.evidence(case):
            finding = report["test"], report.get("value", report["result"])
            held.setdefault(report["id"][:ID_LENGTH], Counter())[_folded(finding)] += 1
        return held

    def _send_outcomes(self, cases: list[list[Statement]]) -> None:
        known: list[Statement] = []
        for rows in cases:
            row = next((row for row in rows if row.outcome), None)
            if row and (any(row.findings for row in rows) or self._open(rows)):
                known.append(row)
        items = ({"case": row.case, "hypothesis": row.outcome} for row in known)
        replies = self._client.outcome_batch(items)
        self._counts.outcomes_added += sum(reply["status"] == 201 for reply in replies)
        for row, reply in zip(known, replies, strict=True):
            self._refused(row.row, reply)

    def _open(self, rows: list[Statement]) -> bool:
        """An outcome without findings has no report to open its case or check its policy."""
        opening = self._opening(rows)
        try:
            try:
                policy = self._client.case(opening["case"])["policy"]
            except Problem as problem:
                if problem.status != 404:
                    raise
                policy = self._client.open_case(**opening)["policy"]
                self._counts.cases_without_evidence += 1
        except Problem as problem:
            return not self._refused(rows[0].row, problem.problem)
        if policy != self._policy:
            self._faults.add(TableError(f"Its policy is {policy!r}.", rows[0].row, "case"))
        return policy == self._policy

    def _refused(self, row: int, reply: EvidenceItem | OutcomeItem | ProblemDocument) -> bool:
        if "detail" not in reply:
            return False
        pointers = [error["pointer"] for error in reply.get("errors", ())]
        column = pointers[0].rpartition("/")[2] if pointers else None
        self._faults.add(TableError(reply["detail"], row, column))
        return True


def _delivery_id(about: About) -> str:
    """It must stay as it is, or a table that was imported before would be added again."""
    names = {
        "source": about.get("source"),
        "origin": about.get("origin"),
        "sample": about.get("sample"),
    }
    folded = {field: fold(name) for field, name in names.items() if name}
    return ID_PREFIX + _digest({**about, **folded})


def _is_taken(delivery: Delivery, reply: EvidenceItem | ProblemDocument) -> bool:
    """Whether an earlier import sent other findings under this delivery's id."""
    pointers = [error["pointer"] for error in reply["errors"]] if "errors" in reply else []
    return pointers == ["/id"] and delivery.request["id"].startswith(ID_PREFIX)


def _folded(finding: Finding) -> Finding:
    test, reading = finding
    return fold(test), fold(reading) if isinstance(reading, str) else reading


def _digest(content: object) -> str:
    return sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]
