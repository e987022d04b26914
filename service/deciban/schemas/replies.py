"""The shapes of replies about cases. They write the OpenAPI document, which tests hold us to."""

from typing import Any

from marshmallow import Schema, fields, validate

from deciban.schemas.cases import STATUSES
from deciban.schemas.fields import about
from deciban.weighing.flags import KINDS


def _options(description: str, null: bool, optional: bool) -> dict[str, Any]:
    metadata = about(description) if description else {}
    return {"required": not optional, "allow_none": null, "metadata": metadata}


def text(description: str = "", null: bool = False, optional: bool = False) -> fields.String:
    return fields.String(**_options(description, null, optional))


def one_of(choices: tuple[str, ...]) -> fields.String:
    return fields.String(required=True, validate=validate.OneOf(choices))


def number(description: str = "", null: bool = False, optional: bool = False) -> fields.Float:
    return fields.Float(**_options(description, null, optional))


def whole(description: str = "", null: bool = False, optional: bool = False) -> fields.Integer:
    return fields.Integer(**_options(description, null, optional))


def truth(description: str = "", null: bool = False, optional: bool = False) -> fields.Boolean:
    return fields.Boolean(**_options(description, null, optional))


def time(null: bool = False, optional: bool = False) -> fields.DateTime:
    return fields.DateTime(**_options("", null, optional))


def nested(schema: type[Schema], null: bool = False, optional: bool = False) -> fields.Nested:
    return fields.Nested(schema, **_options("", null, optional))


def list_of(
    inner: Any, description: str = "", null: bool = False, optional: bool = False
) -> fields.List[Any]:
    return fields.List(inner, **_options(description, null, optional))


def by_name(
    values: Any = None, description: str = "", null: bool = False, optional: bool = False
) -> fields.Dict:
    return fields.Dict(values=values, **_options(description, null, optional))


def page_of(schema: type[Schema]) -> type[Schema]:
    shape = {"items": list_of(nested(schema)), "next": text("Send it as `cursor`.", null=True)}
    return Schema.from_dict(shape, name=f"{schema.__name__}Page")  # type: ignore[arg-type]


class Fault(Schema):
    pointer = text("A JSON Pointer to the field, or to the query parameter.")
    detail = text()
    choices = fields.List(fields.String(), metadata=about("For an unknown result: the test's."))


class ProblemDocument(Schema):
    """RFC 9457."""

    type = text()
    title = text()
    status = whole()
    detail = text()
    errors = list_of(nested(Fault))


class Decision(Schema):
    action = text()
    threshold = number("The threshold reached, if one was.", null=True)
    robust = truth("Whether the action is the same over the whole `range`.", null=True)
    hypothesis = text("The threshold's, where that is not obvious.", optional=True)
    conflict = truth("Present when the action is the policy's `on_conflict`.", optional=True)


class Assessment(Schema):
    probability = number("Of the first hypothesis.")
    log_odds = number("Natural.")
    probabilities = by_name(number())
    range = list_of(number(), "Null where no uncertainty was stated.", null=True)
    naive_probability = number("What multiplying every standing report would give.")
    decision = nested(Decision)
    assumed = by_name(text(), "The results that `if_absent` supplies, by test.")


class Flag(Schema):
    kind = one_of(KINDS)
    related = text("The id of an earlier report.")
    message = text()


class WeighedReport(Schema):
    id = text()
    test = text()
    test_version = whole()
    result = text()
    value = number(optional=True)
    source = text()
    origin = text()
    observed_at = time(optional=True)
    details = by_name(optional=True)
    status = one_of(("standing", "superseded", "expired", "retracted"))
    likelihood_ratio = number()
    applied_ratio = number("Odds after its arrival over odds before.")
    flags = list_of(nested(Flag))


class ListedReport(WeighedReport):
    number = whole("Its stand-in in the trail.")
    seq = whole()
    recorded_at = time()
    actor = text()


class EvaluationReply(Assessment):
    policy = text()
    policy_version = whole()
    reports = list_of(nested(WeighedReport))


class CaseSummary(Assessment):
    id = text()
    policy = text()
    policy_version = whole()
    status = one_of(STATUSES)
    seq = whole("Of its last entry.")


class Decided(Schema):
    action = text()
    advice = text()
    seen_seq = whole()
    reason = text(null=True)
    by = text(null=True)
    actor = text()
    recorded_at = time()


class Case(CaseSummary):
    flags = list_of(one_of(KINDS))
    report_count = whole()
    segment = text(null=True)
    prior = by_name(description="Its own, if it brought one.", null=True)
    details = by_name(null=True)
    decided = nested(Decided, null=True)
    outcome = text(null=True)
    token = text("Stands for the case in the trail.")
    opened_at = time()
    updated_at = time()


class Receipt(Schema):
    seq = whole()
    hash = text("SHA-256 of the entry.")


class Change(Schema):
    case = nested(CaseSummary)
    receipt = nested(Receipt)


class EvidenceReply(Change):
    reports = list_of(nested(WeighedReport))


class RetractionReply(Change):
    retracted = list_of(text())
    copies_standing = whole()
    assumed = text("The result now assumed for the test.", null=True)
    message = text()


class DecisionReply(Change):
    decided = nested(Decided)


class OutcomeReply(Change):
    outcome = text()


class ErasureReply(Schema):
    token = text()
    receipt = nested(Receipt)


class Step(Schema):
    """One entry. The optional fields belong to particular kinds."""

    seq = whole()
    kind = text()
    recorded_at = time()
    actor = text()
    hash = text()
    previous = text(null=True)
    position = whole("In the log. Null until it is sealed.", null=True)
    probability_before = number(null=True)
    probability_after = number()
    log_odds_after = number()
    applied_ratio = number(null=True)
    action_before = text(null=True)
    decision = nested(Decision)
    status = one_of(STATUSES)
    rules = whole("The version of the weighing rules.")
    policy = text()
    policy_version = whole()
    default_action = text()
    thresholds = list_of(by_name())
    segment = text(null=True, optional=True)
    prior = by_name(optional=True)
    details = by_name(optional=True)
    tests = by_name(whole(), "Versions taken up.", optional=True)
    reports = list_of(nested(WeighedReport), optional=True)
    report_ids = list_of(text(), "Retracted or expired.", optional=True)
    reason = text(null=True, optional=True)
    action = text(optional=True)
    advice = text(optional=True)
    seen_seq = whole(optional=True)
    by = text(null=True, optional=True)
    hypothesis = text(optional=True)


class Standing(Schema):
    action = text()
    probability = number()


class ChangedDecision(Schema):
    case = text()
    status = one_of(STATUSES)
    before = nested(Standing)
    after = nested(Standing)


class BulkReply(Schema):
    """Streamed as the work commits. If `complete` is false, send the request again."""

    dry_run = truth()
    changes = list_of(nested(ChangedDecision), "Every case whose action changes.")
    cases = whole()
    reports = whole()
    skipped = whole("Cases that cannot move to the current versions.")
    skipped_examples = list_of(by_name(text()))
    complete = truth()
    problem = nested(ProblemDocument, optional=True)
