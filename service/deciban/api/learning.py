"""Learning from outcomes, and checking a policy against them."""

from flask import Response

from deciban.actions.access.permissions import Permission
from deciban.actions.cases.batches import Reply
from deciban.actions.learning import backtest, calibration, proposals
from deciban.api.routing import Call, route
from deciban.schemas import learning_replies as replies
from deciban.schemas.learning import BacktestRequestSchema, CalibrationQuery, ProposalRequestSchema
from deciban.schemas.problems import Document
from deciban.schemas.queries import PageQuery
from deciban.schemas.replies import page_of

_POLICY = "/v1/policies/<name>"
_PROPOSAL = f"{_POLICY}/proposals/<proposal>"


@route(
    "GET",
    f"{_POLICY}/calibration",
    Permission.READ_ALL,
    {200: replies.Calibration},
    query=CalibrationQuery,
)
def get_calibration(call: Call, name: str) -> Document:
    """Check a policy against what happened.

    With outcomes: a reliability table, each test's declared against its observed accuracy, and the
    pairs of tests that agree more than the policy allows for. Without: each test's result rates by
    source, predicted against observed.
    """
    return calibration.calibration(call.service, name, call.query)


@route(
    "POST",
    f"{_POLICY}/backtest",
    Permission.READ_ALL,
    {200: replies.Backtest},
    body=BacktestRequestSchema,
    example={
        "tests": {
            "velocity": {
                "sensitivity": 0.8,
                "specificity": 0.9,
                "provenance": {"reference": "2026 Q4 chargeback study"},
            }
        }
    },
    errors=[409],
    large=True,
)
def run_backtest(call: Call, name: str) -> Document:
    """Run a draft policy or draft tests over stored cases, changing nothing.

    `before` is what each case was advised, and `after` what the drafts would advise. Evidence that
    came after a case's outcome counts in neither.
    """
    return backtest.backtest(call.service, name, call.body)


@route(
    "POST",
    f"{_POLICY}/proposals",
    Permission.ADMINISTER,
    {202: replies.Proposal},
    body=ProposalRequestSchema,
    example={},
    errors=[409],
    large=True,
)
def propose(call: Call, name: str) -> Reply:
    """Learn tests, a prior and a joint model from outcomes.

    The fit runs in the background. Read the proposal until its `status` is `ready` or `refused`.
    Nothing changes until it is activated.
    """
    return 202, proposals.propose(call.service, call.key, name, call.body)


@route(
    "GET",
    f"{_POLICY}/proposals",
    Permission.READ_ALL,
    {200: page_of(replies.ProposalSummary)},
    query=PageQuery,
)
def list_proposals(call: Call, name: str) -> Document:
    """List a policy's proposals, newest first."""
    return proposals.list_proposals(call.service, name, call.query)


@route("GET", _PROPOSAL, Permission.READ_ALL, {200: replies.Proposal})
def get_proposal(call: Call, name: str, proposal: str) -> Document:
    """Read a proposal, with its report and drafts."""
    return proposals.get_proposal(call.service, name, proposal)


@route(
    "POST",
    f"{_PROPOSAL}/activation",
    Permission.ADMINISTER,
    {201: replies.ProposalSummary, 200: replies.ProposalSummary},
    errors=[409],
)
def activate_proposal(call: Call, name: str, proposal: str) -> Reply:
    """Publish a proposal's tests and policy as new versions.

    409 if it is not `ready`, or if any of them has changed since it was fitted. Existing cases keep
    their versions until they are re-weighed. Sending it again is safe.
    """
    return proposals.activate(call.service, call.key, name, proposal)


@route("DELETE", _PROPOSAL, Permission.ADMINISTER, {204: None})
def delete_proposal(call: Call, name: str, proposal: str) -> Response:
    """Delete a proposal, or stop its fit. What was activated stays published."""
    proposals.delete_proposal(call.service, name, proposal)
    return Response(status=204)
