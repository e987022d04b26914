"""Publishing tests and policies as immutable numbered versions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, TypedDict, cast

import orjson
import sqlalchemy as sa

from deciban.actions.catalog.cross_checks import CrossChecks
from deciban.actions.service import Service
from deciban.cases.chain import Chain, Stamp
from deciban.cases.configuration_entries import PolicyPublished, Published, TestPublished
from deciban.cases.entries import digest
from deciban.schemas.configuration import SECTIONS, ConfigurationRequest
from deciban.schemas.policies import build_policy
from deciban.schemas.problems import Fault, Problem, pointer
from deciban.schemas.tests import build_test
from deciban.storage.catalog import Catalog, Key
from deciban.storage.database import Unavailable
from deciban.weighing.documents import Kind, PolicyDocument, TestDocument, VersionDocument
from deciban.weighing.names import fold

Precondition = Callable[[Sequence[int]], bool]
"""Whether the sender expects these versions to be in force, where 0 stands for none."""

_ATTEMPTS = 20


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
    etag: Annotated[str, "As in the header. Send that of a dry run in `If-Match`."]
    items: list[Applied]


class Disagreement(Problem):
    """A draft that does not agree with the other tests and policies."""

    def __init__(self, draft: Draft, problem: Problem) -> None:
        super().__init__(problem.status, problem.detail, problem.errors)
        self.draft = draft


def apply(
    service: Service, key: Key, request: ConfigurationRequest, dry_run: bool, holds: Precondition
) -> ConfigurationReply:
    drafts = [Draft("test", name, document) for name, document in request.tests.items()]
    drafts += [Draft("policy", name, document) for name, document in request.policies.items()]
    try:
        made = publish(service, key, drafts, dry_run, holds)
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
    in_force = [one.version - (dry_run and one.changed) for one in made]
    return {"dry_run": dry_run, "etag": f'"{tag_of(in_force)}"', "items": items}


def publish(
    service: Service,
    key: Key,
    drafts: Sequence[Draft],
    dry_run: bool = False,
    holds: Precondition = lambda versions: True,
) -> list[Publication]:
    """All or none, each name at most once. Unchanged content makes no new version.

    The checks take long, so they hold no lock, and are made again if another publishes meanwhile.
    """
    for _ in range(_ATTEMPTS):
        checked = service.catalog()
        publications, changed = _compared(checked, drafts)
        if changed and not holds([one.version - one.changed for one in publications]):
            raise Problem(
                412,
                "Someone has published a version since you read this, so nothing was changed. "
                "Read it again, and send the new ETag in If-Match.",
            )
        _cross_check(checked, changed)
        if dry_run or not changed or _append(service, key, checked, [one for _, one in changed]):
            return publications
    raise Unavailable("Others keep publishing at the same time.")


def tag_of(versions: Sequence[int]) -> str:
    """The ETag of the tests and policies that one request names, at these versions."""
    return digest(orjson.dumps(versions))[:16]


def _append(service: Service, key: Key, checked: Catalog, entries: Sequence[Published]) -> bool:
    def work(connection: sa.Connection, catalog: Catalog, chain: Chain) -> bool:
        if current := (catalog.tests, catalog.policies) == (checked.tests, checked.policies):
            for entry in entries:
                chain.append(entry, Stamp(key.name, service.now()))
        return current

    return service.change_configuration(work)


def _compared(
    catalog: Catalog, drafts: Sequence[Draft]
) -> tuple[list[Publication], list[tuple[Draft, Published]]]:
    """What each draft does, and the entries of those that change something."""
    publications, changed = [], []
    for draft in drafts:
        name, before = draft.name.strip(), None
        if version := catalog.current(draft.kind).get(fold(name), 0):
            current = catalog.versions.entry(draft.kind, fold(name), version)
            name, before = current.name, current.facts["document"]  # its first spelling stays
        document = orjson.loads(orjson.dumps(draft.document))
        if is_new := document != before:
            if draft.base not in (None, version):
                detail = f"The {draft.kind} '{name}' has changed since this was drawn up."
                raise Problem(409, f"{detail} Draw it up again from version {version}.")
            version += 1
            changed.append((draft, _entry(draft.kind, name, version, document)))
        publications.append(Publication(version, is_new, before))
    return publications, changed


def _entry(kind: Kind, name: str, version: int, document: VersionDocument) -> Published:
    if kind == "test":
        test = cast(TestDocument, document)
        return TestPublished({"test": name, "version": version, "document": test}, {})
    policy = cast(PolicyDocument, document)
    return PolicyPublished({"policy": name, "version": version, "document": policy}, {})


def _cross_check(catalog: Catalog, changed: Sequence[tuple[Draft, Published]]) -> None:
    if not changed:
        return
    tests = {name: catalog.test(name) for name in catalog.tests}
    policies = {name: catalog.policy(name) for name in catalog.policies}
    for _, entry in changed:
        name, version = entry.name, entry.facts["version"]
        if isinstance(entry, TestPublished):
            tests[fold(name)] = build_test(name, version, entry.facts["document"])
        else:
            policies[fold(name)] = build_policy(name, version, entry.facts["document"])
    checks = CrossChecks(tests, policies)
    for draft, entry in changed:
        try:
            if isinstance(entry, TestPublished):
                checks.check_test(tests[fold(entry.name)])
            else:
                checks.check_policy(policies[fold(entry.name)])
        except Problem as problem:
            raise Disagreement(draft, problem) from None
