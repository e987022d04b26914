"""A case as people read it: explained, with each copy under its original, all of one moment."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from math import log

from deciban.actions.cases.changing import no_such_report
from deciban.actions.cases.explanations import explained
from deciban.actions.cases.history import StepView, history
from deciban.actions.cases.reading import Reading, current, reading
from deciban.actions.cases.report_lists import ListedReport, arrivals, as_it_stands
from deciban.actions.service import Service
from deciban.audit.replay import Versions
from deciban.cases.case import Case
from deciban.cases.case_entries import AnyCaseEntry
from deciban.explaining.explanation import Explanation
from deciban.schemas.paging import PageQuery
from deciban.schemas.queries import AsOf
from deciban.storage import entries, reports
from deciban.storage.entries import Place
from deciban.storage.reports import ReportId, StoredReport
from deciban.weighing.names import fold
from deciban.weighing.observations import Observation
from deciban.weighing.odds import add, as_ratio, log_odds_of

_FOREMOST = 10
_EARLIEST = 200
"""Copies and withdrawn reports are taken from this many, so that a flood of them costs nothing."""


@dataclass
class Observed:
    """A standing observation: its first report, and the earliest of its copies."""

    observation: Observation
    original: ListedReport
    copies: list[ListedReport] = field(default_factory=list)


@dataclass
class CaseFile:
    case: Case
    versions: Versions
    last: AnyCaseEntry
    explanation: Explanation
    observed: list[Observed]
    withdrawn: list[ListedReport]
    """The earliest of the reports that no longer count."""

    @property
    def standing(self) -> int:
        return sum(one.observation.reports for one in self.observed)

    def foremost(self) -> list[Observed]:
        """Of many observations, those with copies or a conflict, and then the earliest."""

        def is_ordinary(one: Observed) -> bool:
            kinds = [flag["kind"] for flag in one.original["flags"]]
            return one.observation.reports == 1 and "conflict" not in kinds

        if len(self.observed) <= 2 * _FOREMOST:
            return self.observed
        chosen = sorted(self.observed, key=is_ordinary)[:_FOREMOST]
        return sorted(chosen, key=lambda one: one.observation.number)

    def ratio(self, report: ListedReport, subject: int) -> float:
        """A report's own likelihood ratio, for any one hypothesis against the rest."""
        evidence = self.case.evidence
        key, version = fold(report["test"]), report["test_version"]
        if "own_test" in report:
            test = self.versions.policy_at(evidence.policy.key, version).own_tests[key]
        else:
            test = self.versions.test_at(key, version)
        test = test.fitted(evidence.policy.hypotheses) or test
        prior, vector = (
            evidence.prior.vector,
            test.result_from(fold(report["origin"]), fold(report["result"])).weight.vector,
        )
        return as_ratio(log_odds_of(add([prior, vector]), subject) - log_odds_of(prior, subject))


class ReportWithCopies(ListedReport):
    copies: int
    """The number of other reports of its observation."""


def case_file(service: Service, case_id: str, as_of: AsOf | None) -> CaseFile:
    with reading(service, case_id, as_of) as then:
        case, withdrawn = then.case, []
        standing = case.evidence.standing()
        ids = {*islice(_report_ids(then), _EARLIEST), *(one.id for one in standing)}
        observed: dict[Observation, Observed] = {}
        for row, view in _reports(then, ids):
            observation = case.observation_of(row)
            if observation is None or view["status"] != "standing":
                withdrawn.append(view)
            elif row.number == observation.number:
                observed[observation] = Observed(observation, view)
            else:
                observed[observation].copies.append(view)
    return CaseFile(
        case=case,
        versions=service.catalog().versions,
        last=then.last,
        explanation=explained(service, case.evidence),
        observed=list(observed.values()),
        withdrawn=withdrawn,
    )


def timeline(service: Service, case_id: str, after: int, upto: int, subject: int) -> list[StepView]:
    """The history's entries between two seqs, newest first, told of any one hypothesis."""
    steps = history(service, case_id, PageQuery(cursor=[after], limit=upto - after))["items"]
    if subject:
        with current(service, case_id, service.database.read) as (connection, row):
            found = entries.starting_at(connection, row.key, after, upto - after + 1)
        chances = {
            entry.seq: list(entry.after["assessment"]["probabilities"].values())
            for entry, _ in found
        }
        for step in steps:
            now, before = chances[step["seq"]], chances.get(step["seq"] - 1)
            step["probability_after"], step["applied_ratio"] = now[subject], None
            if before and min(*now, *before) > 0:
                was, is_ = (log_odds_of([*map(log, one)], subject) for one in (before, now))
                step["probability_before"], step["applied_ratio"] = (
                    before[subject],
                    as_ratio(is_ - was),
                )
    return steps[::-1]


def one_report(service: Service, case_id: str, report_id: str) -> ReportWithCopies:
    with reading(service, case_id) as now:
        for row, view in _reports(now, {report_id}):
            observation = None if row.ended else now.case.observation_of(row)
            return {**view, "copies": observation.reports - 1 if observation else 0}
    raise no_such_report(case_id, report_id)


def _report_ids(then: Reading) -> Iterator[str]:
    """Read a few entries at a time, since each may hold a thousand reports."""
    for first in range(1, then.last.seq + 1, 10):
        count = min(10, then.last.seq + 1 - first)
        for entry, _ in entries.starting_at(then.connection, then.key, first, count):
            yield from (report["id"] for report in arrivals(entry))


def _reports(then: Reading, ids: set[str]) -> Iterator[tuple[StoredReport, ListedReport]]:
    """In order of arrival, with `status` and `flags` as they were at that moment."""
    rows = reports.by_id(then.connection, [ReportId(then.key, one) for one in ids])
    found = entries.at(then.connection, {Place(then.key, row.seq) for row in rows})
    views = {view["id"]: view for entry in found.values() for view in arrivals(entry)}
    for row in sorted(rows, key=lambda row: row.number):
        row, view = replace(row, ended=then.ending_of(row)), views[row.id]
        view["flags"] = [f for f in view["flags"] if f["kind"] in ("withdrawn", "suspended")]
        yield row, as_it_stands(then.case, view, row)
