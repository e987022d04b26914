"""Queries about the audit trail."""

from marshmallow import validate

from deciban.schemas.fields import Id, Name, Strict, Time, Whole, about
from deciban.schemas.queries import PageQuery

CASE_KINDS = (
    "opened",
    "reported",
    "retracted",
    "expired",
    "reweighed",
    "decided",
    "resolved",
    "erased",
)
CONFIGURATION_KINDS = (
    "test_published",
    "policy_published",
    "key_created",
    "key_revoked",
    "webhook_created",
    "webhook_deleted",
)

_LARGEST = 2**60


class FeedQuery(PageQuery):
    start = Whole(0, _LARGEST, load_default=0, metadata=about("The first position wanted."))


class InclusionQuery(Strict):
    position = Whole(0, _LARGEST, required=True)
    size = Whole(1, _LARGEST, metadata=about("Of the tree. The latest by default."))


class ConsistencyQuery(Strict):
    old_size = Whole(1, _LARGEST, required=True)
    size = Whole(1, _LARGEST, metadata=about("Of the newer tree. The latest by default."))


class TrailQuery(PageQuery):
    actor = Name()
    kind = Name(validate=validate.OneOf(CASE_KINDS + CONFIGURATION_KINDS))
    case = Id(metadata=about("Its id or its token."))
    test = Name(metadata=about("Entries that publish this test, report it or take up a version."))
    policy = Name()
    since = Time(metadata=about("Recorded at or after."))
    until = Time(metadata=about("Recorded before."))


class ExportQuery(Strict):
    case = Id(metadata=about("Its id or its token. Everything by default."))
    format = Name(validate=validate.OneOf(["jsonl", "csv"]), load_default="jsonl")
    old_size = Whole(0, _LARGEST, metadata=about("Adds a consistency proof from this size."))
