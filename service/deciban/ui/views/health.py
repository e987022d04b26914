"""Whether a policy's probabilities come true, and proposals to mend it."""

from contextlib import suppress

from flask import Response, url_for

from deciban.actions.access.permissions import Permission
from deciban.actions.catalog import versions
from deciban.actions.learning import calibration, proposals
from deciban.schemas.paging import PageQuery
from deciban.schemas.problems import Problem
from deciban.ui.differences import differences
from deciban.ui.forms import CalibrationQuery, ProposalForm
from deciban.ui.pages import page
from deciban.ui.visits import Visit, see_other

_PROPOSAL = "/ui/health/<name>/proposals/<proposal_id>"
_PROPOSALS = 10
_SECONDS_BETWEEN_LOOKS = "3"


@page("GET", "/ui/health", Permission.READ_ALL)
def health(visit: Visit) -> Response:
    found = versions.list_policies(visit.service, visit.load(PageQuery))
    if len(found["items"]) == 1 and "cursor" not in visit.typed:
        return see_other(url_for("ui.policy_health", name=found["items"][0]["name"]))
    return visit.page("health/index.html", found=found)


@page("GET", "/ui/health/<name>", Permission.READ_ALL)
def policy_health(visit: Visit, name: str, refused: str | None = None) -> Response:
    policy, checked = versions.get_policy(visit.service, name), None
    with visit.keeping_refusal():
        checked = calibration.calibration(visit.service, name, visit.load(CalibrationQuery))
    found = proposals.list_proposals(visit.service, name, PageQuery(limit=_PROPOSALS))
    return visit.page(
        "health/policy.html",
        policy=policy,
        checked=checked,
        proposals=found["items"],
        refused=refused,
    )


@page("POST", "/ui/health/<name>/proposals", Permission.ADMINISTER)
def propose(visit: Visit, name: str) -> Response:
    with visit.keeping_refusal():
        made = proposals.propose(visit.service, visit.key, name, visit.load(ProposalForm))
        return see_other(url_for("ui.proposal", name=name, proposal_id=made["id"]))
    return policy_health(visit, name, refused="proposal")


@page("GET", _PROPOSAL, Permission.READ_ALL)
def proposal(visit: Visit, name: str, proposal_id: str) -> Response:
    found, current = proposals.view_of(proposals.find(visit.service, proposal_id, name)), None
    with suppress(Problem):  # a table can found a policy that does not exist yet
        current = versions.get_policy(visit.service, name)
    changes = []
    if current and found["status"] == "ready" and (drafts := found["drafts"]):
        # Thresholds that the costs imply are in the reply, but are no part of the document.
        implied = ("thresholds", "default_action") if "costs" in current else ()
        changes = [
            change
            for change in differences(current, drafts["policy"])
            if not change.where.startswith(implied)
        ]
    shown = visit.page("health/proposal.html", proposal=found, current=current, changes=changes)
    if found["status"] in ("queued", "running") and not visit.problem:
        shown.headers["Refresh"] = _SECONDS_BETWEEN_LOOKS
    return shown


@page("POST", f"{_PROPOSAL}/activation", Permission.ADMINISTER)
def activate(visit: Visit, name: str, proposal_id: str) -> Response:
    with visit.keeping_refusal():
        proposals.activate(
            visit.service, visit.key, proposals.find(visit.service, proposal_id, name)
        )
        return see_other(url_for("ui.proposal", name=name, proposal_id=proposal_id))
    return proposal(visit, name, proposal_id)
