"""A case as people read it: explained, with each copy under its original, all of one moment."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from math import log

from deciban.actions.cases.evaluation import candidates, evaluated
from deciban.actions.cases.history import as_it_stands, history, observation_of
from deciban.actions.cases.reading import Reading, current, reading
from deciban.actions.cases.replies import report_views
from deciban.actions.service import Service
from deciban.audit.replay import Versions
from deciban.cases.case import Case
from deciban.cases.entries import Entry
from deciban.explaining.explanation import explain
from deciban.schemas.problems import Document, Problem
from deciban.schemas.queries import AsOf
from deciban.storage import cases, reports
from deciban.storage.catalog import Key
from deciban.storage.reports import StoredReport
from deciban.weighing.evidence import Evidence
from deciban.weighing.names import fold
from deciban.weighing.observations import Observation
from deciban.weighing.odds import add, as_ratio, log_odds_of
from deciban.weighing.tests import Test

_POPULATION = 10_000
_FOREMOST = 10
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
    versions: Versions
    opening: Entry
    last: Document
    explanation: Document
    folded: list[Folded]
    withdrawn: list[Document]
    """The earliest of the reports that no longer count."""

    @property
    def standing(self) -> int:
        return sum(one.observation.reports for one in self.folded)

    def foremost(self) -> list[Folded]:
        """Of many observations, those with copies or a conflict, and then the earliest."""

        def is_ordinary(one: Folded) -> bool:
            kinds = [flag["kind"] for flag in one.original["flags"]]
            return one.observation.reports == 1 and "conflict" not in kinds

        if len(self.folded) <= 2 * _FOREMOST:
            return self.folded
        chosen = sorted(self.folded, key=is_ordinary)[:_FOREMOST]
        return sorted(chosen, key=lambda one: one.observation.number)

    def ratio(self, report: Document, subject: int) -> float:
        """A report's own likelihood ratio, for any one hypothesis against the rest."""
        evidence = self.case.evidence
        test = self.versions.test_at(fold(report["test"]), report["test_version"])
        test = test.fitted(evidence.policy.hypotheses) or test
        prior, vector = evidence.prior.vector, test.results[fold(report["result"])].weight.vector
        return as_ratio(log_odds_of(add([prior, vector]), subject) - log_odds_of(prior, subject))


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
    return Dossier(
        case,
        service.catalog().versions,
        opening,
        then.last,
        explanation,
        list(folded.values()),
        withdrawn,
    )


def timeline(service: Service, case_id: str, after: int, upto: int, subject: int) -> list[Document]:
    """The history's entries between two seqs, newest first, told of any one hypothesis."""
    query = {"cursor": [after], "limit": upto - after}
    steps: list[Document] = history(service, case_id, query)["items"]
    if subject:
        with current(service, case_id, service.database.read) as (connection, row):
            found = cases.entries_from(connection, row.key, after, upto - after + 1)
        chances = {
            entry.body["seq"]: list(entry.body["assessment"]["probabilities"].values())
            for entry, _ in found
        }
        for step in steps:
            now, before = chances[step["seq"]], chances.get(step["seq"] - 1)
            step["probability_after"], step["applied_ratio"] = now[subject], None
            if before and min(*now, *before) > 0:
                was, is_ = (log_odds_of([*map(log, one)], subject) for one in (before, now))
                step.update(probability_before=before[subject], applied_ratio=as_ratio(is_ - was))
    return steps[::-1]


def one_report(service: Service, case_id: str, report_id: str) -> Document:
    """With `copies`, the number of other reports of its observation."""
    with reading(service, case_id) as now:
        for row, view in _reports(now, {report_id}):
            observation = None if row.ended else observation_of(now.case, row)
            return view | {"copies": observation.reports - 1 if observation else 0}
    raise Problem(404, f"The case '{case_id}' has no report '{report_id}'.")


def suppose(service: Service, key: Key, document: Document) -> tuple[Evidence, Document]:
    """An evaluation and its explanation. `document` is as `EvaluationSchema` loads it."""
    case, _ = evaluated(service, key, document)
    return case.evidence, _explained(service, case.evidence)


def next_tests(service: Service, evidence: Evidence) -> Sequence[Test]:
    return list(candidates(service.catalog(), evidence))


def _explained(service: Service, evidence: Evidence) -> Document:
    return explain(evidence, next_tests(service, evidence), _POPULATION)


def _report_ids(then: Reading) -> Iterator[str]:
    """Read a few entries at a time, since each may hold a thousand reports."""
    last = then.last["seq"]
    for first in range(1, last + 1, 10):
        count = min(10, last + 1 - first)
        for entry, _ in cases.entries_from(then.connection, then.key, first, count):
            yield from (report["id"] for report in (entry.private or {}).get("reports", ()))


def _reports(then: Reading, ids: set[str]) -> Iterator[tuple[StoredReport, Document]]:
    """In order of arrival, with `status` and `flags` as they were at that moment."""
    connection, case = then.connection, then.case
    rows = reports.by_id(connection, [(then.key, one) for one in ids])
    entries = cases.entries_at(connection, list({(then.key, row.seq) for row in rows}))
    views = {
        view["id"]: view | {name: entry.body[name] for name in ("seq", "recorded_at", "actor")}
        for entry in entries.values()
        for view in report_views(entry)
    }
    for row in sorted(rows, key=lambda row: row.number):
        row = row._replace(ended=then.replay.ended(row.number)) if then.replay else row
        yield row, as_it_stands(case, views[row.id] | {"flags": []}, row)
