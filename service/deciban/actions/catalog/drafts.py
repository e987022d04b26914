"""Drafts of tests and policies: what each would change, and whether they would all agree."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, TypedDict, cast

import orjson

from deciban.actions.catalog.cross_checks import CrossChecks
from deciban.actions.catalog.lookup import known
from deciban.schemas.configuration import SECTIONS, ConfigurationRequest
from deciban.schemas.policies import build_policy
from deciban.schemas.problems import Fault, Problem, pointer
from deciban.schemas.tests import build_test
from deciban.storage.catalog import Catalog
from deciban.weighing.documents import (
    Kind,
    PolicyDocument,
    TestDocument,
    VersionDocument,
    own_tests_in,
    with_own_tests,
)
from deciban.weighing.names import fold


@dataclass(frozen=True)
class Draft:
    kind: Kind
    name: str
    document: VersionDocument | None
    """None retires it."""
    base: int | None = None
    """The version that it was drawn up from, or 0 for none. A change since then is refused."""


class DryRun(TypedDict):
    changed: bool
    before: VersionDocument | None
    after: Annotated[VersionDocument | None, "Null if it is retired."]


class Applied(DryRun):
    kind: Kind
    name: str
    version: Annotated[int, "Its last, afterwards."]


class Disagreement(Problem):
    """A draft that does not agree with the other tests and policies."""

    def __init__(self, draft: Applied, problem: Problem) -> None:
        super().__init__(problem.status, problem.detail, problem.errors)
        self._place = pointer([SECTIONS[draft["kind"]], draft["name"]])

    def in_configuration(self) -> Problem:
        errors: list[Fault] = [{**e, "pointer": self._place + e["pointer"]} for e in self.errors]
        return Problem(self.status, self.detail, errors)


def drafts_in(catalog: Catalog, request: ConfigurationRequest) -> list[Draft]:
    going: dict[Kind, list[str]] = {
        "test": request.retire.get("tests", []),
        "policy": request.retire.get("policies", []),
    }
    for kind, names in going.items():
        for name in names:
            known(catalog, kind, name, ["retire", SECTIONS[kind]], even_retired=True)
    return [
        *(Draft("test", name, test) for name, test in request.tests.items()),
        *(policy_draft(catalog, name, policy) for name, policy in request.policies.items()),
        *(Draft(kind, name, None) for kind, names in going.items() for name in names),
    ]


def policy_draft(catalog: Catalog, name: str, sent: PolicyDocument) -> Draft:
    """What was learned stays, unless `sent` has learned parts of its own, or `joint: null`.

    Nobody writes those by hand, and losing them would make the policy overconfident.
    """
    version = catalog.policies.get(fold(name))
    if not version or "joint" in sent or _learned_tests(sent):
        return Draft("policy", name, sent)
    before = catalog.versions.policy_document(fold(name), version)
    defined = set(map(fold, own_tests_in(sent)))
    kept = {n: test for n, test in _learned_tests(before).items() if fold(n) not in defined}
    whole = with_own_tests(sent, kept, learned=True)
    if "joint" in before:
        if set(map(fold, before["hypotheses"])) != set(map(fold, sent["hypotheses"])):
            detail = "The learned model is of other hypotheses. Drop it with `joint: null`."
            raise Problem.at(["policies", name, "hypotheses"], detail)
        whole = {**whole, "joint": before["joint"]}
    return Draft("policy", name, whole)


def _learned_tests(policy: PolicyDocument) -> dict[str, TestDocument]:
    return {n: t for n, t in own_tests_in(policy).items() if policy["tests"][n].get("learned")}


def based(catalog: Catalog, draft: Draft) -> Draft:
    """So that it is refused if another version is published first."""
    return replace(draft, base=catalog.current(draft.kind).get(fold(draft.name), 0))


def is_stale(catalog: Catalog, draft: Draft) -> bool:
    return draft.base not in (None, based(catalog, draft).base)


def compared(catalog: Catalog, draft: Draft) -> Applied:
    """Unchanged content makes no new version."""
    name, key, before = draft.name.strip(), fold(draft.name), None
    if version := catalog.latest(draft.kind, key):
        last = catalog.versions.entry(draft.kind, key, version)
        name = last.name  # its first spelling stays
        before = last.facts["document"] if key in catalog.current(draft.kind) else None
    after = orjson.loads(orjson.dumps(draft.document))
    if after and not after.get("joint"):
        after.pop("joint", None)
    changed = after != before
    if changed and after and before and "costs" in before:
        # A reply names the default action that the costs imply, and may have been sent back.
        changed = after != {"default_action": catalog.policy(key).default_action, **before}
    return {
        "kind": draft.kind,
        "name": name,
        "version": version + bool(changed and after),
        "changed": changed,
        "before": before,
        "after": after,
    }


def version_in_force(item: Applied, dry_run: bool) -> int:
    """Once the call that gave this item has ended, or 0 for none."""
    if not item["before" if dry_run else "after"]:
        return 0
    return item["version"] - bool(dry_run and item["changed"] and item["after"])


def cross_check(catalog: Catalog, changes: Sequence[Applied]) -> None:
    if not changes:
        return
    tests = {name: catalog.test(name) for name in catalog.tests}
    policies = {name: catalog.policy(name) for name in catalog.policies}
    for one in changes:
        name, version, document = one["name"], one["version"], one["after"]
        if document is None:
            del (tests if one["kind"] == "test" else policies)[fold(name)]
        elif one["kind"] == "test":
            tests[fold(name)] = build_test(name, version, cast(TestDocument, document))
        else:
            policies[fold(name)] = build_policy(name, version, cast(PolicyDocument, document))
    checks = CrossChecks(tests, policies)
    for one in sorted(changes, key=lambda one: one["after"] is not None):
        key = fold(one["name"])
        try:
            if one["kind"] == "policy" and key in policies:
                checks.check_policy(policies[key])
            elif one["kind"] == "test" and key in tests:
                checks.check_test(tests[key])
            elif one["kind"] == "test":
                checks.check_unused(key)
        except Problem as problem:
            raise Disagreement(one, problem) from None
