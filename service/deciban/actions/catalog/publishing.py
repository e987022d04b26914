"""Publishing tests and policies as immutable numbered versions."""

from collections.abc import Sequence
from dataclasses import dataclass

import orjson
import sqlalchemy as sa

from deciban.actions.cases.transactions import change_configuration
from deciban.actions.catalog import cross_checks
from deciban.actions.service import Service
from deciban.cases.entries import Chain, Stamp
from deciban.schemas.policies import build_policy
from deciban.schemas.problems import Document, Problem
from deciban.schemas.tests import build_test
from deciban.storage import configuration
from deciban.storage.catalog import Catalog, Key
from deciban.weighing.names import fold


@dataclass(frozen=True)
class Draft:
    kind: str
    """`test` or `policy`."""
    name: str
    document: Document
    """As its schema loaded it."""
    base: int | None = None
    """The version that it was drawn up from, or 0 for none. A change since then is refused."""


@dataclass(frozen=True)
class Publication:
    version: int
    changed: bool
    before: Document | None


class Incoherent(Problem):
    """A draft that does not agree with the other tests and policies."""

    def __init__(self, draft: Draft, problem: Problem) -> None:
        super().__init__(problem.status, problem.detail, problem.errors)
        self.draft = draft


def publish(
    service: Service, key: Key, drafts: Sequence[Draft], dry_run: bool = False
) -> list[Publication]:
    """All or none, each name at most once. Unchanged content makes no new version."""

    def work(connection: sa.Connection, catalog: Catalog, chain: Chain) -> list[Publication]:
        tests = {name: catalog.test(name) for name in catalog.tests}
        policies = {name: catalog.policy(name) for name in catalog.policies}
        publications, changed = [], []
        for draft in drafts:
            kind, name, folded = draft.kind, draft.name.strip(), fold(draft.name)
            version, before = catalog.current(kind).get(folded, 0), None
            if version:
                body = configuration.published(connection, kind, folded, version).body
                name, before = body[kind], body["document"]  # a name keeps its first spelling
            document = orjson.loads(orjson.dumps(draft.document))
            if is_new := document != before:
                if draft.base not in (None, version):
                    detail = f"The {kind} '{name}' has changed since this was drawn up."
                    raise Problem(409, f"{detail} Draw it up again from version {version}.")
                version += 1
                changed.append(
                    (draft, folded, {kind: name, "version": version, "document": document})
                )
                if kind == "test":
                    tests[folded] = build_test(name, version, document)
                else:
                    policies[folded] = build_policy(name, version, document)
            publications.append(Publication(version, is_new, before))
        for draft, folded, facts in changed:
            kind = draft.kind
            try:
                if kind == "test":
                    cross_checks.check_test(tests[folded], tests, policies)
                else:
                    cross_checks.check_policy(policies[folded], tests)
            except Problem as problem:
                raise Incoherent(draft, problem) from None
            if not dry_run:
                chain.append(f"{kind}_published", Stamp(key.name, service.now()), facts, {})
                configuration.add_version(connection, kind, folded, facts["version"], chain.seq)
        return publications

    return change_configuration(service, work)
