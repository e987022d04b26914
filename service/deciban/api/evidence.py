"""Evidence."""

from flask import request

from deciban.actions.access.permissions import Permission
from deciban.actions.cases import evidence, report_lists, retractions, reweighings
from deciban.actions.cases.evidence import EvidenceReply
from deciban.actions.cases.report_lists import ListedReport
from deciban.actions.cases.retractions import RetractionReply
from deciban.actions.service import Written
from deciban.api.batches import Batch, BatchItem, BulkReply, batch_response, sweep_response
from deciban.api.metrics import Series, count_evidence, series_of
from deciban.api.routing import Call, Encoded, route
from deciban.schemas import cases
from deciban.schemas.batches import EvidenceBatchRequest
from deciban.schemas.cases import BulkRetractionRequest, RetractionRequest, ReweighingRequest
from deciban.schemas.evidence import EvidenceRequest
from deciban.schemas.fields import checked_part
from deciban.schemas.paging import Page, PageQuery
from deciban.schemas.problems import Problem

_REPORT = {"policy": "card-fraud", "test": "velocity", "result": "positive", "source": "gateway"}
_CASE_ID = cases.case_id()


@route(
    "POST",
    "/v1/cases/<id:case_id>/evidence",
    Permission.REPORT,
    example=_REPORT,
    errors=[409, 410],
)
def post_evidence(call: Call, case_id: str, body: EvidenceRequest) -> Written[EvidenceReply]:
    """Post a report, or several findings from one source.

    Findings are applied all or nothing, with one decision. The same `id`, or the same
    `Idempotency-Key` header, with the same content returns the first reply with 200.
    """
    if "/" in case_id:
        checked_part("case_id", case_id, _CASE_ID)
    if header := request.environ.get("HTTP_IDEMPOTENCY_KEY"):
        sent = checked_part("Idempotency-Key", header.strip('"'))
        if body.id not in (None, sent):
            raise Problem.at(["id"], "Send `id` or `Idempotency-Key`, or the same in both.")
        body.id = sent
    written = evidence.post_evidence(call.service, call.key, case_id, body)
    count_evidence(series_of(written))
    return written


@route("GET", "/v1/cases/<id:case_id>/evidence", Permission.READ_CASES)
def list_evidence(call: Call, case_id: str, query: PageQuery) -> Page[ListedReport]:
    """List a case's reports.

    `status` and `flags` are as they are now. `applied_ratio` is as it was on arrival.
    """
    return report_lists.list_evidence(call.service, case_id, query)


@route(
    "POST",
    "/v1/evidence/batch",
    Permission.REPORT,
    example={"items": [{"case": "order-1042", "id": "event-1", **_REPORT}]},
    large=True,
)
def post_evidence_batch(call: Call, body: EvidenceBatchRequest) -> Encoded[Batch[EvidenceReply]]:
    """Post evidence for many cases.

    Replies are in order, each with its own `status`. A bad item fails alone.
    """
    counted: list[Series] = []

    def drafted(one: Written[EvidenceReply]) -> tuple[BatchItem[EvidenceReply], list[Series]]:
        return BatchItem.of(one.reply, one.status), series_of(one)

    def committed(one: tuple[BatchItem[EvidenceReply], list[Series]]) -> BatchItem[EvidenceReply]:
        item, series = one
        counted.extend(series)
        return item

    replies = evidence.post_batch(call.service, call.key, body.items, drafted)
    response = batch_response(len(body.items), replies, committed)
    count_evidence(counted)
    return response


@route(
    "POST",
    "/v1/cases/<id:case_id>/evidence/<id:report_id>/retraction",
    Permission.REPORT,
    example={"reason": "Sent for the wrong order", "with_copies": True},
)
def retract_report(
    call: Call, case_id: str, report_id: str, body: RetractionRequest
) -> Written[RetractionReply]:
    """Withdraw a report.

    A reporter may withdraw only those that its own key sent.
    """
    return retractions.retract(call.service, call.key, case_id, report_id, body)


@route(
    "POST",
    "/v1/retractions",
    Permission.RETRACT_ANY,
    example={"source": "gauge-7", "reason": "Found out of calibration", "dry_run": True},
)
def retract_in_bulk(call: Call, body: BulkRetractionRequest) -> Encoded[BulkReply]:
    """Withdraw reports across cases."""
    sweep = retractions.retract_in_bulk(call.service, call.key, body)
    return sweep_response(body.dry_run, sweep)


@route(
    "POST",
    "/v1/reweighings",
    Permission.ADMINISTER,
    example={"test": "velocity", "reason": "Ratios revised", "dry_run": True},
)
def reweigh(call: Call, body: ReweighingRequest) -> Encoded[BulkReply]:
    """Move cases to the current versions of their policy and tests."""
    sweep = reweighings.reweigh(call.service, call.key, body)
    return sweep_response(body.dry_run, sweep)
