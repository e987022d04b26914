"""Explaining a stored case, or an evaluation."""

from deciban.actions.cases.evaluation import EvaluationReply, evaluate
from deciban.actions.cases.reading import reading
from deciban.actions.service import Service
from deciban.explaining.explanation import Explanation, explain
from deciban.schemas.evidence import EvaluationRequest
from deciban.schemas.queries import ExplanationQuery, PopulationQuery
from deciban.storage import tests_used
from deciban.storage.catalog import Key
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
    return explain(evidence, candidates(service, evidence), population)


def candidates(service: Service, evidence: Evidence, anything: bool = False) -> list[Test]:
    """The tests that the policy lists or has learned, or else those that have been used under it.

    With `anything`, a policy that does neither gets every test that fits it. Defining a test, as
    a rollback may, does not count as listing those to use.
    """
    catalog, policy = service.catalog(), evidence.policy
    named = [*policy.test_costs, *(policy.joint.covers if policy.joint else ())]
    if not policy.joint and policy.test_costs.keys() <= policy.own_tests.keys():
        with service.database.read() as connection:
            named += catalog.tests if anything else tests_used.under(connection, policy.key)
    keys = [
        key
        for key in dict.fromkeys([*evidence.tests, *policy.group_of, *named])
        if key in catalog.tests or key in policy.own_tests
    ]
    found = (
        evidence.tests.get(key)
        or evidence.rules.fit(policy.own_tests.get(key) or catalog.test(key), policy)
        for key in keys[:_MOST_CANDIDATES]
    )
    return [test for test in found if test]
