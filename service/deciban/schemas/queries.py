"""Query strings: filters and points in time."""

import re
from dataclasses import dataclass
from typing import Annotated, Any

from marshmallow import fields, validate

from deciban.cases.case_entries import STATUSES
from deciban.schemas.fields import Flag, Name, Time, Whole, about, check_probability
from deciban.schemas.paging import PageQuery
from deciban.schemas.requests import Request
from deciban.weighing.flags import KINDS, FlagKind


class CaseFilter(Request):
    policy: Annotated[str | None, Name()] = None
    action: Annotated[str | None, Name(metadata=about("The action now advised."))] = None
    status: Annotated[str | None, Name(validate=validate.OneOf(STATUSES))] = None
    flag: Annotated[
        FlagKind | None,
        Name(validate=validate.OneOf(KINDS), metadata=about("On a standing report.")),
    ] = None
    test: Annotated[str | None, Name(metadata=about("Has had a report of this test."))] = None
    source: Annotated[str | None, Name(metadata=about("Has had a report from this source."))] = None
    id_prefix: Annotated[str | None, Name()] = None
    min_probability: Annotated[float | None, fields.Float(validate=validate.Range(0, 1))] = None
    max_probability: Annotated[float | None, fields.Float(validate=validate.Range(0, 1))] = None
    since: Annotated[int | None, Time(metadata=about("Opened at or after."))] = None
    until: Annotated[int | None, Time(metadata=about("Opened before."))] = None
    id: str | None = None


class CasesQuery(CaseFilter, PageQuery):
    order: Annotated[
        str | None,
        Name(
            validate=validate.OneOf(["newest", "probability"]),
            metadata=about("By default `probability` with a probability filter, else `newest`."),
        ),
    ] = None


@dataclass(frozen=True)
class AsOf:
    seq: int | None = None
    time: int | None = None


class AsOfField(fields.Field[AsOf]):
    def _deserialize(self, value: Any, attr: Any, data: Any, **_: Any) -> AsOf:
        if re.fullmatch("[0-9]+", value):
            return AsOf(seq=Whole(1, 2**31 - 1).deserialize(value))
        return AsOf(time=Time().deserialize(value))


class AsOfQuery(Request):
    as_of: Annotated[
        AsOf | None, AsOfField(metadata={"type": "string"} | about("A recorded time, or a `seq`."))
    ] = None


class PopulationQuery(Request):
    population: Annotated[int, Whole(1, 10**12, metadata=about("For `frequencies`."))] = 10_000


class ExplanationQuery(AsOfQuery, PopulationQuery):
    pass


class TestExplanationQuery(Request):
    prior: Annotated[
        float | None,
        fields.Float(validate=check_probability, metadata=about("Of the first hypothesis.")),
    ] = None
    threshold: Annotated[float | None, fields.Float(validate=check_probability)] = None
    policy: Annotated[
        str | None, Name(metadata=about("Supplies the prior and the lowest threshold."))
    ] = None


class DryRunQuery(Request):
    dry_run: Annotated[
        bool, Flag(metadata=about("Check the document and show the difference. Store nothing."))
    ] = False
