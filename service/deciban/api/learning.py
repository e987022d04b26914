"""Learning from outcomes, and checking a policy against them."""

from deciban.actions.access.permissions import Permission
from deciban.actions.learning import backtest, calibration, proposals
from deciban.actions.learning.backtest import Backtest
from deciban.actions.learning.calibration import Calibration
from deciban.actions.learning.proposals import Proposal, ProposalSummary
from deciban.actions.service import Written
from deciban.api.routing import Call, route
from deciban.schemas.learning import BacktestRequest, CalibrationQuery, ProposalRequest
from deciban.schemas.paging import Page, PageQuery

_POLICY = "/v1/policies/<name>"
_PROPOSAL = f"{_POLICY}/proposals/<proposal>"


@route("GET", f"{_POLICY}/calibration", Permission.READ_ALL)
def get_calibration(call: Call, name: str, query: CalibrationQuery) -> Calibration:
    """Check a policy against what happened.

    With outcomes: a reliability table, each test's declared against its observed accuracy, and the
    pairs of tests that agree more than the policy allows for. Without: each test's result rates by
    source, predicted against observed.
    """
    return calibration.calibration(call.service, name, query)


@route(
    "POST",
    f"{_POLICY}/backtest",
    Permission.READ_ALL,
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
def run_backtest(call: Call, name: str, body: BacktestRequest) -> Backtest:
    """Run a draft policy or draft tests over stored cases, changing nothing.

    `before` is what each case was advised, and `after` what the drafts would advise. Evidence that
    came after a case's outcome counts in neither.
    """
    return backtest.backtest(call.service, name, body)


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
    return proposals.get_proposal(call.service, name, proposal)


@route("POST", f"{_PROPOSAL}/activation", Permission.ADMINISTER, errors=[409])
def activate_proposal(call: Call, name: str, proposal: str) -> Written[ProposalSummary]:
    """Publish a proposal's tests and policy as new versions.

    409 if it is not `ready`, or if any of them has changed since it was fitted. Existing cases keep
    their versions until they are re-weighed. Sending it again is safe.
    """
    return proposals.activate(call.service, call.key, name, proposal)


@route("DELETE", _PROPOSAL, Permission.ADMINISTER)
def delete_proposal(call: Call, name: str, proposal: str) -> None:
    """Delete a proposal, or stop its fit. What was activated stays published."""
    proposals.delete_proposal(call.service, name, proposal)
