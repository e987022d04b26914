"""A case, and what a reviewer does to it."""

from flask import Response, request, url_for

from deciban.actions.cases import history, lifecycle, reading, retractions, review
from deciban.schemas.cases import DecisionTakenSchema, OutcomeSchema, RetractionSchema
from deciban.schemas.queries import PageQuery
from deciban.ui.charts.dots import dots
from deciban.ui.charts.waterfall import subject_of, waterfall
from deciban.ui.forms import CaseQuery
from deciban.ui.visits import Visit, see_other

_ENTRIES = 15
_NOTICES = {
    "decided": "Your decision is on the record.",
    "resolved": "The outcome is on the record.",
    "retracted": "The report is retracted, and no longer counts.",
    "copies": "The report is retracted, but its observation still counts through its copies.",
}


def case(visit: Visit, case_id: str, refused: str | None = None) -> Response:
    """`refused` names the form to show again."""
    service, query = visit.service, visit.load(CaseQuery()) if request.method != "POST" else {}
    dossier = review.dossier(service, case_id, query.get("as_of"))
    evidence, seq = dossier.case.evidence, dossier.last["seq"]
    latest = reading.current_row(service, case_id).seq if "as_of" in query else seq
    upto = min(query.get("upto", latest if latest - seq < _ENTRIES else seq), latest)
    subject = subject_of(evidence, query.get("about"))
    return visit.page(
        "case/page.html",
        dossier=dossier,
        case=dossier.case,
        policy=evidence.policy,
        said=dossier.explanation,
        subject=subject,
        waterfall=waterfall(evidence, subject, whole="steps" in query),
        dots=dots(list(dossier.explanation["frequencies"].values()), subject),
        entries=review.timeline(service, case_id, max(0, upto - _ENTRIES), upto, subject),
        per_page=_ENTRIES,
        seq=seq,
        latest=latest,
        view={name: visit.typed[name] for name in query},
        refused=refused,
        notice=_NOTICES.get(request.args.get("done", "")),
    )


def reports(visit: Visit, case_id: str) -> Response:
    found = history.list_evidence(visit.service, case_id, visit.load(PageQuery()))
    return visit.page("case/all_reports.html", case_id=case_id, found=found)


def decide(visit: Visit, case_id: str) -> Response:
    with visit.keeping_refusal():
        lifecycle.decide(visit.service, visit.key, case_id, visit.load(DecisionTakenSchema()))
        return _done(case_id, "decided")
    return case(visit, case_id, refused="decision")


def resolve(visit: Visit, case_id: str) -> Response:
    with visit.keeping_refusal():
        lifecycle.resolve(
            visit.service, visit.key, case_id, visit.load(OutcomeSchema())["hypothesis"]
        )
        return _done(case_id, "resolved")
    return case(visit, case_id, refused="outcome")


def retraction(visit: Visit, case_id: str, report_id: str) -> Response:
    report = review.one_report(visit.service, case_id, report_id)
    return visit.page("case/retraction.html", case_id=case_id, report=report)


def retract(visit: Visit, case_id: str, report_id: str) -> Response:
    with visit.keeping_refusal():
        form = visit.load(RetractionSchema())
        _, reply = retractions.retract(visit.service, visit.key, case_id, report_id, form)
        return _done(case_id, "copies" if reply["copies_standing"] else "retracted")
    return retraction(visit, case_id, report_id)


def _done(case_id: str, notice: str) -> Response:
    return see_other(url_for("ui.case", case_id=case_id, done=notice, _anchor="top"))
