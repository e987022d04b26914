"""Proposals, learned or written by hand."""

from deciban.actions.access.permissions import Permission
from deciban.actions.learning import proposals, reviews
from deciban.actions.learning.proposals import Proposal, ProposalSummary
from deciban.actions.learning.reviews import Review
from deciban.actions.service import Written
from deciban.api.routing import Call, route
from deciban.schemas.configuration import WrittenProposalRequest
from deciban.schemas.learning import CalibrationQuery, ProposalRequest
from deciban.schemas.paging import Page, PageQuery

_POLICY = "/v1/policies/<name>"
_PROPOSAL = f"{_POLICY}/proposals/<proposal>"
_ANY = "/v1/proposals/<proposal>"


@route(
    "POST",
    "/v1/proposals",
    Permission.ADMINISTER,
    status=201,
    large=True,
    example={
        "tests": {"blocklist": {"ratios": {"hit": 30}, "provenance": {"reference": "Q4 audit"}}},
        "reason": "The Q4 audit found more false hits",
    },
)
def write_proposal(call: Call, body: WrittenProposalRequest) -> Review:
    """Propose a configuration. Nothing changes until it is activated."""
    made = proposals.write_proposal(call.service, call.key, body)
    return reviews.review(call.service, made, CalibrationQuery())


@route("GET", "/v1/proposals", Permission.READ_ALL)
def list_all_proposals(call: Call, query: PageQuery) -> Page[ProposalSummary]:
    """List all proposals, newest first."""
    return proposals.list_proposals(call.service, None, query)


@route("GET", _ANY, Permission.READ_ALL)
def review_proposal(call: Call, proposal: str, query: CalibrationQuery) -> Review:
    """Read a proposal with its difference, its backtests and a verdict.

    The backtests are run afresh, so this also shows how it would have done since it was proposed.
    """
    return reviews.review(call.service, proposal, query)


@route("POST", f"{_ANY}/activation", Permission.ADMINISTER, errors=[409])
def activate_any_proposal(call: Call, proposal: str) -> Written[ProposalSummary]:
    """Publish a proposal's drafts as new versions.

    409 if it is not `ready`, or if what it changes has changed since. 403 if approval is required
    and the caller is not someone other than the proposer. Existing cases keep their versions until
    they are re-weighed. Sending it again is safe.
    """
    return proposals.activate(call.service, call.key, proposals.find(call.service, proposal))


@route("DELETE", _ANY, Permission.ADMINISTER)
def delete_any_proposal(call: Call, proposal: str) -> None:
    """Delete a proposal, or stop its fit. What was activated stays published."""
    proposals.delete_proposal(call.service, proposals.find(call.service, proposal))


@route(
    "POST",
    f"{_POLICY}/proposals",
    Permission.ADMINISTER,
    status=202,
    example={},
    errors=[409],
    large=True,
)
def propose(call: Call, name: str, body: ProposalRequest) -> Proposal:
    """Learn tests, a prior and a joint model from outcomes.

    The fit runs in the background. Read the proposal until its `status` is `ready` or `refused`.
    Nothing changes until it is activated.
    """
    return proposals.propose(call.service, call.key, name, body)


@route("GET", f"{_POLICY}/proposals", Permission.READ_ALL)
def list_proposals(call: Call, name: str, query: PageQuery) -> Page[ProposalSummary]:
    """List a policy's proposals, newest first."""
    return proposals.list_proposals(call.service, name, query)


@route("GET", _PROPOSAL, Permission.READ_ALL)
def get_proposal(call: Call, name: str, proposal: str) -> Proposal:
    """Read a proposal, with its report and drafts."""
    return proposals.view_of(proposals.find(call.service, proposal, name))


@route("POST", f"{_PROPOSAL}/activation", Permission.ADMINISTER, errors=[409])
def activate_proposal(call: Call, name: str, proposal: str) -> Written[ProposalSummary]:
    """Activate a policy's proposal.

    It does the same as the call under `/v1/proposals`.
    """
    return proposals.activate(call.service, call.key, proposals.find(call.service, proposal, name))


@route("DELETE", _PROPOSAL, Permission.ADMINISTER)
def delete_proposal(call: Call, name: str, proposal: str) -> None:
    """Delete a proposal, or stop its fit. What was activated stays published."""
    proposals.delete_proposal(call.service, proposals.find(call.service, proposal, name))
