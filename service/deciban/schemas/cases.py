"""What callers send to open, decide, resolve and correct cases."""

from typing import Any

from marshmallow import ValidationError, fields, validate, validates_schema

from deciban.schemas.fields import Details, Flag, Id, Name, Strict, Text, Time, Whole, about
from deciban.schemas.policies import PriorSchema
from deciban.schemas.problems import Document

STATUSES = ("open", "decided", "resolved")
CASE_ROUTES = ("evidence", "history", "explanation", "decision", "outcome", "erasure")


def case_id(**kwargs: Any) -> Id:
    return Id(routes=CASE_ROUTES, **kwargs)


class OpeningSchema(Strict):
    segment = Name(metadata=about("Takes the policy's prior for this reference group."))
    prior = fields.Nested(PriorSchema, metadata=about("In place of the policy's."))


class NewCaseSchema(OpeningSchema):
    id = case_id(metadata=about("Your own. One is made if you send none."))
    policy = Name(required=True)
    details = Details()


class ReasonSchema(Strict):
    reason = Text(required=True)


class RetractionSchema(ReasonSchema):
    with_copies = Flag(metadata=about("Withdraw the whole observation."))


class DecisionTakenSchema(Strict):
    action = Name(required=True)
    seq = Whole(1, 2**31 - 1, required=True, metadata=about("The case's `seq` as you saw it."))
    reason = Text(metadata=about("Needed where the action departs from the advice."))
    by = Name(metadata=about("Who decided, if not the key's holder."))


class OutcomeSchema(Strict):
    hypothesis = Name(required=True)


class OutcomeItemSchema(OutcomeSchema):
    case = case_id(required=True)


class BulkSchema(ReasonSchema):
    dry_run = Flag(metadata=about("List what would change, and change nothing."))
    policy = Name(metadata=about("Only this policy's cases."))


class BulkRetractionSchema(BulkSchema):
    """Withdraws the reports that match every condition. Times are of `observed_at`, or of
    recording for a report that has none."""

    test = Name()
    source = Name()
    origin = Name()
    observed_from = Time(metadata=about("Inclusive."))
    observed_to = Time(metadata=about("Exclusive."))

    @validates_schema
    def check(self, document: Document, **_: Any) -> None:
        if not document.keys() & {"test", "source", "origin"}:
            raise ValidationError("Say which reports: send a `test`, `source` or `origin`.")


class ReweighingSchema(BulkSchema):
    """Moves the cases that match every condition to the current versions."""

    test = Name(metadata=about("Only cases on an older version of this test."))
    case = case_id()
    status = Name(validate=validate.OneOf(STATUSES))
