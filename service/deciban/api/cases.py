"""Cases."""

from flask import Response

from deciban.actions.access.permissions import Permission
from deciban.actions.cases import evaluation, history, lifecycle, reading
from deciban.actions.cases.batches import Reply
from deciban.api.batches import batch_of, batch_response
from deciban.api.routing import Call, route
from deciban.schemas import replies
from deciban.schemas.batches import OutcomeBatchSchema
from deciban.schemas.cases import DecisionTakenSchema, NewCaseSchema, OutcomeSchema, ReasonSchema
from deciban.schemas.explanation_replies import CaseExplanation
from deciban.schemas.problems import Document
from deciban.schemas.queries import AsOfQuery, CasesQuery, ExplanationQuery, PageQuery

CASE = "/v1/cases/<id:case_id>"


@route(
    "POST",
    "/v1/cases",
    Permission.REPORT,
    {201: replies.Case, 200: replies.Case},
    body=NewCaseSchema,
    example={"id": "order-1042", "policy": "card-fraud", "details": {"amount": 249.9}},
    errors=[409],
)
def open_case(call: Call) -> Reply:
    """Open a case.

    A report that names a policy opens its case by itself, so this is needed only for a prior of
    the case's own, or for details.
    """
    return lifecycle.open_case(call.service, call.key, call.body)


@route(
    "GET",
    "/v1/cases",
    Permission.READ_CASES,
    {200: replies.page_of(replies.Case)},
    query=CasesQuery,
)
def list_cases(call: Call) -> Document:
    """List cases."""
    return reading.list_cases(call.service, call.query)


@route("GET", CASE, Permission.READ_CASES, {200: replies.Case}, query=AsOfQuery)
def get_case(call: Call, case_id: str) -> Document:
    """Read a case, now or as it stood."""
    return reading.get_case(call.service, case_id, call.query.get("as_of"))


@route(
    "GET",
    f"{CASE}/history",
    Permission.READ_CASES,
    {200: replies.page_of(replies.Step)},
    query=PageQuery,
)
def get_history(call: Call, case_id: str) -> Document:
    """List a case's entries."""
    return history.history(call.service, case_id, call.query)


@route(
    "GET",
    f"{CASE}/explanation",
    Permission.READ_CASES,
    {200: CaseExplanation},
    query=ExplanationQuery,
)
def explain_case(call: Call, case_id: str) -> Document:
    """Explain a case, and say which test to run next."""
    query = call.query
    return evaluation.explain_case(call.service, case_id, query.get("as_of"), query["population"])


@route(
    "POST",
    f"{CASE}/decision",
    Permission.REPORT,
    {201: replies.DecisionReply, 200: replies.DecisionReply},
    body=DecisionTakenSchema,
    example={"action": "allow", "seq": 3, "reason": "The cardholder confirmed the order"},
    errors=[409],
)
def decide(call: Call, case_id: str) -> Reply:
    """Record the action really taken.

    Later evidence moves the advice, never this record.
    """
    return lifecycle.decide(call.service, call.key, case_id, call.body)


@route(
    "POST",
    f"{CASE}/outcome",
    Permission.REPORT,
    {201: replies.OutcomeReply, 200: replies.OutcomeReply},
    body=OutcomeSchema,
    example={"hypothesis": "no"},
)
def record_outcome(call: Call, case_id: str) -> Reply:
    """Record which hypothesis was true.

    The same outcome again changes nothing. Another corrects it, on the record.
    """
    return lifecycle.resolve(call.service, call.key, case_id, call.body["hypothesis"])


@route(
    "POST",
    "/v1/outcomes/batch",
    Permission.REPORT,
    {200: batch_of(replies.OutcomeReply)},
    body=OutcomeBatchSchema,
    example={"items": [{"case": "order-1042", "hypothesis": "no"}]},
    large=True,
)
def record_outcomes(call: Call) -> Response:
    """Record many outcomes."""
    items = call.body["items"]
    return batch_response(len(items), lifecycle.resolve_batch(call.service, call.key, items))


@route(
    "POST",
    f"{CASE}/erasure",
    Permission.ADMINISTER,
    {201: replies.ErasureReply},
    body=ReasonSchema,
    example={"reason": "Erasure request 2026-114"},
)
def erase_case(call: Call, case_id: str) -> Reply:
    """Erase all that may identify a person.

    The entries stay, and still verify. The reason is kept, so name nobody in it.
    """
    return 201, lifecycle.erase(call.service, call.key, case_id, call.body["reason"])
