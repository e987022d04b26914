"""The queue of cases."""

from flask import Response

from deciban.actions.access.permissions import Permission
from deciban.actions.cases import lists
from deciban.actions.cases.replies import CaseView
from deciban.cases.case_entries import STATUSES
from deciban.schemas.paging import Page
from deciban.schemas.requests import fields_of
from deciban.ui.forms import QueueQuery
from deciban.ui.pages import page
from deciban.ui.visits import Visit
from deciban.weighing.names import fold

EFFORT = 50_000
"""Cases looked at for one page. A person would rather wait a moment than ask again."""


@page("GET", "/ui/", Permission.READ_CASES)
def queue(visit: Visit) -> Response:
    service, catalog = visit.service, visit.service.catalog()
    # Whoever looks for one case wants it whatever its status.
    status = visit.typed.get("status", "all" if "id_prefix" in visit.typed else "open")
    order = visit.typed.get("order", "probability")
    found: Page[CaseView] = {"items": [], "next": None}
    with visit.keeping_refusal():
        query = visit.load(QueueQuery, status=None if status == "all" else status, order=order)
        found = lists.list_cases(service, query, EFFORT)
    policies = [catalog.policy(key) for key in sorted(catalog.policies) if visit.may("READ_ALL")]
    return visit.page(
        "queue.html",
        rows=[
            (case, catalog.versions.policy_at(fold(case["policy"]), case["policy_version"]))
            for case in found["items"]
        ],
        next=found["next"],
        status=status,
        statuses=[*STATUSES, "all"],
        policies=[policy.name for policy in policies],
        actions=sorted({action for policy in policies for action in policy.actions}),
        filtered=visit.typed.keys() & set(fields_of(QueueQuery)) - {"status", "order", "cursor"},
        any_case=_may_hold_any(found)
        or _may_hold_any(lists.list_cases(service, QueueQuery(limit=1))),
    )


def _may_hold_any(found: Page[CaseView]) -> bool:
    return bool(found["items"] or found["next"])
