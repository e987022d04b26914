"""Changing cases, or refusing because one is missing or busy."""

from collections.abc import Callable, Collection
from typing import TypeVar

from deciban.actions.service import Service
from deciban.cases.case import Case
from deciban.schemas.problems import Problem
from deciban.storage.drafts import Draft

T = TypeVar("T")


class CaseBusy(Problem):
    def __init__(self, case_id: str) -> None:
        super().__init__(503, f"Another writer is holding the case '{case_id}'. Try again.")


def change_all(
    service: Service, ids: Collection[str], work: Callable[[Draft], T], dry_run: bool = False
) -> dict[str, T]:
    done = service.change_cases(ids, work, dry_run=dry_run)
    for case_id in ids:
        if case_id not in done:
            raise CaseBusy(case_id)
    return done


def change_case(service: Service, case_id: str, work: Callable[[Draft, Case], T]) -> T:
    """For a case that must exist."""
    return change_all(service, [case_id], lambda draft: work(draft, existing(draft)))[case_id]


def existing(draft: Draft) -> Case:
    if draft.case is None:
        raise no_such_case(draft.id)
    return draft.case


def no_such_case(case_id: str) -> Problem:
    return Problem(404, f"There is no case '{case_id}'. Ids match exactly, letter case included.")


def no_such_report(case_id: str, report_id: str) -> Problem:
    return Problem(404, f"The case '{case_id}' has no report '{report_id}'.")
