"""Tests and policies."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from deciban.actions.access.permissions import Permission
from deciban.actions.catalog import publishing, rollback, versions
from deciban.actions.catalog.drafts import Draft, DryRun, version_in_force
from deciban.actions.catalog.lookup import known
from deciban.actions.catalog.publishing import because
from deciban.actions.catalog.rollback import Rollback
from deciban.actions.catalog.versions import (
    PublishedPolicy,
    PublishedTest,
    TestExplanation,
    Version,
)
from deciban.actions.service import Service, Written
from deciban.api.routing import Call, expects, route
from deciban.cases.configuration_entries import Grounds
from deciban.schemas.configuration import (
    RetirementQuery,
    RollbackRequest,
    SentPolicy,
    SentTest,
    TestsQuery,
    UnderPolicyQuery,
)
from deciban.schemas.paging import Page, PageQuery
from deciban.schemas.policies import PolicyName
from deciban.schemas.queries import DryRunQuery, TestExplanationQuery
from deciban.schemas.requests import load
from deciban.schemas.tests import TestName
from deciban.weighing.documents import Kind

T = TypeVar("T", bound=Version)

_TEST, _POLICY = "/v1/tests/<id:name>", "/v1/policies/<name>"


@route(
    "PUT",
    _TEST,
    Permission.ADMINISTER,
    tagged=True,
    large=True,  # for many origins
    example={
        "sensitivity": 0.9,
        "specificity": 0.95,
        "provenance": {"reference": "2026 Q3 chargeback study"},
    },
)
def publish_test(
    call: Call, name: str, body: SentTest, query: DryRunQuery
) -> Written[PublishedTest | DryRun]:
    """Publish a version of a test.

    201 when that makes a new version. Unchanged content makes none.
    """
    grounds = because(body.pop("reason", None))
    draft = Draft("test", load(TestName, {"name": name}).name, body)
    return _put(call, draft, grounds, query, versions.get_test)


@route("GET", "/v1/tests", Permission.READ_ALL)
def list_current_test(call: Call, query: TestsQuery) -> Page[PublishedTest]:
    """List the current version of each test."""
    if query.policy:
        return versions.list_tests_under(call.service, query.policy, query)
    return versions.list_tests(call.service, query)


@route("GET", _TEST, Permission.READ_ALL, tagged=True)
def get_current_test(call: Call, name: str, query: UnderPolicyQuery) -> PublishedTest:
    """Read a test's current version."""
    return _tagged(call, versions.get_test(call.service, name, policy=query.policy))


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
    call: Call, name: str, body: SentPolicy, query: DryRunQuery
) -> Written[PublishedPolicy | DryRun]:
    """Publish a version of a policy.

    201 when that makes a new version. Unchanged content makes none.
    """
    grounds = because(body.pop("reason", None))
    draft = Draft("policy", load(PolicyName, {"name": name}).name, body)
    return _put(call, draft, grounds, query, versions.get_policy)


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


@route(
    "POST",
    f"{_POLICY}/rollback",
    Permission.ADMINISTER,
    tagged=True,
    example={"to": 1, "reason": "Version 2 blocks too many orders"},
)
def roll_back_policy(
    call: Call, name: str, body: RollbackRequest, query: DryRunQuery
) -> Written[Rollback]:
    """Publish an earlier version of a policy again.

    It gives the answers that it gave then: shared tests that have changed since are named in the
    reply, and become the new version's own tests, as they were.
    """
    made = rollback.roll_back(
        call.service, call.key, name, body, dry_run=query.dry_run, holds=_holds
    )
    if version := version_in_force(made.reply, query.dry_run):
        call.etag = f'"{version}"'
    return made


@route("DELETE", _TEST, Permission.ADMINISTER, errors=[409, 412])
def retire_test(call: Call, name: str, query: RetirementQuery) -> None:
    """Retire a test.

    No further case takes it up, and its versions stay. 409 if a policy or a `given` names it.
    """
    _retire(call, "test", name, query)


@route("DELETE", _POLICY, Permission.ADMINISTER, errors=[412])
def retire_policy(call: Call, name: str, query: RetirementQuery) -> None:
    """Retire a policy.

    No further case opens under it. Its cases carry on, and its versions stay.
    """
    _retire(call, "policy", name, query)


def _holds(in_force: Sequence[int]) -> bool:
    return expects(str(in_force[0]) if in_force[0] else None)


def _retire(call: Call, kind: Kind, name: str, query: RetirementQuery) -> None:
    drafts = [Draft(kind, known(call.service.catalog(), kind, name, even_retired=True), None)]
    publishing.publish(
        call.service, call.key, lambda _: drafts, because(query.reason), holds=_holds
    )


def _put(
    call: Call,
    draft: Draft,
    grounds: Grounds,
    query: DryRunQuery,
    get: Callable[[Service, str, int], T],
) -> Written[T | DryRun]:
    if query.dry_run:
        (one,) = publishing.checked(call.service.catalog(), [draft], _holds)
        shown = DryRun(changed=one["changed"], before=one["before"], after=one["after"])
        return Written(shown, False)
    (one,) = publishing.publish(call.service, call.key, lambda _: [draft], grounds, holds=_holds)
    return Written(_tagged(call, get(call.service, draft.name, one["version"])), one["changed"])


def _tagged(call: Call, published: T) -> T:
    call.etag = f'"{published["version"]}"'
    return published
