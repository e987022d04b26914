"""Tests and policies."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from deciban.actions.access.permissions import Permission
from deciban.actions.catalog import publishing, versions
from deciban.actions.catalog.publishing import Draft, DryRun
from deciban.actions.catalog.versions import (
    PublishedPolicy,
    PublishedTest,
    TestExplanation,
    Version,
)
from deciban.actions.service import Service, Written
from deciban.api.routing import Call, expects, route
from deciban.schemas.paging import Page, PageQuery
from deciban.schemas.policies import PolicyName
from deciban.schemas.queries import DryRunQuery, TestExplanationQuery
from deciban.schemas.requests import load
from deciban.schemas.tests import TestName
from deciban.weighing.documents import PolicyDocument, TestDocument

T = TypeVar("T", bound=Version)

_TEST, _POLICY = "/v1/tests/<id:name>", "/v1/policies/<name>"


@route(
    "PUT",
    _TEST,
    Permission.ADMINISTER,
    tagged=True,
    example={
        "sensitivity": 0.9,
        "specificity": 0.95,
        "provenance": {"reference": "2026 Q3 chargeback study"},
    },
)
def publish_test(
    call: Call, name: str, body: TestDocument, query: DryRunQuery
) -> Written[PublishedTest | DryRun]:
    """Publish a version of a test.

    201 when that makes a new version. Unchanged content makes none.
    """
    draft = Draft("test", load(TestName, {"name": name}).name, body)
    return _put(call, draft, query, versions.get_test)


@route("GET", "/v1/tests", Permission.READ_ALL)
def list_current_test(call: Call, query: PageQuery) -> Page[PublishedTest]:
    """List the current version of each test."""
    return versions.list_tests(call.service, query)


@route("GET", _TEST, Permission.READ_ALL, tagged=True)
def get_current_test(call: Call, name: str) -> PublishedTest:
    """Read a test's current version."""
    return _tagged(call, versions.get_test(call.service, name))


@route("GET", f"{_TEST}/versions", Permission.READ_ALL)
def list_versions_test(call: Call, name: str, query: PageQuery) -> Page[PublishedTest]:
    """List a test's versions."""
    return versions.list_tests(call.service, query, name)


@route("GET", f"{_TEST}/versions/<int:version>", Permission.READ_ALL)
def get_version_test(call: Call, name: str, version: int) -> PublishedTest:
    """Read one version of a test."""
    return versions.get_test(call.service, name, version)


@route(
    "PUT",
    _POLICY,
    Permission.ADMINISTER,
    tagged=True,
    large=True,  # for a learned model
    example={
        "prior": {"probability": 0.01, "low": 0.001, "high": 0.1, "basis": "2026 chargeback rate"},
        "default_action": "allow",
        "thresholds": [
            {"action": "review", "probability": 0.1},
            {"action": "block", "probability": 0.7},
        ],
    },
)
def publish_policy(
    call: Call, name: str, body: PolicyDocument, query: DryRunQuery
) -> Written[PublishedPolicy | DryRun]:
    """Publish a version of a policy.

    201 when that makes a new version. Unchanged content makes none.
    """
    draft = Draft("policy", load(PolicyName, {"name": name}).name, body)
    return _put(call, draft, query, versions.get_policy)


@route("GET", "/v1/policies", Permission.READ_ALL)
def list_current_policy(call: Call, query: PageQuery) -> Page[PublishedPolicy]:
    """List the current version of each policy."""
    return versions.list_policies(call.service, query)


@route("GET", _POLICY, Permission.READ_ALL, tagged=True)
def get_current_policy(call: Call, name: str) -> PublishedPolicy:
    """Read a policy's current version."""
    return _tagged(call, versions.get_policy(call.service, name))


@route("GET", f"{_POLICY}/versions", Permission.READ_ALL)
def list_versions_policy(call: Call, name: str, query: PageQuery) -> Page[PublishedPolicy]:
    """List a policy's versions."""
    return versions.list_policies(call.service, query, name)


@route("GET", f"{_POLICY}/versions/<int:version>", Permission.READ_ALL)
def get_version_policy(call: Call, name: str, version: int) -> PublishedPolicy:
    """Read one version of a policy."""
    return versions.get_policy(call.service, name, version)


@route("GET", f"{_TEST}/explanation", Permission.READ_ALL)
def explain_test(call: Call, name: str, query: TestExplanationQuery) -> TestExplanation:
    """Say what a test can do.

    Its weights in decibans, its predictive values at a prior, and how many independent results
    reach a threshold.
    """
    return versions.explain_test(call.service, name, query)


def _put(
    call: Call, draft: Draft, query: DryRunQuery, get: Callable[[Service, str, int], T]
) -> Written[T | DryRun]:
    def holds(in_force: Sequence[int]) -> bool:
        return expects(str(in_force[0]) if in_force[0] else None)

    (made,) = publishing.publish(call.service, call.key, [draft], query.dry_run, holds)
    if query.dry_run:
        return Written(
            DryRun(changed=made.changed, before=made.before, after=draft.document), False
        )
    return Written(_tagged(call, get(call.service, draft.name, made.version)), made.changed)


def _tagged(call: Call, published: T) -> T:
    call.etag = f'"{published["version"]}"'
    return published
