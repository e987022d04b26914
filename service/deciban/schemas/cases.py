"""What callers send to open, decide, resolve and correct cases."""

from typing import Annotated

from marshmallow import ValidationError, fields, validate

from deciban.cases.case_entries import STATUSES, Details
from deciban.schemas.fields import DetailsField, Flag, Id, Name, Text, Time, Whole, about
from deciban.schemas.policies import PriorSchema
from deciban.schemas.requests import Request
from deciban.weighing.documents import PriorDocument

CASE_ROUTES = ("evidence", "history", "explanation", "decision", "outcome", "erasure")


def case_id(description: str = "") -> Id:
    return Id(routes=CASE_ROUTES, metadata=about(description) if description else {})


class OpeningRequest(Request):
    segment: Annotated[
        str | None, Name(metadata=about("Takes the policy's prior for this reference group."))
    ] = None
    prior: Annotated[
        PriorDocument | None,
        fields.Nested(PriorSchema, metadata=about("In place of the policy's.")),
    ] = None


class NewCaseRequest(OpeningRequest):
    id: Annotated[str | None, case_id("Your own. One is made if you send none.")] = None
    policy: Annotated[str, Name()]
    details: Annotated[Details | None, DetailsField()] = None


class ReasonRequest(Request):
    reason: Annotated[str, Text()]


class RetractionRequest(ReasonRequest):
    with_copies: Annotated[
        bool, Flag(metadata=about("Withdraw the whole observation, and any later copy."))
    ] = False


class DecisionTakenRequest(Request):
    action: Annotated[str, Name()]
    seq: Annotated[int, Whole(1, 2**31 - 1, metadata=about("The case's `seq` as you saw it."))]
    reason: Annotated[
        str | None, Text(metadata=about("Needed where the action departs from the advice."))
    ] = None
    by: Annotated[str | None, Name(metadata=about("Who decided, if not the key's holder."))] = None


class OutcomeRequest(Request):
    hypothesis: Annotated[str, Name()]
    reason: Annotated[
        str | None, Text(metadata=about("Needed to go back to an outcome that was corrected."))
    ] = None


class OutcomeItemRequest(OutcomeRequest):
    case: Annotated[str, case_id()]


class BulkRequest(ReasonRequest):
    dry_run: Annotated[
        bool, Flag(metadata=about("List what would change, and change nothing."))
    ] = False
    policy: Annotated[str | None, Name(metadata=about("Only this policy's cases."))] = None


class ReportFilter(Request):
    """Times are of `observed_at`, or of recording for a report that has none."""

    test: Annotated[str | None, Name()] = None
    source: Annotated[str | None, Name()] = None
    origin: Annotated[str | None, Name()] = None
    observed_from: Annotated[int | None, Time(metadata=about("Inclusive."))] = None
    observed_to: Annotated[int | None, Time(metadata=about("Exclusive."))] = None


class BulkRetractionRequest(ReportFilter, BulkRequest):
    """Withdraws the reports that match every condition."""

    def __post_init__(self) -> None:
        if not (self.test or self.source or self.origin):
            raise ValidationError("Say which reports: send a `test`, `source` or `origin`.")


class ReweighingRequest(BulkRequest):
    """Moves the cases that match every condition to the current versions."""

    test: Annotated[
        str | None, Name(metadata=about("Only cases on an older version of this test."))
    ] = None
    case: Annotated[str | None, case_id()] = None
    status: Annotated[str | None, Name(validate=validate.OneOf(STATUSES))] = None
