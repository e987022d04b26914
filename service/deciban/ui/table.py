"""Every page, with the permission that the API asks for the same use case."""

from collections.abc import Callable
from typing import NamedTuple

from flask import Response

from deciban.actions.access.permissions import Permission
from deciban.ui.views import audit, cases, health, login, policies, queue, tests


class Page(NamedTuple):
    method: str
    path: str
    permission: Permission | None
    """None for a page that needs no key."""
    view: Callable[..., Response]


_CASE = "/ui/cases/<id:case_id>"
_PROPOSAL = "/ui/health/<name>/proposals/<proposal_id>"
_RETRACTION = f"{_CASE}/evidence/<id:report_id>/retraction"

PAGES = (
    Page("GET", "/ui/login", None, login.login),
    Page("POST", "/ui/login", None, login.log_in),
    Page("POST", "/ui/logout", Permission.READ_CASES, login.log_out),
    Page("GET", "/ui/", Permission.READ_CASES, queue.queue),
    Page("GET", _CASE, Permission.READ_CASES, cases.case),
    Page("GET", f"{_CASE}/evidence", Permission.READ_CASES, cases.reports),
    Page("POST", f"{_CASE}/decision", Permission.REPORT, cases.decide),
    Page("POST", f"{_CASE}/outcome", Permission.REPORT, cases.resolve),
    Page("GET", _RETRACTION, Permission.REPORT, cases.retraction),
    Page("POST", _RETRACTION, Permission.REPORT, cases.retract),
    Page("GET", "/ui/tests", Permission.READ_ALL, tests.tests),
    Page("GET", "/ui/tests/<id:name>", Permission.READ_ALL, tests.test),
    Page("GET", "/ui/policies", Permission.READ_ALL, policies.policies),
    Page("GET", "/ui/policies/<name>", Permission.READ_ALL, policies.policy),
    Page("POST", "/ui/policies/<name>", Permission.READ_ALL, policies.what_if),
    Page("GET", "/ui/health", Permission.READ_ALL, health.health),
    Page("GET", "/ui/health/<name>", Permission.READ_ALL, health.policy_health),
    Page("POST", "/ui/health/<name>/proposals", Permission.ADMINISTER, health.propose),
    Page("GET", _PROPOSAL, Permission.READ_ALL, health.proposal),
    Page("POST", f"{_PROPOSAL}/activation", Permission.ADMINISTER, health.activate),
    Page("GET", "/ui/audit", Permission.READ_ALL, audit.audit),
    Page("GET", "/ui/audit/checkpoint", Permission.READ_ALL, audit.checkpoint),
    Page("GET", "/ui/audit/export", Permission.READ_ALL, audit.export),
)
