"""Publishing tests and policies as immutable numbered versions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, TypedDict, cast

import orjson
import sqlalchemy as sa

from deciban.actions.catalog import cross_checks
from deciban.actions.service import Service
from deciban.cases.chain import Chain, Stamp
from deciban.cases.configuration_entries import PolicyPublished, Published, TestPublished
from deciban.schemas.configuration import SECTIONS, ConfigurationRequest
from deciban.schemas.policies import build_policy
from deciban.schemas.problems import Fault, Problem, pointer
from deciban.schemas.tests import build_test
from deciban.storage import configuration
from deciban.storage.catalog import Catalog, Key
from deciban.weighing.documents import Kind, PolicyDocument, TestDocument, VersionDocument
from deciban.weighing.names import fold


@dataclass(frozen=True)
class Draft:
    kind: Kind
    name: str
    document: VersionDocument
    base: int | None = None
    """The version that it was drawn up from, or 0 for none. A change since then is refused."""


@dataclass(frozen=True)
class Publication:
    version: int
    changed: bool
    before: VersionDocument | None


class DryRun(TypedDict):
    changed: bool
    before: VersionDocument | None
    after: VersionDocument


class Applied(DryRun):
    kind: Kind
    name: str
    version: Annotated[int, "The one in force afterwards."]


class ConfigurationReply(TypedDict):
    dry_run: bool
    items: list[Applied]


class Disagreement(Problem):
    """A draft that does not agree with the other tests and policies."""

    def __init__(self, draft: Draft, problem: Problem) -> None:
        super().__init__(problem.status, problem.detail, problem.errors)
        self.draft = draft


def apply(
    service: Service, key: Key, request: ConfigurationRequest, dry_run: bool
) -> ConfigurationReply:
    drafts = [Draft("test", name, document) for name, document in request.tests.items()]
    drafts += [Draft("policy", name, document) for name, document in request.policies.items()]
    try:
        made = publish(service, key, drafts, dry_run)
    except Disagreement as problem:
        place = pointer([SECTIONS[problem.draft.kind], problem.draft.name])
        errors: list[Fault] = [{**one, "pointer": place + one["pointer"]} for one in problem.errors]
        raise Problem(problem.status, problem.detail, errors) from None
    items: list[Applied] = [
        {
            "kind": draft.kind,
            "name": draft.name,
            "version": one.version,
            "changed": one.changed,
            "before": one.before,
            "after": draft.document,
        }
        for draft, one in zip(drafts, made, strict=True)
    ]
    return {"dry_run": dry_run, "items": items}


def publish(
    service: Service, key: Key, drafts: Sequence[Draft], dry_run: bool = False
) -> list[Publication]:
    """All or none, each name at most once. Unchanged content makes no new version."""

    def work(connection: sa.Connection, catalog: Catalog, chain: Chain) -> list[Publication]:
        publications, changed = [], []
        for draft in drafts:
            name, before = draft.name.strip(), None
            if version := catalog.current(draft.kind).get(fold(name), 0):
                current = configuration.published(connection, draft.kind, fold(name), version)
                name, before = current.name, current.facts["document"]  # its first spelling stays
            document = orjson.loads(orjson.dumps(draft.document))
            if is_new := document != before:
                if draft.base not in (None, version):
                    detail = f"The {draft.kind} '{name}' has changed since this was drawn up."
                    raise Problem(409, f"{detail} Draw it up again from version {version}.")
                version += 1
                changed.append((draft, _entry(draft.kind, name, version, document)))
            publications.append(Publication(version, is_new, before))
        _cross_check(catalog, changed)
        for _, entry in () if dry_run else changed:
            chain.append(entry, Stamp(key.name, service.now()))
        return publications

    return service.change_configuration(work)


def _entry(kind: Kind, name: str, version: int, document: VersionDocument) -> Published:
    if kind == "test":
        test = cast(TestDocument, document)
        return TestPublished({"test": name, "version": version, "document": test}, {})
    policy = cast(PolicyDocument, document)
    return PolicyPublished({"policy": name, "version": version, "document": policy}, {})


def _cross_check(catalog: Catalog, changed: Sequence[tuple[Draft, Published]]) -> None:
    tests = {name: catalog.test(name) for name in catalog.tests}
    policies = {name: catalog.policy(name) for name in catalog.policies}
    for _, entry in changed:
        name, version = entry.name, entry.facts["version"]
        if isinstance(entry, TestPublished):
            tests[fold(name)] = build_test(name, version, entry.facts["document"])
        else:
            policies[fold(name)] = build_policy(name, version, entry.facts["document"])
    for draft, entry in changed:
        try:
            if isinstance(entry, TestPublished):
                cross_checks.check_test(tests[fold(entry.name)], tests, policies)
            else:
                cross_checks.check_policy(policies[fold(entry.name)], tests)
        except Problem as problem:
            raise Disagreement(draft, problem) from None
