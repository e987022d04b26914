"""The API's query schemas, taking percentages and days as people type them."""

from contextlib import suppress
from datetime import date, timedelta
from typing import Annotated, Any

from marshmallow import ValidationError, fields, validate

from deciban.schemas import learning, queries, trail
from deciban.schemas.fields import Name, Time, Whole
from deciban.schemas.requests import Request

_ROWS = 30
_LARGEST = 2**31 - 1


class Percent(fields.Field[float]):
    """Loads as a fraction. Only a filter may say 0 or 100."""

    def __init__(self, *, ends: bool = False) -> None:
        super().__init__()
        self._least = 0.0 if ends else 1e-15

    def _deserialize(self, value: Any, attr: Any, data: Any, **_: Any) -> float:
        with suppress(ValueError):
            # Rounded, since 0.7 / 100 is not quite the 0.007 that a policy would state.
            fraction = float(f"{float(value.strip().removesuffix('%')) / 100:.15g}")
            if self._least <= fraction <= 1 - self._least:
                return fraction
        span = "above 0 and below 100" if self._least else "from 0 to 100"
        raise ValidationError(f"Type a percentage {span}, such as 2.5.")


class Day(Time):
    """A day in UTC, as its first moment or, with `whole`, the first moment after it."""

    def __init__(self, *, whole: bool = False) -> None:
        super().__init__()
        self._shift = timedelta(days=whole)

    def _deserialize(self, value: Any, attr: Any, data: Any, **_: Any) -> int:
        with suppress(ValueError, OverflowError):
            value = f"{date.fromisoformat(value) + self._shift}T00:00Z"
        return super()._deserialize(value, attr, data)


FromDay = Annotated[int | None, Day()]
UpToDay = Annotated[int | None, Day(whole=True)]


class QueueQuery(queries.CasesQuery):
    limit: Annotated[int, Whole(1, _ROWS)] = _ROWS
    min_probability: Annotated[float | None, Percent(ends=True)] = None
    max_probability: Annotated[float | None, Percent(ends=True)] = None
    since: FromDay = None
    until: UpToDay = None


class TrailQuery(trail.TrailQuery):
    limit: Annotated[int, Whole(1, _ROWS)] = _ROWS
    since: FromDay = None
    until: UpToDay = None


class CalibrationQuery(learning.CalibrationQuery):
    since: FromDay = None
    until: UpToDay = None


class ProposalForm(learning.ProposalRequest):
    prior: Annotated[float | None, Percent()] = None
    since: FromDay = None
    until: UpToDay = None
    hypothesis: None = None
    table: None = None


class CaseQuery(queries.AsOfQuery):
    about: Annotated[str | None, Name()] = None
    steps: Annotated[str | None, Name(validate=validate.OneOf(["all"]))] = None
    upto: Annotated[int | None, Whole(1, _LARGEST)] = None
    """The newest entry on this page of the timeline."""


class VersionQuery(Request):
    version: Annotated[int | None, Whole(1, _LARGEST)] = None


class WhatIfQuery(queries.TestExplanationQuery):
    prior: Annotated[float | None, Percent()] = None
    threshold: Annotated[float | None, Percent()] = None
