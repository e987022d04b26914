"""Query strings: paging, filters and points in time."""

import re
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import orjson
from marshmallow import ValidationError, fields, validate

from deciban.schemas import limits
from deciban.schemas.cases import STATUSES
from deciban.schemas.fields import (
    Flag,
    Name,
    Strict,
    Time,
    Whole,
    about,
    check_probability,
    checked_name,
    checked_number,
)
from deciban.schemas.problems import Document, Problem
from deciban.weighing.flags import KINDS

Row = TypeVar("Row")

_BAD_CURSOR = "Send the `next` of the previous page unchanged, with the same filters."


class Cursor(fields.String):
    """Loads as the sort key of the last item seen, which `unpack` then checks."""

    def _deserialize(self, value: Any, attr: Any, data: Any, **_: Any) -> Any:
        try:
            return orjson.loads(urlsafe_b64decode(value + "=="))
        except ValueError:
            raise ValidationError(_BAD_CURSOR) from None


def unpack(cursor: Any, *kinds: type) -> list[Any] | None:
    """A cursor's parts, checked to be of these types and safe to hand to a database."""
    if cursor is None:
        return None
    try:
        if not isinstance(cursor, list) or [type(part) for part in cursor] != list(kinds):
            raise ValidationError(_BAD_CURSOR)
        for part in cursor:
            if isinstance(part, str):
                checked_name(part[: limits.NAME_LENGTH])
            if "\x00" in str(part) or (type(part) is not str and abs(checked_number(part)) > 4e18):
                raise ValidationError(_BAD_CURSOR)
    except ValidationError:
        raise Problem.at(["cursor"], _BAD_CURSOR) from None
    return cursor


def page(
    rows: Sequence[Row],
    limit: int,
    view: Callable[[Row], Document],
    sort_key: Callable[[Row], Sequence[Any]],
) -> Document:
    """A list reply from up to `limit` + 1 rows. The spare row shows that there is more."""
    cursor = None
    if len(rows) > limit:
        cursor = urlsafe_b64encode(orjson.dumps(sort_key(rows[limit - 1]))).decode().rstrip("=")
    return {"items": [view(row) for row in rows[:limit]], "next": cursor}


class PageQuery(Strict):
    limit = Whole(1, limits.PAGE_ITEMS, load_default=100)
    cursor = Cursor(metadata=about("The `next` of the previous page."))


class CasesQuery(PageQuery):
    policy = Name()
    action = Name(metadata=about("The action now advised."))
    status = Name(validate=validate.OneOf(STATUSES))
    flag = Name(validate=validate.OneOf(KINDS), metadata=about("On a standing report."))
    test = Name(metadata=about("Has had a report of this test."))
    source = Name(metadata=about("Has had a report from this source."))
    id_prefix = Name()
    min_probability = fields.Float(validate=validate.Range(0, 1))
    max_probability = fields.Float(validate=validate.Range(0, 1))
    since = Time(metadata=about("Opened at or after."))
    until = Time(metadata=about("Opened before."))
    order = Name(
        validate=validate.OneOf(["newest", "probability"]),
        metadata=about("By default `probability` with a probability filter, else `newest`."),
    )


@dataclass(frozen=True)
class AsOf:
    seq: int | None = None
    time: int | None = None


class AsOfField(fields.Field[AsOf]):
    def _deserialize(self, value: Any, attr: Any, data: Any, **_: Any) -> AsOf:
        if re.fullmatch("[0-9]+", value):
            return AsOf(seq=Whole(1, 2**31 - 1).deserialize(value))
        return AsOf(time=Time().deserialize(value))


class AsOfQuery(Strict):
    as_of = AsOfField(metadata={"type": "string"} | about("A recorded time, or a `seq`."))


class PopulationQuery(Strict):
    population = Whole(1, 10**12, load_default=10_000, metadata=about("For `frequencies`."))


class ExplanationQuery(AsOfQuery, PopulationQuery):
    pass


class TestExplanationQuery(Strict):
    prior = fields.Float(validate=check_probability, metadata=about("Of the first hypothesis."))
    threshold = fields.Float(validate=check_probability)
    policy = Name(metadata=about("Supplies the prior and the lowest threshold."))


class DryRunQuery(Strict):
    dry_run = Flag(metadata=about("Check the document and show the difference. Store nothing."))
