"""The shapes of replies about the configuration and the trail, for the OpenAPI document."""

from marshmallow import Schema

from deciban.schemas.explanation_replies import ResultWeight
from deciban.schemas.keys import ROLES
from deciban.schemas.policies import PolicySchema
from deciban.schemas.replies import (
    by_name,
    list_of,
    nested,
    number,
    one_of,
    text,
    time,
    truth,
    whole,
)
from deciban.schemas.tests import TestSchema


class Published(Schema):
    name = text()
    version = whole()
    published_at = time()
    published_by = text()


class PublishedTest(Published, TestSchema):
    results = by_name(nested(ResultWeight))


class PublishedPolicy(Published, PolicySchema):
    """With `costs`, `thresholds` and `default_action` are the ones that the costs imply."""


class DryRun(Schema):
    changed = truth()
    before = by_name(null=True)
    after = by_name()


class Key(Schema):
    name = text()
    role = one_of(ROLES)
    sources = list_of(text(), null=True)
    created_at = time()


class CreatedKey(Key):
    key = text("Shown only this once.")


class Webhook(Schema):
    id = text()
    url = text("Only its host, unless an admin asks.")
    created_at = time()
    pending = whole()
    failed = whole("Events given up. They can be retried.")


class CreatedWebhook(Webhook):
    secret = text("Shown only this once.")


class UndeliveredEvent(Schema):
    id = text()
    event = by_name()
    status = one_of(("pending", "failed"))
    attempts = whole()
    next_attempt_at = time(null=True)
    error = text(null=True)


class Retried(Schema):
    retried = whole()


class FeedItem(Schema):
    position = whole()
    entry = text("The leaf is the UTF-8 of this string.")


class Proof(Schema):
    size = whole()
    root = text("In hex, as are the others.")
    proof = list_of(text())


class InclusionProof(Proof):
    position = whole()
    leaf_hash = text()


class ConsistencyProof(Proof):
    old_size = whole()
    old_root = text()


class TrailItem(Schema):
    position = whole()
    seq = whole()
    kind = text()
    recorded_at = time()
    actor = text()
    case = text("Null for the configuration and for an erased case.", null=True)
    token = text(null=True)
    hash = text()
    entry = by_name()
    private = by_name(null=True)
    before = by_name(description="For the configuration.", null=True, optional=True)
    after = by_name(null=True, optional=True)


class Health(Schema):
    status = text()
    sealing_lag = number("Seconds.", optional=True)
