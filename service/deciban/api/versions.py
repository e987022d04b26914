"""Tests and policies."""

from typing import Any

from marshmallow import Schema

from deciban.actions.access.permissions import Permission
from deciban.actions.cases.batches import Reply
from deciban.actions.catalog import publishing, versions
from deciban.api.routing import Call, Shape, route
from deciban.schemas.explanation_replies import TestExplanation
from deciban.schemas.policies import PolicyNameSchema, PolicySchema
from deciban.schemas.problems import Document, load
from deciban.schemas.queries import DryRunQuery, PageQuery, TestExplanationQuery
from deciban.schemas.replies import page_of
from deciban.schemas.service_replies import DryRun, PublishedPolicy, PublishedTest
from deciban.schemas.tests import TestNameSchema, TestSchema


def _routes(kind: str, one: str, names: Schema, published: type[Schema], **put: Any) -> None:
    """Tests and policies are versioned alike, so they have the same five routes."""
    pages = page_of(published)

    def publish(call: Call, name: str) -> Reply:
        """Publish a version of a KIND.

        201 when that makes a new version. Unchanged content makes none.
        """
        draft = publishing.Draft(kind, load(names, {"name": name})["name"], call.body)
        (made,) = publishing.publish(call.service, call.key, [draft], call.query["dry_run"])
        if call.query["dry_run"]:
            return 200, {"changed": made.changed, "before": made.before, "after": call.body}
        view = versions.get_version(call.service, kind, name, made.version)
        return 201 if made.changed else 200, view

    def list_current(call: Call) -> Document:
        """List the current version of each KIND."""
        return versions.list_current(call.service, kind, call.query)

    def get_current(call: Call, name: str) -> Document:
        """Read a KIND's current version."""
        return versions.get_version(call.service, kind, name)

    def list_versions(call: Call, name: str) -> Document:
        """List a KIND's versions."""
        return versions.list_versions(call.service, kind, name, call.query)

    def get_version(call: Call, name: str, version: int) -> Document:
        """Read one version of a KIND."""
        return versions.get_version(call.service, kind, name, version)

    for view in publish, list_current, get_current, list_versions, get_version:
        view.__name__ += f"_{kind}"
        view.__doc__ = (view.__doc__ or "").replace("KIND", kind)
    read = Permission.READ_ALL
    put_replies: dict[int, Shape] = {201: published, 200: [published, DryRun]}
    route("PUT", one, Permission.ADMINISTER, put_replies, query=DryRunQuery, **put)(publish)
    route("GET", one.rpartition("/")[0], read, {200: pages}, query=PageQuery)(list_current)
    route("GET", one, read, {200: published})(get_current)
    route("GET", f"{one}/versions", read, {200: pages}, query=PageQuery)(list_versions)
    route("GET", f"{one}/versions/<int:version>", read, {200: published})(get_version)


_routes(
    "test",
    "/v1/tests/<id:name>",
    TestNameSchema(),
    PublishedTest,
    body=TestSchema,
    example={
        "sensitivity": 0.9,
        "specificity": 0.95,
        "provenance": {"reference": "2026 Q3 chargeback study"},
    },
)
_routes(
    "policy",
    "/v1/policies/<name>",
    PolicyNameSchema(),
    PublishedPolicy,
    body=PolicySchema,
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


@route(
    "GET",
    "/v1/tests/<id:name>/explanation",
    Permission.READ_ALL,
    {200: TestExplanation},
    query=TestExplanationQuery,
)
def explain_test(call: Call, name: str) -> Document:
    """Say what a test can do.

    Its weights in decibans, its predictive values at a prior, and how many independent results
    reach a threshold.
    """
    return versions.explain_test(call.service, name, call.query)
