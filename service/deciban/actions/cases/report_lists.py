"""A case's reports as they stand now."""

from collections.abc import Iterator
from itertools import islice
from typing import Annotated, NamedTuple

from deciban.actions.cases.flag_messages import flag_view
from deciban.actions.cases.reading import reading
from deciban.actions.cases.replies import WeighedReport, report_views
from deciban.actions.service import Service
from deciban.cases.case import Case
from deciban.cases.case_entries import AnyCaseEntry, Reported
from deciban.cases.times import Timestamp
from deciban.schemas.paging import Page, PageQuery
from deciban.storage import entries, reports
from deciban.storage.reports import ReportId, StoredReport
from deciban.weighing.evidence import ReportStatus


class ListedReport(WeighedReport):
    seq: int
    recorded_at: Timestamp
    actor: str
    number: Annotated[int, "Its stand-in in the trail."]


class _Arrival(NamedTuple):
    seq: int
    number: int


def list_evidence(service: Service, case_id: str, query: PageQuery) -> Page[ListedReport]:
    """`status` and `flags` are as they are now. `applied_ratio` is as it was on arrival."""
    after = query.after(_Arrival) or _Arrival(1, 0)
    with reading(service, case_id) as now:
        later = entries.each(now.connection, now.key, max(1, min(after.seq, 2**31 - 1)))
        unseen = (v for entry in later for v in arrivals(entry) if v["number"] > after.number)
        views = list(islice(unseen, query.limit + 1))
        found = reports.by_id(now.connection, [ReportId(now.key, view["id"]) for view in views])
    stored = {row.id: row for row in found}
    return query.page(
        views,
        lambda view: as_it_stands(now.case, view, stored[view["id"]]),
        lambda view: _Arrival(view["seq"], view["number"]),
    )


def arrivals(entry: AnyCaseEntry) -> Iterator[ListedReport]:
    """The reports that an entry brought, as they were then."""
    if isinstance(entry, Reported):
        for recorded, view in zip(entry.facts["reports"], report_views(entry), strict=True):
            yield {
                **view,
                "seq": entry.seq,
                "recorded_at": entry.header["recorded_at"],
                "actor": entry.header["actor"],
                "number": recorded["number"],
            }


def status_of(case: Case, report: StoredReport) -> ReportStatus:
    if report.ended:
        return report.ended
    observation, test = case.observation_of(report), case.evidence.tests[report.test]
    if observation is None or (test.latest_wins and report.observed_at != observation.observed_at):
        return "superseded"
    return "standing" if case.evidence.stands(observation) else "superseded"


def as_it_stands(case: Case, view: ListedReport, report: StoredReport) -> ListedReport:
    view["status"], observation = status_of(case, report), case.observation_of(report)
    if view["status"] == "standing" and observation:
        flags = case.evidence.flags(observation, report.number)
        view["flags"] = [flag_view(flag.kind, flag.related.id, view["test"]) for flag in flags]
    return view
