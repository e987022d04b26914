"""Proposals, learned or written by hand: what each would do, and activating it."""

from dataclasses import dataclass

from flask import Response, url_for

from deciban.actions.access.approval import check_may_approve
from deciban.actions.access.permissions import Permission
from deciban.actions.catalog.drafts import Draft, compared, is_stale
from deciban.actions.learning import proposals, reviews
from deciban.schemas.learning import CalibrationQuery
from deciban.schemas.paging import PageQuery
from deciban.schemas.problems import Problem
from deciban.storage.catalog import Catalog
from deciban.ui.differences import Difference, differences
from deciban.ui.pages import page
from deciban.ui.visits import Visit, see_other
from deciban.weighing.names import fold

_PROPOSAL = "/ui/proposals/<proposal_id>"
_SECONDS_BETWEEN_LOOKS = 2


@dataclass
class Change:
    draft: Draft
    differences: list[Difference]
    """From the version that it was drawn up from, which is what its proposer meant."""
    in_force: int | None
    stale: bool


@page("GET", "/ui/proposals", Permission.READ_ALL)
def all_proposals(visit: Visit) -> Response:
    found = proposals.list_proposals(visit.service, None, visit.load(PageQuery))
    return visit.page("proposals/index.html", found=found)


@page("GET", _PROPOSAL, Permission.READ_ALL)
def proposal(visit: Visit, proposal_id: str) -> Response:
    service, catalog = visit.service, visit.service.catalog()
    review, drafts = reviews.review(service, proposal_id, CalibrationQuery()), []
    if review["status"] in ("ready", "activated"):
        drafts = proposals.drafts_of(proposals.find(service, proposal_id))
    shown = visit.page(
        "proposals/page.html",
        proposal=review,
        changes=[_change(catalog, draft) for draft in drafts],
        barred=_why_barred(visit, review["created_by"]),
    )
    if review["status"] in ("queued", "running") and not visit.problem:
        # Without an address, a browser whose own has an anchor would only scroll to it.
        address = url_for("ui.proposal", proposal_id=proposal_id)
        shown.headers["Refresh"] = f"{_SECONDS_BETWEEN_LOOKS}; url={address}"
    return shown


@page("POST", f"{_PROPOSAL}/activation", Permission.ADMINISTER)
def activate(visit: Visit, proposal_id: str) -> Response:
    with visit.keeping_refusal():
        proposals.activate(visit.service, visit.key, proposals.find(visit.service, proposal_id))
        return see_other(url_for("ui.proposal", proposal_id=proposal_id))
    return proposal(visit, proposal_id)


def _change(catalog: Catalog, draft: Draft) -> Change:
    key, base = fold(draft.name), None
    if draft.base:
        base = catalog.versions.entry(draft.kind, key, draft.base).facts["document"]
    return Change(
        draft,
        differences(base, draft.document) if draft.document else [],
        in_force=catalog.current(draft.kind).get(key),
        stale=is_stale(catalog, draft) and compared(catalog, draft)["changed"],
    )


def _why_barred(visit: Visit, proposer: str) -> str | None:
    if not visit.may("ADMINISTER"):
        return "Only an admin can activate it."
    try:
        check_may_approve(visit.service, visit.key, proposer)
    except Problem as refusal:
        return refusal.detail
    return None
