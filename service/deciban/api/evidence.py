"""Evidence."""

from collections.abc import Iterator

from flask import Response, request

from deciban.actions.access.permissions import Permission
from deciban.actions.cases import evidence, history, retractions, reweighings
from deciban.actions.cases.batches import Reply
from deciban.api.batches import Item, batch_of, batch_response, sweep_response
from deciban.api.metrics import Series, count_evidence, series_of
from deciban.api.routing import Call, checked, route
from deciban.schemas import cases, replies
from deciban.schemas.batches import EvidenceBatchSchema
from deciban.schemas.evidence import EvidenceSchema
from deciban.schemas.fields import Id
from deciban.schemas.problems import Document, Problem
from deciban.schemas.queries import PageQuery

_REPORT = {"policy": "card-fraud", "test": "velocity", "result": "positive", "source": "gateway"}
_CASE_ID, _REPORT_ID = cases.case_id(), Id()


@route(
    "POST",
    "/v1/cases/<id:case_id>/evidence",
    Permission.REPORT,
    {201: replies.EvidenceReply, 200: replies.EvidenceReply},
    body=EvidenceSchema,
    example=_REPORT,
    errors=[409],
)
def post_evidence(call: Call, case_id: str) -> Reply:
    """Post a report, or several findings from one source.

    Findings are applied all or nothing, with one decision. The same `id`, or the same
    `Idempotency-Key` header, with the same content returns the first reply with 200.
    """
    if "/" in case_id:
        checked(_CASE_ID, "case_id", case_id)
    if header := request.environ.get("HTTP_IDEMPOTENCY_KEY"):
        sent = checked(_REPORT_ID, "Idempotency-Key", header.strip('"'))
        if call.body.setdefault("id", sent) != sent:
            raise Problem.at(["id"], "Send `id` or `Idempotency-Key`, or the same in both.")
    status, reply = evidence.post_evidence(call.service, call.key, case_id, call.body)
    count_evidence(series_of(status, reply))
    return status, reply


@route(
    "GET",
    "/v1/cases/<id:case_id>/evidence",
    Permission.READ_CASES,
    {200: replies.page_of(replies.ListedReport)},
    query=PageQuery,
)
def list_evidence(call: Call, case_id: str) -> Document:
    """List a case's reports.

    `status` and `flags` are as they are now. `applied_ratio` is as it was on arrival.
    """
    return history.list_evidence(call.service, case_id, call.query)


@route(
    "POST",
    "/v1/evidence/batch",
    Permission.REPORT,
    {200: batch_of(replies.EvidenceReply)},
    body=EvidenceBatchSchema,
    example={"items": [{"case": "order-1042", "id": "event-1", **_REPORT}]},
    large=True,
)
def post_evidence_batch(call: Call) -> Response:
    """Post evidence for many cases.

    Replies are in order, each with its own `status`. A bad item fails alone.
    """
    items, counted = call.body["items"], list[Series]()

    def encode(reply: Reply) -> tuple[Item, list[Series]]:
        return Item.of(reply), series_of(*reply)

    def committed() -> Iterator[tuple[int, Item | Problem]]:
        for place, result in evidence.post_batch(call.service, call.key, items, encode):
            if isinstance(result, Problem):
                yield place, result
            else:
                counted.extend(result[1])
                yield place, result[0]

    response = batch_response(len(items), committed())
    count_evidence(counted)
    return response


@route(
    "POST",
    "/v1/cases/<id:case_id>/evidence/<id:report_id>/retraction",
    Permission.REPORT,
    {201: replies.RetractionReply, 200: replies.RetractionReply},
    body=cases.RetractionSchema,
    example={"reason": "Sent for the wrong order", "with_copies": True},
)
def retract_report(call: Call, case_id: str, report_id: str) -> Reply:
    """Withdraw a report.

    A reporter may withdraw only those that its own key sent.
    """
    return retractions.retract(call.service, call.key, case_id, report_id, call.body)


@route(
    "POST",
    "/v1/retractions",
    Permission.RETRACT_ANY,
    {200: replies.BulkReply},
    body=cases.BulkRetractionSchema,
    example={"source": "gauge-7", "reason": "Found out of calibration", "dry_run": True},
)
def retract_in_bulk(call: Call) -> Response:
    """Withdraw reports across cases."""
    sweep = retractions.retract_in_bulk(call.service, call.key, call.body)
    return sweep_response(call.body["dry_run"], sweep)


@route(
    "POST",
    "/v1/reweighings",
    Permission.ADMINISTER,
    {200: replies.BulkReply},
    body=cases.ReweighingSchema,
    example={"test": "velocity", "reason": "Ratios revised", "dry_run": True},
)
def reweigh(call: Call) -> Response:
    """Move cases to the current versions of their policy and tests."""
    sweep = reweighings.reweigh(call.service, call.key, call.body)
    return sweep_response(call.body["dry_run"], sweep)
