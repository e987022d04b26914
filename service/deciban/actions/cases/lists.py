"""Listing cases."""

from deciban.actions.cases.expiry import expire_due
from deciban.actions.cases.replies import CaseView, case_view
from deciban.actions.service import Service
from deciban.schemas.paging import Page, cursor_at
from deciban.schemas.queries import CasesQuery
from deciban.storage import case_lists
from deciban.storage.case_filters import Likelihood
from deciban.storage.case_lists import Stretch

EFFORT_AN_ITEM = 100
LEAST_EFFORT = 2000


def list_cases(service: Service, query: CasesQuery, effort: int = 0) -> Page[CaseView]:
    """A page comes back short, with a `next`, once it has looked at `effort` cases.

    That is never less than the usual effort for its `limit`.
    """
    expire_due(service)
    limit, effort = query.limit, max(effort, EFFORT_AN_ITEM * query.limit, LEAST_EFFORT)
    by_range = (query.min_probability, query.max_probability) != (None, None)
    found: Stretch[int] | Stretch[Likelihood]
    with service.database.snapshot() as connection:
        if query.order == "probability" or (by_range and not query.order):
            found = case_lists.likeliest(connection, query, query.after(Likelihood), limit, effort)
        else:
            found = case_lists.newest(connection, query, query.after(int), limit, effort)
        rows = case_lists.shown(connection, found.keys)
    return {
        "items": [case_view(row, row.last) for row in rows],
        "next": None if found.end is None else cursor_at(found.end),
    }
