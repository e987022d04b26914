"""Queries about the audit trail."""

from typing import Annotated

from marshmallow import validate

from deciban.cases.chain import ENTRY_KINDS
from deciban.schemas.fields import Id, Name, Time, Whole, about
from deciban.schemas.paging import PageQuery
from deciban.schemas.requests import Request

_LARGEST = 2**60


class FeedQuery(PageQuery):
    start: Annotated[int, Whole(0, _LARGEST, metadata=about("The first position wanted."))] = 0


class InclusionQuery(Request):
    position: Annotated[int, Whole(0, _LARGEST)]
    size: Annotated[
        int | None, Whole(1, _LARGEST, metadata=about("Of the tree. The latest by default."))
    ] = None


class ConsistencyQuery(Request):
    old_size: Annotated[int, Whole(1, _LARGEST)]
    size: Annotated[
        int | None, Whole(1, _LARGEST, metadata=about("Of the newer tree. The latest by default."))
    ] = None


class TrailQuery(PageQuery):
    actor: Annotated[str | None, Name()] = None
    kind: Annotated[str | None, Name(validate=validate.OneOf(list(ENTRY_KINDS)))] = None
    case: Annotated[str | None, Id(metadata=about("Its id or its token."))] = None
    test: Annotated[
        str | None,
        Name(metadata=about("Entries that publish this test, report it or take up a version.")),
    ] = None
    policy: Annotated[str | None, Name()] = None
    since: Annotated[int | None, Time(metadata=about("Recorded at or after."))] = None
    until: Annotated[int | None, Time(metadata=about("Recorded before."))] = None


class ExportQuery(Request):
    case: Annotated[
        str | None, Id(metadata=about("Its id or its token. Everything by default."))
    ] = None
    format: Annotated[str, Name(validate=validate.OneOf(["jsonl", "csv"]))] = "jsonl"
    old_size: Annotated[
        int | None, Whole(0, _LARGEST, metadata=about("Adds a consistency proof from this size."))
    ] = None
