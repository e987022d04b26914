"""Explaining a stored case, or an evaluation."""

from collections.abc import Iterator

from deciban.actions.cases.evaluation import EvaluationReply, evaluate
from deciban.actions.cases.reading import reading
from deciban.actions.service import Service
from deciban.explaining.explanation import Explanation, explain
from deciban.schemas.evidence import EvaluationRequest
from deciban.schemas.queries import ExplanationQuery, PopulationQuery
from deciban.storage.catalog import Catalog, Key
from deciban.weighing.evidence import Evidence
from deciban.weighing.tests import Test

_MOST_CANDIDATES = 200


class CaseExplanation(Explanation):
    case: str
    seq: int
    policy: str
    policy_version: int


class EvaluationExplanation(Explanation, EvaluationReply):
    pass


def explain_evaluation(
    service: Service, key: Key, request: EvaluationRequest, query: PopulationQuery
) -> EvaluationExplanation:
    evidence, reply = evaluate(service, key, request)
    return {**reply, **explained(service, evidence, query.population)}


def explain_case(service: Service, case_id: str, query: ExplanationQuery) -> CaseExplanation:
    with reading(service, case_id, query.as_of) as then:
        evidence, seq = then.case.evidence, then.last.seq
    return {
        "case": case_id,
        "seq": seq,
        "policy": evidence.policy.name,
        "policy_version": evidence.policy.version,
        **explained(service, evidence, query.population),
    }


def explained(
    service: Service, evidence: Evidence, population: int = PopulationQuery.population
) -> Explanation:
    return explain(evidence, candidates(service.catalog(), evidence), population)


def candidates(catalog: Catalog, evidence: Evidence) -> Iterator[Test]:
    """The tests that the policy lists or has learned, or, if it does neither, all that fit it."""
    policy = evidence.policy
    named = [*policy.test_costs, *(policy.joint.covers if policy.joint else ())]
    keys = dict.fromkeys([*evidence.tests, *policy.group_of, *(named or catalog.tests)])
    for key in [key for key in keys if key in catalog.tests][:_MOST_CANDIDATES]:
        if test := evidence.tests.get(key) or catalog.test(key).fitted(policy.hypotheses):
            yield test
