"""The API's query schemas, taking percentages and days as people type them."""

from contextlib import suppress
from datetime import date, timedelta
from typing import Any

from marshmallow import ValidationError, fields, validate

from deciban.schemas import learning, queries, trail
from deciban.schemas.fields import Id, Name, Strict, Time, Whole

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


class QueueQuery(queries.CasesQuery):
    limit = Whole(1, _ROWS, load_default=_ROWS)
    min_probability = Percent(ends=True)  # type: ignore[assignment]
    max_probability = Percent(ends=True)  # type: ignore[assignment]
    since = Day()
    until = Day(whole=True)


class TrailQuery(trail.TrailQuery):
    limit = Whole(1, _ROWS, load_default=_ROWS)
    since = Day()
    until = Day(whole=True)


class CalibrationQuery(learning.CalibrationQuery):
    since = Day()
    until = Day(whole=True)


class ProposalForm(Strict):
    prior = Percent()
    since = Day()
    until = Day(whole=True)


class CaseQuery(queries.AsOfQuery):
    about = Name()
    steps = Name(validate=validate.OneOf(["all"]))
    upto = Whole(1, _LARGEST)
    """The newest entry on this page of the timeline."""


class VersionQuery(Strict):
    version = Whole(1, _LARGEST)


class WhatIfQuery(Strict):
    prior = Percent()
    threshold = Percent()
    policy = Name()


class PathParts(Strict):
    case_id = Id()
    report_id = Id()
    name = Id()
    proposal_id = Id()
