"""Publishing tests and policies as immutable numbered versions, and retiring them."""

from collections.abc import Callable, Sequence
from typing import cast

import sqlalchemy as sa

from deciban.actions.catalog.drafts import Applied, Draft, compared, cross_check, is_stale
from deciban.actions.service import Service
from deciban.cases.chain import Chain, Stamp
from deciban.cases.configuration_entries import (
    Grounds,
    PolicyFacts,
    PolicyPublished,
    PolicyRetired,
    Published,
    Retired,
    TestFacts,
    TestPublished,
    TestRetired,
)
from deciban.schemas.problems import Problem
from deciban.storage.catalog import Catalog, Key
from deciban.storage.database import Unavailable
from deciban.weighing.documents import PolicyDocument, TestDocument
from deciban.weighing.names import fold

Precondition = Callable[[Sequence[int]], bool]
"""Whether the sender expects these versions to be in force, where 0 stands for none."""

_ATTEMPTS = 20


def because(reason: str | None) -> Grounds:
    return {"reason": reason} if reason else {}


def checked(
    catalog: Catalog, drafts: Sequence[Draft], holds: Precondition = lambda versions: True
) -> list[Applied]:
    """What publishing would do, unless it would refuse."""
    items = [compared(catalog, draft) for draft in drafts]
    for draft, item in zip(drafts, items, strict=True):
        if item["changed"] and is_stale(catalog, draft):
            detail = f"The {draft.kind} '{item['name']}' has changed since this was drawn up."
            raise Problem(409, f"{detail} Draw it up again.")
    changes = [item for item in items if item["changed"]]
    if changes and not holds(in_force(catalog, drafts)):
        raise Problem(
            412,
            "Someone has published a version since you read this, so nothing was changed. "
            "Read it again, and send the new ETag in If-Match.",
        )
    cross_check(catalog, changes)
    return items


def in_force(catalog: Catalog, drafts: Sequence[Draft]) -> list[int]:
    return [catalog.current(draft.kind).get(fold(draft.name), 0) for draft in drafts]


def publish(
    service: Service,
    key: Key,
    drafts: Callable[[Catalog], Sequence[Draft]],
    grounds: Grounds,
    *,
    holds: Precondition = lambda versions: True,
    also: Callable[[sa.Connection, Sequence[Applied]], None] | None = None,
) -> list[Applied]:
    """All or none, each name at most once, in one transaction with `also`.

    The checks take long, so they hold no lock, and are made again if another publishes meanwhile.
    """

    def append(connection: sa.Connection, catalog: Catalog, chain: Chain) -> bool:
        if len(catalog.history) != len(seen.history):
            return False
        for item in changes:
            chain.append(_entry(item, grounds), Stamp(key.name, service.now()))
        if also:
            also(connection, items)
        return True

    for _ in range(_ATTEMPTS):
        seen = service.catalog()
        items = checked(seen, drafts(seen), holds)
        changes = [item for item in items if item["changed"]]
        if changes and service.settings.require_approval and "proposal" not in grounds:
            raise Problem(
                403,
                "This service requires approval. Send the change to POST /v1/proposals, or add "
                "--propose to the command, and ask someone else to activate it.",
            )
        if not (changes or also) or service.change_configuration(append):
            return items
    raise Unavailable("Others keep publishing at the same time.")


def _entry(item: Applied, grounds: Grounds) -> Published | Retired:
    document = item["after"]
    if item["kind"] == "test":
        test: TestFacts = {"test": item["name"], "version": item["version"], **grounds}
        if document is None:
            return TestRetired(test, {})
        return TestPublished({**test, "document": cast(TestDocument, document)}, {})
    policy: PolicyFacts = {"policy": item["name"], "version": item["version"], **grounds}
    if document is None:
        return PolicyRetired(policy, {})
    return PolicyPublished({**policy, "document": cast(PolicyDocument, document)}, {})
