"""Listing cases."""

from deciban.actions.cases.expiry import expire_due
from deciban.actions.cases.replies import CaseView, case_view
from deciban.actions.service import Service
from deciban.schemas.paging import Page
from deciban.schemas.queries import CasesQuery
from deciban.storage import case_lists
from deciban.storage.case_lists import Likelihood
from deciban.storage.cases import ShownCase


def list_cases(service: Service, query: CasesQuery) -> Page[CaseView]:
    expire_due(service)
    by_range = (query.min_probability, query.max_probability) != (None, None)
    with service.database.snapshot() as connection:
        if query.order == "probability" or (by_range and not query.order):
            rows = case_lists.likeliest(connection, query, query.after(Likelihood), query.limit + 1)
            return query.page(rows, _view, lambda row: Likelihood(row.probability, row.key))
        rows = case_lists.newest(connection, query, query.after(int), query.limit + 1)
        return query.page(rows, _view, lambda row: row.key)


def _view(row: ShownCase) -> CaseView:
    return case_view(row, row.last)
