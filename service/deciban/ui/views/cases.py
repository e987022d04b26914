"""A case, and what a reviewer does to it."""

from flask import Response, request, url_for

from deciban.actions.access.permissions import Permission
from deciban.actions.cases import case_files, lifecycle, reading, report_lists, retractions
from deciban.schemas.cases import DecisionTakenRequest, OutcomeRequest, RetractionRequest
from deciban.schemas.paging import PageQuery
from deciban.ui.charts.dots import dots
from deciban.ui.charts.waterfall import subject_of, waterfall
from deciban.ui.forms import CaseQuery
from deciban.ui.pages import page
from deciban.ui.visits import Visit, see_other

_CASE = "/ui/cases/<id:case_id>"
_RETRACTION = f"{_CASE}/evidence/<id:report_id>/retraction"
_ENTRIES = 15
_NOTICES = {
    "decided": "Your decision is on the record.",
    "resolved": "The outcome is on the record.",
    "retracted": "The report is retracted, and no longer counts.",
    "copies": "The report is retracted, but its observation still counts through its copies.",
}


@page("GET", _CASE, Permission.READ_CASES)
def case(visit: Visit, case_id: str, refused: str | None = None) -> Response:
    """`refused` names the form to show again."""
    service, query = (
        visit.service,
        visit.load(CaseQuery) if request.method != "POST" else CaseQuery(),
    )
    file = case_files.case_file(service, case_id, query.as_of)
    evidence, seq = file.case.evidence, file.last.seq
    latest = reading.current_row(service, case_id).seq if query.as_of else seq
    upto = min(query.upto or (latest if latest - seq < _ENTRIES else seq), latest)
    subject = subject_of(evidence, query.about)
    return visit.page(
        "case/page.html",
        file=file,
        case=file.case,
        policy=evidence.policy,
        said=file.explanation,
        subject=subject,
        waterfall=waterfall(evidence, subject, whole=bool(query.steps)),
        dots=dots(list(file.explanation["frequencies"].values()), subject),
        entries=case_files.timeline(service, case_id, max(0, upto - _ENTRIES), upto, subject),
        per_page=_ENTRIES,
        seq=seq,
        latest=latest,
        view={name: visit.typed[name] for name, sent in vars(query).items() if sent},
        refused=refused,
        notice=_NOTICES.get(request.args.get("done", "")),
    )


@page("GET", f"{_CASE}/evidence", Permission.READ_CASES)
def reports(visit: Visit, case_id: str) -> Response:
    found = report_lists.list_evidence(visit.service, case_id, visit.load(PageQuery))
    policy = visit.service.catalog().policy(reading.current_row(visit.service, case_id).policy)
    return visit.page("case/all_reports.html", case_id=case_id, policy=policy, found=found)


@page("POST", f"{_CASE}/decision", Permission.REPORT)
def decide(visit: Visit, case_id: str) -> Response:
    with visit.keeping_refusal():
        lifecycle.decide(visit.service, visit.key, case_id, visit.load(DecisionTakenRequest))
        return _done(case_id, "decided")
    return case(visit, case_id, refused="decision")


@page("POST", f"{_CASE}/outcome", Permission.REPORT)
def resolve(visit: Visit, case_id: str) -> Response:
    with visit.keeping_refusal():
        lifecycle.resolve(visit.service, visit.key, case_id, visit.load(OutcomeRequest))
        return _done(case_id, "resolved")
    return case(visit, case_id, refused="outcome")


@page("GET", _RETRACTION, Permission.REPORT)
def retraction(visit: Visit, case_id: str, report_id: str) -> Response:
    report = case_files.one_report(visit.service, case_id, report_id)
    return visit.page("case/retraction.html", case_id=case_id, report=report)


@page("POST", _RETRACTION, Permission.REPORT)
def retract(visit: Visit, case_id: str, report_id: str) -> Response:
    with visit.keeping_refusal():
        form = visit.load(RetractionRequest)
        reply = retractions.retract(visit.service, visit.key, case_id, report_id, form).reply
        return _done(case_id, "copies" if reply["copies_standing"] else "retracted")
    return retraction(visit, case_id, report_id)


def _done(case_id: str, notice: str) -> Response:
    return see_other(url_for("ui.case", case_id=case_id, done=notice, _anchor="top"))
