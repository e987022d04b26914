"""Weighing evidence without storing anything."""

from collections.abc import Iterator
from typing import NamedTuple

from deciban.actions.cases.opening import new_case
from deciban.actions.cases.replies import WeighedReport, report_views
from deciban.actions.cases.submissions import Sent, submissions
from deciban.actions.catalog.lookup import policy_named
from deciban.actions.service import Service
from deciban.cases.case import Case
from deciban.cases.chain import Rehearsal, Stamp
from deciban.cases.reports import Submission
from deciban.schemas import limits
from deciban.schemas.batches import EvaluationBatchRequest
from deciban.schemas.evidence import EvaluationItemRequest, EvaluationRequest
from deciban.schemas.problems import Problem
from deciban.storage.catalog import Catalog, Key
from deciban.weighing.assessment import Assessment
from deciban.weighing.evidence import Evidence
from deciban.weighing.observations import Report


class EvaluationReply(Assessment):
    policy: str
    policy_version: int
    reports: list[WeighedReport]


class Evaluation(NamedTuple):
    evidence: Evidence
    reply: EvaluationReply


def evaluate(service: Service, key: Key, request: EvaluationRequest) -> Evaluation:
    catalog, now = service.catalog(), service.now()
    policy = policy_named(catalog, request.policy, request.policy_version)
    catalog = catalog.as_of(policy)
    case = new_case(catalog, policy, "", request, Rehearsal(None))
    entry = case.report(_submissions(catalog, case, key, request, now), Stamp(key.name, now))
    reply: EvaluationReply = {
        "policy": policy.name,
        "policy_version": policy.version,
        **entry.after["assessment"],
        "reports": report_views(entry),
    }
    return Evaluation(case.evidence, reply)


def evaluate_batch(
    service: Service, key: Key, request: EvaluationBatchRequest
) -> Iterator[Assessment | Problem]:
    catalog, now = service.catalog(), service.now()
    policy = policy_named(catalog, request.policy, request.policy_version)
    catalog = catalog.as_of(policy)

    def assess(item: EvaluationItemRequest) -> Assessment | Problem:
        try:
            case = new_case(catalog, policy, "", item, Rehearsal(None))
            sent = _submissions(catalog, case, key, item, now)
        except Problem as problem:
            return problem
        # The reply has no steps, so the case is weighed once, when everything is in.
        evidence = case.evidence
        evidence.named.origins.independent.update(policy.independent_sources)
        for number, one in enumerate(sent, start=1):
            if one.suspension:
                continue
            if one.test.weighs_origins:
                evidence.named.origins.names[one.origin] = one.origin
            # Nothing is recorded, so names serve as they are, and values change no weight.
            report = Report(
                number,
                one.id,
                one.test.key,
                one.result,
                one.origin,
                None,
                one.observed_at,
                one.sample,
            )
            evidence.include(one.test, report, now)
        return evidence.assess()

    return (item if isinstance(item, Problem) else assess(item) for item in request.items)


def _submissions(
    catalog: Catalog, case: Case, key: Key, request: EvaluationItemRequest, now: int
) -> list[Submission]:
    checked: list[Submission] = []
    for at, report in request.reports():
        sent = Sent(report, key.name, at, number=len(checked) + 1)
        if len(checked) + len(sent.ids) > limits.OBSERVATIONS:
            raise Problem.at(at, f"Evaluate at most {limits.OBSERVATIONS:,} reports at once.")
        checked += submissions(catalog, case.evidence, sent, now)
    return checked
