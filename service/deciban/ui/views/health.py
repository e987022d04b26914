"""Whether a policy's probabilities come true, and proposals to mend it."""

from flask import Response, url_for

from deciban.actions.access.permissions import Permission
from deciban.actions.catalog import versions
from deciban.actions.learning import calibration, proposals
from deciban.schemas.paging import PageQuery
from deciban.ui.forms import CalibrationQuery, ProposalForm
from deciban.ui.own_tests import own_tests
from deciban.ui.pages import page
from deciban.ui.visits import Visit, see_other
from deciban.weighing.names import fold

_PROPOSALS = 10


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
    catalog = visit.service.catalog()
    in_force = catalog.policy(fold(name))
    return visit.page(
        "health/policy.html",
        policy=policy,
        in_force=in_force,
        own=own_tests(catalog, in_force),
        checked=checked,
        proposals=found["items"],
        refused=refused,
    )


@page("POST", "/ui/health/<name>/proposals", Permission.ADMINISTER)
def propose(visit: Visit, name: str) -> Response:
    with visit.keeping_refusal():
        made = proposals.propose(visit.service, visit.key, name, visit.load(ProposalForm))
        return see_other(url_for("ui.proposal", proposal_id=made["id"]))
    return policy_health(visit, name, refused="proposal")
