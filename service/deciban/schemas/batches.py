"""Batches of evidence, outcomes and evaluations."""

from collections.abc import Sequence
from typing import Any

from marshmallow import Schema, ValidationError, fields

from deciban.schemas import limits
from deciban.schemas.cases import OutcomeItemSchema
from deciban.schemas.evidence import EvaluationItemSchema, EvidenceItemSchema
from deciban.schemas.fields import Name, Strict
from deciban.schemas.problems import Document, Problem, load


class Items(fields.List[Any]):
    """Loads each member to its document or to its problem, so that a bad one fails alone."""

    def __init__(self, schema: type[Schema]) -> None:
        super().__init__(
            fields.Nested(schema), required=True, metadata={"maxItems": limits.BATCH_ITEMS}
        )

    def _deserialize(self, value: Any, attr: Any, data: Any, **_: Any) -> list[Any]:
        if not isinstance(value, list):
            raise ValidationError("Send a list.")
        if len(value) > limits.BATCH_ITEMS:
            raise ValidationError(f"Send at most {limits.BATCH_ITEMS:,} items a batch.")
        if _reports_in(value) > limits.BATCH_REPORTS:
            raise ValidationError(f"Send at most {limits.BATCH_REPORTS:,} reports a batch.")
        assert isinstance(self.inner, fields.Nested)
        schema = self.inner.schema
        return [_load_alone(schema, item) for item in value]


def _load_alone(schema: Schema, item: object) -> Document | Problem:
    try:
        loaded: Document = load(schema, item)
    except Problem as problem:
        return problem.with_traceback(None)
    return loaded


def _reports_in(items: Sequence[object]) -> int:
    lists = (i.get("findings") or i.get("evidence") for i in items if isinstance(i, dict))
    return sum(len(reports) if isinstance(reports, dict | list) else 1 for reports in lists)


class EvidenceBatchSchema(Strict):
    items = Items(EvidenceItemSchema)


class OutcomeBatchSchema(Strict):
    items = Items(OutcomeItemSchema)


class EvaluationBatchSchema(Strict):
    policy = Name(required=True)
    items = Items(EvaluationItemSchema)
