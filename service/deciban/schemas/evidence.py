"""What callers send as evidence, to a case or to an evaluation."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any

from marshmallow import ValidationError, fields

from deciban.cases.case_entries import Details
from deciban.schemas import limits
from deciban.schemas.cases import OpeningRequest, case_id
from deciban.schemas.configuration import version_number
from deciban.schemas.fields import (
    ByName,
    DetailsField,
    Id,
    Many,
    Name,
    Number,
    Time,
    about,
    checked_number,
)
from deciban.schemas.problems import Path, Problem
from deciban.schemas.requests import Request, schema_of

_result = Name().deserialize


class Reading(fields.Field[str | float]):
    """A result's name, or a numeric value for a test with bins."""

    def deserialize(self, value: Any, attr: Any = None, data: Any = None, **_: Any) -> Any:
        if isinstance(value, str):
            return _result(value)
        if type(value) in (int, float):
            return checked_number(value)
        raise ValidationError(
            "Send a result's name or a number. Leave out a test that was not run."
        )


def _findings(least: int) -> ByName:
    return ByName(
        Reading(metadata={"type": ["string", "number"]}),
        limits.OBSERVATIONS,
        least,
        metadata=about("Several results from one source, by test.", {"velocity": "positive"}),
    )


Findings = dict[str, str | float]
"""By test: a result's name or a value."""


class ReportRequest(Request):
    """Either `test` with a `result` or `value`, or `findings`."""

    id: Annotated[
        str | None,
        Id(metadata=about("Makes a retry safe. It need only be unique within the case.")),
    ] = None
    test: Annotated[str | None, Name()] = None
    result: Annotated[str | None, Name()] = None
    value: Annotated[
        float | None, Number(metadata=about("In place of `result`, for a test with `bins`."))
    ] = None
    findings: Annotated[Findings | None, _findings(least=1)] = None
    source: Annotated[
        str | None, Name(metadata=about("Who says so. The key's name by default."))
    ] = None
    origin: Annotated[
        str | None,
        Name(metadata=about("Who measured it. The source by default.")),
    ] = None
    sample: Annotated[
        str | None,
        Name(metadata=about("Which of its origin's measurements it is. Give a retest its own.")),
    ] = None
    observed_at: Annotated[int | None, Time()] = None
    details: Annotated[Details | None, DetailsField()] = None

    def readings(self, at: Path = ()) -> Findings:
        """What it says, in either form. `at` is the report's place in the body."""
        if self.findings is not None:
            for name, sent in ("test", self.test), ("result", self.result), ("value", self.value):
                if sent is not None:
                    raise Problem.at([*at, name], f"Send `findings` or `{name}`, not both.")
            return self.findings
        if self.test is None:
            raise Problem.at([*at, "test"], "Send `test` with its `result`, or `findings`.")
        reading = self.result or self.value
        if reading is None or (self.result and self.value is not None):
            raise Problem.at([*at, "result"], "Send either `result` or a numeric `value`.")
        return {self.test: reading}


class EvidenceRequest(ReportRequest):
    policy: Annotated[str | None, Name(metadata=about("Opens the case if it is new."))] = None
    segment: Annotated[
        str | None, Name(metadata=about("The segment in which a new case opens."))
    ] = None


class EvidenceItemRequest(EvidenceRequest):
    case: Annotated[str, case_id()]


class EvaluationItemRequest(OpeningRequest):
    evidence: Annotated[
        Sequence[ReportRequest],
        Many(fields.Nested(type(schema_of(ReportRequest))), limits.OBSERVATIONS),
    ] = ()
    findings: Annotated[Findings | None, _findings(least=0)] = None
    source: Annotated[str | None, Name(metadata=about("Of `findings`."))] = None
    origin: Annotated[str | None, Name(metadata=about("Of `findings`."))] = None
    sample: Annotated[str | None, Name(metadata=about("Of `findings`."))] = None
    observed_at: Annotated[int | None, Time(metadata=about("Of `findings`."))] = None

    def reports(self) -> Iterator[tuple[Path, ReportRequest]]:
        """Each with its place in the body."""
        for index, report in enumerate(self.evidence):
            yield ("evidence", index), report
        if self.findings:
            yield (
                (),
                ReportRequest(
                    findings=self.findings,
                    source=self.source,
                    origin=self.origin,
                    sample=self.sample,
                    observed_at=self.observed_at,
                ),
            )


class UnderPolicy(Request):
    policy: Annotated[str, Name()]
    policy_version: Annotated[
        int | None, version_number("An earlier version, with the shared tests as they were then.")
    ] = None


class EvaluationRequest(EvaluationItemRequest, UnderPolicy):
    pass
