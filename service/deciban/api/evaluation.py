"""Evaluation."""

from flask import Response

from deciban.actions.access.permissions import Permission
from deciban.actions.cases import evaluation
from deciban.api.batches import batch_of, batch_response
from deciban.api.routing import Call, route
from deciban.schemas import replies
from deciban.schemas.batches import EvaluationBatchSchema
from deciban.schemas.evidence import EvaluationSchema
from deciban.schemas.explanation_replies import EvaluationExplanation
from deciban.schemas.problems import Document
from deciban.schemas.queries import PopulationQuery

_FINDINGS = {"findings": {"velocity": "positive"}}


@route(
    "POST",
    "/v1/evaluate",
    Permission.READ_CASES,
    {200: replies.EvaluationReply},
    body=EvaluationSchema,
    example={"policy": "card-fraud", **_FINDINGS},
)
def evaluate(call: Call) -> Document:
    """Weigh evidence, storing nothing."""
    return evaluation.evaluate(call.service, call.key, call.body)


@route(
    "POST",
    "/v1/evaluate/explanation",
    Permission.READ_CASES,
    {200: EvaluationExplanation},
    body=EvaluationSchema,
    query=PopulationQuery,
    example={"policy": "card-fraud", **_FINDINGS},
)
def explain_evaluation(call: Call) -> Document:
    """Weigh and explain evidence, storing nothing."""
    return evaluation.explain_evaluation(
        call.service, call.key, call.body, call.query["population"]
    )


@route(
    "POST",
    "/v1/evaluate/batch",
    Permission.READ_CASES,
    {200: batch_of(replies.Assessment)},
    body=EvaluationBatchSchema,
    example={"policy": "card-fraud", "items": [_FINDINGS]},
    large=True,
)
def evaluate_batch(call: Call) -> Response:
    """Weigh many sets of evidence, storing nothing."""
    assessed = evaluation.evaluate_batch(call.service, call.key, call.body)
    return batch_response(len(call.body["items"]), assessed)
