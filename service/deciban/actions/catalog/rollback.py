"""Publishing an earlier version of a policy again, so that it gives the answers that it gave."""

from typing import Annotated, TypedDict

from deciban.actions.catalog.configuration import whole
from deciban.actions.catalog.drafts import Applied, Draft
from deciban.actions.catalog.lookup import known, policy_named
from deciban.actions.catalog.publishing import Precondition, because, checked, publish
from deciban.actions.service import Service, Written
from deciban.schemas.configuration import RollbackRequest
from deciban.storage.catalog import Catalog, Key
from deciban.weighing.documents import with_own_tests
from deciban.weighing.names import fold
from deciban.weighing.policies import Policy


class ChangedTest(TypedDict):
    test: str
    was: Annotated[int, "Its version then."]
    now: Annotated[int | None, "Null if it is retired."]


class Rollback(Applied):
    changed_tests: Annotated[
        list[ChangedTest],
        "Shared tests that have changed since. Unless `current_tests` was sent, the new version "
        "has each as it was then, as a test of its own.",
    ]


def roll_back(
    service: Service,
    key: Key,
    name: str,
    request: RollbackRequest,
    *,
    dry_run: bool,
    holds: Precondition,
) -> Written[Rollback]:
    catalog = service.catalog()
    known(catalog, "policy", name, even_retired=True)
    policy = policy_named(catalog, name, request.to, "to")

    def drafts(now: Catalog) -> list[Draft]:
        changed = () if request.current_tests else _changed_since(now, policy)
        document = now.versions.policy_document(policy.key, policy.version)
        then = {t["test"]: now.versions.test_document(fold(t["test"]), t["was"]) for t in changed}
        return [Draft("policy", policy.name, whole(with_own_tests(document, then)))]

    if dry_run:
        (made,) = checked(catalog, drafts(catalog), holds)
    else:
        grounds = because(request.reason)
        grounds["rollback_to"] = request.to
        (made,) = publish(service, key, drafts, grounds, holds=holds)
    reply: Rollback = {**made, "changed_tests": _changed_since(catalog, policy)}
    return Written(reply, made["changed"] and not dry_run)


def _changed_since(catalog: Catalog, policy: Policy) -> list[ChangedTest]:
    return [
        {"test": test.name, "was": test.version, "now": catalog.tests.get(key)}
        for key, test in sorted(catalog.first_met_by(policy).fitting(policy).items())
        if not test.own and catalog.tests.get(key) != test.version
    ]
