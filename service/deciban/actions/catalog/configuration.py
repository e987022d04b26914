"""The tests and policies in force as one document: reading it, and applying one."""

from collections.abc import Sequence
from typing import Annotated, TypedDict

import orjson

from deciban.actions.catalog.drafts import Applied, Disagreement, drafts_in, version_in_force
from deciban.actions.catalog.publishing import Precondition, because, checked, publish
from deciban.actions.service import Service
from deciban.cases.entries import digest
from deciban.schemas.configuration import ConfigurationRequest
from deciban.storage.catalog import Key
from deciban.weighing.documents import PolicyDocument, TestDocument


class Configuration(TypedDict):
    tests: dict[str, TestDocument]
    policies: dict[str, PolicyDocument]


class ConfigurationReply(TypedDict):
    dry_run: bool
    etag: Annotated[str, "As in the header. Send that of a dry run in `If-Match`."]
    items: list[Applied]


def get_configuration(service: Service) -> Configuration:
    catalog = service.catalog()
    read = catalog.versions
    return {
        "tests": {
            catalog.test(key).name: read.test_document(key, version)
            for key, version in sorted(catalog.tests.items())
        },
        "policies": {
            catalog.policy(key).name: whole(read.policy_document(key, version))
            for key, version in sorted(catalog.policies.items())
        },
    }


def whole(policy: PolicyDocument) -> PolicyDocument:
    """So that applying it keeps nothing of what was learned for the version that it replaces."""
    return {**policy, "joint": policy.get("joint")}


def apply(
    service: Service, key: Key, request: ConfigurationRequest, dry_run: bool, holds: Precondition
) -> ConfigurationReply:
    try:
        if dry_run:
            catalog = service.catalog()
            items = checked(catalog, drafts_in(catalog, request), holds)
        else:
            grounds = because(request.reason)
            items = publish(service, key, lambda now: drafts_in(now, request), grounds, holds=holds)
    except Disagreement as problem:
        raise problem.in_configuration() from None
    versions = [version_in_force(item, dry_run) for item in items]
    return {"dry_run": dry_run, "etag": f'"{tag_of(versions)}"', "items": items}


def tag_of(versions: Sequence[int]) -> str:
    """The ETag of the tests and policies that one request names, at these versions."""
    return digest(orjson.dumps(versions))[:16]
