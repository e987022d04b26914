"""What callers send as evidence, to a case or to an evaluation."""

from typing import Any

from marshmallow import ValidationError, fields

from deciban.schemas import limits
from deciban.schemas.cases import OpeningSchema, case_id
from deciban.schemas.fields import (
    ByName,
    Details,
    Id,
    Many,
    Name,
    Number,
    Strict,
    Time,
    about,
    checked_name,
    checked_number,
)


class Reading(fields.Field[str | float]):
    """A result's name, or a numeric value for a test with bins."""

    def deserialize(self, value: Any, attr: Any = None, data: Any = None, **_: Any) -> Any:
        if isinstance(value, str):
            return checked_name(value)
        if type(value) in (int, float):
            return checked_number(value)
        raise ValidationError(
            "Send a result's name or a number. Leave out a test that was not run."
        )


def findings(least: int = 1) -> ByName:
    return ByName(
        Reading(metadata={"type": ["string", "number"]}),
        limits.OBSERVATIONS,
        least,
        metadata=about("Several results from one source, by test.", {"velocity": "positive"}),
    )


class ReportSchema(Strict):
    """Either `test` with a `result` or `value`, or `findings`."""

    id = Id(metadata=about("Makes a retry safe. It need only be unique within the case."))
    test = Name()
    result = Name()
    value = Number(metadata=about("In place of `result`, for a test with `bins`."))
    findings = findings()
    source = Name(metadata=about("Who says so. The key's name by default."))
    origin = Name(metadata=about("The original measurement or bulletin. The source by default."))
    observed_at = Time()
    details = Details()


class EvidenceSchema(ReportSchema):
    """Either `test` with a `result` or `value`, or `findings`."""

    policy = Name(metadata=about("Opens the case if it is new."))
    segment = Name(metadata=about("The segment in which a new case opens."))


class EvidenceItemSchema(EvidenceSchema):
    case = case_id(required=True)


class EvaluationItemSchema(OpeningSchema):
    evidence = Many(fields.Nested(ReportSchema), limits.OBSERVATIONS)
    findings = findings(least=0)
    source = Name(metadata=about("Of `findings`."))
    origin = Name(metadata=about("Of `findings`."))
    observed_at = Time(metadata=about("Of `findings`."))


class EvaluationSchema(EvaluationItemSchema):
    policy = Name(required=True)
