"""A case as people read it: explained, with each copy under its original, all of one moment."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from deciban.actions.evaluation import _candidates, _evaluate
from deciban.actions.history import observation_of, status_of
from deciban.actions.reading import Reading, reading
from deciban.actions.service import Service
from deciban.actions.views import flag_view, report_views
from deciban.audit.case import Case
from deciban.audit.entries import Entry
from deciban.explaining.explanation import explain
from deciban.schemas.problems import Document, Problem
from deciban.schemas.queries import AsOf
from deciban.schemas.times import parse_time
from deciban.storage import cases, reports
from deciban.storage.catalog import Key
from deciban.storage.reports import StoredReport
from deciban.weighing.evidence import Evidence
from deciban.weighing.observations import Observation
from deciban.weighing.tests import Test

_POPULATION = 10_000
_EARLIEST = 200
"""Copies and withdrawn reports are taken from this many, so that a flood of them costs nothing."""


@dataclass
class Folded:
    """A standing observation: its first report, and the earliest of its copies."""

    observation: Observation
    original: Document = field(default_factory=dict)
    copies: list[Document] = field(default_factory=list)


@dataclass
class Dossier:
    case: Case
    opening: Entry
    last: Document
    explanation: Document
    folded: list[Folded]
    withdrawn: list[Document]
    """The earliest of the reports that no longer count."""

    @property
    def standing(self) -> int:
        return sum(one.observation.reports for one in self.folded)


def dossier(service: Service, case_id: str, as_of: AsOf | None) -> Dossier:
    with reading(service, case_id, as_of) as then:
        case = then.case
        (opening,) = cases.entries_at(then.connection, [(then.key, 1)]).values()
        folded = {one: Folded(one) for one in case.evidence.standing()}
        ids = {*islice(_report_ids(then), _EARLIEST), *(one.id for one in folded)}
        withdrawn = []
        for row, view in _reports(then, ids):
            observation = observation_of(case, row)
            if observation not in folded or row.ended or view["status"] == "superseded":
                withdrawn.append(view)
            elif row.number == observation.number:
                folded[observation].original = view
            else:
                folded[observation].copies.append(view)
    explanation = _explained(service, case.evidence)
    return Dossier(case, opening, then.last, explanation, list(folded.values()), withdrawn)


def one_report(service: Service, case_id: str, report_id: str) -> Document:
    """With `copies`, the number of other reports of its observation."""
    with reading(service, case_id) as now:
        for row, view in _reports(now, {report_id}):
            observation = None if row.ended else observation_of(now.case, row)
            return view | {"copies": observation.reports - 1 if observation else 0}
    raise Problem(404, f"The case '{case_id}' has no report '{report_id}'.")


def suppose(service: Service, key: Key, document: Document) -> tuple[Evidence, Document]:
    """An evaluation and its explanation. `document` is as `EvaluationSchema` loads it."""
    case, _ = _evaluate(service, key, document)
    return case.evidence, _explained(service, case.evidence)


def tests_for(service: Service, evidence: Evidence) -> Sequence[Test]:
    return list(_candidates(service.catalog(), evidence))


def _explained(service: Service, evidence: Evidence) -> Document:
    return explain(evidence, tests_for(service, evidence), _POPULATION)


def _report_ids(then: Reading) -> Iterator[str]:
    for entry in islice(cases.each_entry(then.connection, then.key), then.last["seq"]):
        yield from (report["id"] for report in (entry.private or {}).get("reports", ()))


def _reports(then: Reading, ids: set[str]) -> Iterator[tuple[StoredReport, Document]]:
    """In order of arrival, with `status` and `flags` as they were at that moment."""
    connection, case, time = then.connection, then.case, parse_time(then.last["recorded_at"])
    rows = reports.by_id(connection, [(then.key, one) for one in ids])
    entries = cases.entries_at(connection, list({(then.key, row.seq) for row in rows}))
    views = {
        view["id"]: view | {name: entry.body[name] for name in ("seq", "recorded_at", "actor")}
        for entry in entries.values()
        for view in report_views(entry)
    }
    ended_later = set(_ended_later(then) if any(row.ended for row in rows) else ())
    for row in sorted(rows, key=lambda row: row.number):
        row = row._replace(ended=None) if row.number in ended_later else row
        view, observation = views[row.id], observation_of(case, row)
        view["status"], view["flags"] = status_of(case, row, time), []
        if view["status"] == "standing" and observation:
            flags = case.evidence.flags(observation, row.number)
            view["flags"] = [flag_view(flag.kind, flag.related.id, view["test"]) for flag in flags]
        yield row, view


def _ended_later(then: Reading) -> Iterator[int]:
    for entry in cases.each_entry(then.connection, then.key, then.last["seq"] + 1):
        yield from entry.body.get("retracted") or entry.body.get("expired") or ()
