"""Batches of evidence, outcomes and evaluations."""

from collections.abc import Sequence
from typing import Annotated, Any

from marshmallow import ValidationError, fields

from deciban.schemas import limits
from deciban.schemas.cases import OutcomeItemRequest
from deciban.schemas.evidence import EvaluationItemRequest, EvidenceItemRequest, UnderPolicy
from deciban.schemas.problems import Problem
from deciban.schemas.requests import Request, load, schema_of


class Items(fields.List[Any]):
    """Loads each member to its request or to its problem, so that a bad one fails alone."""

    def __init__(self, kind: type[Request]) -> None:
        super().__init__(
            fields.Nested(type(schema_of(kind))), metadata={"maxItems": limits.BATCH_ITEMS}
        )
        self.kind = kind

    def _deserialize(self, value: Any, attr: Any, data: Any, **_: Any) -> list[Any]:
        if not isinstance(value, list):
            raise ValidationError("Send a list.")
        if len(value) > limits.BATCH_ITEMS:
            raise ValidationError(f"Send at most {limits.BATCH_ITEMS:,} items a batch.")
        if _reports_in(value) > limits.BATCH_REPORTS:
            raise ValidationError(f"Send at most {limits.BATCH_REPORTS:,} reports a batch.")
        return [self._load_alone(item) for item in value]

    def _load_alone(self, item: object) -> Request | Problem:
        try:
            return load(self.kind, item)
        except Problem as problem:
            return problem.with_traceback(None)


def _reports_in(items: Sequence[object]) -> int:
    lists = (i.get("findings") or i.get("evidence") for i in items if isinstance(i, dict))
    return sum(len(reports) if isinstance(reports, dict | list) else 1 for reports in lists)


class EvidenceBatchRequest(Request):
    items: Annotated[list[EvidenceItemRequest | Problem], Items(EvidenceItemRequest)]


class OutcomeBatchRequest(Request):
    items: Annotated[list[OutcomeItemRequest | Problem], Items(OutcomeItemRequest)]


class EvaluationBatchRequest(UnderPolicy):
    items: Annotated[list[EvaluationItemRequest | Problem], Items(EvaluationItemRequest)]
