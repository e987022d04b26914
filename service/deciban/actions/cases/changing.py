"""Changing one case that must exist."""

from collections.abc import Callable
from typing import TypeVar

from deciban.actions.service import Service
from deciban.cases.case import Case
from deciban.schemas.problems import Problem
from deciban.storage.drafts import Draft

T = TypeVar("T")


def change_case(service: Service, case_id: str, work: Callable[[Draft, Case], T]) -> T:
    return service.change_cases([case_id], lambda draft: work(draft, existing(draft)))[case_id]


def existing(draft: Draft) -> Case:
    if draft.case is None:
        raise no_such_case(draft.id)
    return draft.case


def no_such_case(case_id: str) -> Problem:
    return Problem(404, f"There is no case '{case_id}'. Ids match exactly, letter case included.")


def no_such_report(case_id: str, report_id: str) -> Problem:
    return Problem(404, f"The case '{case_id}' has no report '{report_id}'.")
