"""Evaluation."""

from deciban.actions.access.permissions import Permission
from deciban.actions.cases import evaluation, explanations
from deciban.actions.cases.evaluation import EvaluationReply
from deciban.actions.cases.explanations import EvaluationExplanation
from deciban.api.batches import Batch, BatchItem, batch_response
from deciban.api.routing import Call, Encoded, route
from deciban.schemas.batches import EvaluationBatchRequest
from deciban.schemas.evidence import EvaluationRequest
from deciban.schemas.queries import PopulationQuery
from deciban.weighing.assessment import Assessment

_FINDINGS = {"findings": {"velocity": "positive"}}


@route(
    "POST",
    "/v1/evaluate",
    Permission.READ_CASES,
    example={"policy": "card-fraud", **_FINDINGS},
)
def evaluate(call: Call, body: EvaluationRequest) -> EvaluationReply:
    """Weigh evidence, storing nothing."""
    return evaluation.evaluate(call.service, call.key, body).reply


@route(
    "POST",
    "/v1/evaluate/explanation",
    Permission.READ_CASES,
    example={"policy": "card-fraud", **_FINDINGS},
)
def explain_evaluation(
    call: Call, body: EvaluationRequest, query: PopulationQuery
) -> EvaluationExplanation:
    """Weigh and explain evidence, storing nothing."""
    return explanations.explain_evaluation(call.service, call.key, body, query)


@route(
    "POST",
    "/v1/evaluate/batch",
    Permission.READ_CASES,
    example={"policy": "card-fraud", "items": [_FINDINGS]},
    large=True,
)
def evaluate_batch(call: Call, body: EvaluationBatchRequest) -> Encoded[Batch[Assessment]]:
    """Weigh many sets of evidence, storing nothing."""
    assessed = evaluation.evaluate_batch(call.service, call.key, body)
    return batch_response(len(body.items), enumerate(assessed), BatchItem.of)
