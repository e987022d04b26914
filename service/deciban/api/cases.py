"""Cases."""

from deciban.actions.access.permissions import Permission
from deciban.actions.cases import erasure, explanations, history, lifecycle, lists, opening, reading
from deciban.actions.cases.erasure import ErasureReply
from deciban.actions.cases.explanations import CaseExplanation
from deciban.actions.cases.history import StepView
from deciban.actions.cases.lifecycle import DecisionReply, OutcomeReply
from deciban.actions.cases.replies import CaseView
from deciban.actions.service import Written
from deciban.api.batches import Batch, BatchItem, batch_response
from deciban.api.routing import Call, Encoded, route
from deciban.schemas.batches import OutcomeBatchRequest
from deciban.schemas.cases import (
    DecisionTakenRequest,
    NewCaseRequest,
    OutcomeRequest,
    ReasonRequest,
)
from deciban.schemas.paging import Page, PageQuery
from deciban.schemas.queries import AsOfQuery, CasesQuery, ExplanationQuery

CASE = "/v1/cases/<id:case_id>"


@route(
    "POST",
    "/v1/cases",
    Permission.REPORT,
    example={"id": "order-1042", "policy": "card-fraud", "details": {"amount": 249.9}},
    errors=[409, 410],
)
def open_case(call: Call, body: NewCaseRequest) -> Written[CaseView]:
    """Open a case.

    A report that names a policy opens its case by itself, so this is needed only for a prior of
    the case's own, or for details.
    """
    return opening.open_case(call.service, call.key, body)


@route("GET", "/v1/cases", Permission.READ_CASES)
def list_cases(call: Call, query: CasesQuery) -> Page[CaseView]:
    """List cases.

    Where few cases fit the filters, a page can be short or empty. Go on until `next` is null.
    """
    return lists.list_cases(call.service, query)


@route("GET", CASE, Permission.READ_CASES)
def get_case(call: Call, case_id: str, query: AsOfQuery) -> CaseView:
    """Read a case, now or as it stood."""
    return reading.get_case(call.service, case_id, query.as_of)


@route("GET", f"{CASE}/history", Permission.READ_CASES)
def get_history(call: Call, case_id: str, query: PageQuery) -> Page[StepView]:
    """List a case's entries."""
    return history.history(call.service, case_id, query)


@route("GET", f"{CASE}/explanation", Permission.READ_CASES, computes=True)
def explain_case(call: Call, case_id: str, query: ExplanationQuery) -> CaseExplanation:
    """Explain a case, and say which test to run next."""
    return explanations.explain_case(call.service, case_id, query)


@route(
    "POST",
    f"{CASE}/decision",
    Permission.REPORT,
    example={"action": "allow", "seq": 3, "reason": "The cardholder confirmed the order"},
    errors=[409],
)
def decide(call: Call, case_id: str, body: DecisionTakenRequest) -> Written[DecisionReply]:
    """Record the action really taken.

    Later evidence moves the advice, never this record.
    """
    return lifecycle.decide(call.service, call.key, case_id, body)


@route(
    "POST",
    f"{CASE}/outcome",
    Permission.REPORT,
    example={"hypothesis": "no"},
    errors=[409],
)
def record_outcome(call: Call, case_id: str, body: OutcomeRequest) -> Written[OutcomeReply]:
    """Record which hypothesis was true.

    The same outcome again changes nothing. Another corrects it, on the record. Going back to one
    that was corrected needs a `reason`, so that a late retry cannot undo the correction.
    """
    return lifecycle.resolve(call.service, call.key, case_id, body)


@route(
    "POST",
    "/v1/outcomes/batch",
    Permission.REPORT,
    example={"items": [{"case": "order-1042", "hypothesis": "no"}]},
    large=True,
)
def record_outcomes(call: Call, body: OutcomeBatchRequest) -> Encoded[Batch[OutcomeReply]]:
    """Record many outcomes."""
    replies = lifecycle.resolve_batch(call.service, call.key, body.items)
    return batch_response(len(body.items), replies, lambda one: BatchItem.of(one.reply, one.status))


@route(
    "POST",
    f"{CASE}/erasure",
    Permission.ADMINISTER,
    status=201,
    example={"reason": "Erasure request 2026-114"},
)
def erase_case(call: Call, case_id: str, body: ReasonRequest) -> ErasureReply:
    """Erase all that may identify a person.

    The entries stay, and still verify. The reason is kept, so name nobody in it.
    """
    return erasure.erase(call.service, call.key, case_id, body.reason)


@route("DELETE", f"{CASE}/erasure", Permission.ADMINISTER)
def allow_erased_id(call: Call, case_id: str) -> None:
    """Let the id of an erased case be used again, for a new case."""
    erasure.allow_again(call.service, call.key, case_id)
