"""Weighing and explaining evidence without storing anything, and explaining stored cases."""

from collections.abc import Iterator, Sequence

from deciban.actions.cases import submissions as resolving
from deciban.actions.cases.batches import Reply
from deciban.actions.cases.reading import reading
from deciban.actions.cases.replies import report_views
from deciban.actions.service import Service
from deciban.cases.case import Case, Submission
from deciban.cases.entries import Rehearsal, Stamp
from deciban.explaining.explanation import explain
from deciban.schemas import limits
from deciban.schemas.problems import Document, Problem
from deciban.schemas.queries import AsOf
from deciban.storage.catalog import Catalog, Key
from deciban.weighing.evidence import Evidence
from deciban.weighing.observations import Report
from deciban.weighing.policies import Policy
from deciban.weighing.tests import Test

_MOST_CANDIDATES = 200


def evaluate(service: Service, key: Key, document: Document) -> Document:
    return evaluated(service, key, document)[1]


def explain_evaluation(service: Service, key: Key, document: Document, population: int) -> Document:
    case, reply = evaluated(service, key, document)
    return reply | explain(case.evidence, candidates(service.catalog(), case.evidence), population)


def explain_case(service: Service, case_id: str, as_of: AsOf | None, population: int) -> Document:
    with reading(service, case_id, as_of) as then:
        evidence, body = then.case.evidence, then.last
    about = {"case": case_id, **{name: body[name] for name in ("seq", "policy", "policy_version")}}
    return about | explain(evidence, candidates(service.catalog(), evidence), population)


def evaluate_batch(
    service: Service, key: Key, document: Document
) -> Iterator[tuple[int, Reply | Problem]]:
    catalog, now = service.catalog(), service.now()
    policy = resolving.policy_named(catalog, document["policy"])

    def assess(item: Document) -> Reply | Problem:
        try:
            case, sent = _prepare(catalog, policy, key, item, now)
        except Problem as problem:
            return problem
        # The reply has no steps, so the case is weighed once, when everything is in.
        evidence = case.evidence
        for number, one in enumerate(sent, start=1):
            test = evidence.tests[one.test.key] = one.test
            if not test.has_lapsed(one.observed_at, now):
                evidence.include(
                    Report(number, one.id, test.key, one.result, one.origin, None, one.observed_at)
                )
        return 200, dict(evidence.assess())

    items = document["items"]
    return enumerate(item if isinstance(item, Problem) else assess(item) for item in items)


def evaluated(service: Service, key: Key, document: Document) -> tuple[Case, Document]:
    catalog, now = service.catalog(), service.now()
    policy = resolving.policy_named(catalog, document["policy"])
    case, sent = _prepare(catalog, policy, key, document, now)
    entry = case.report(sent, Stamp(key.name, now))
    return case, {
        "policy": policy.name,
        "policy_version": policy.version,
        **entry.body["assessment"],
        "reports": report_views(entry),
    }


def _prepare(
    catalog: Catalog, policy: Policy, key: Key, document: Document, now: int
) -> tuple[Case, Sequence[Submission]]:
    case = resolving.new_case(catalog, policy, "", document, Rehearsal(None))
    parts: list[tuple[resolving.Path, Document]] = [
        (("evidence", index), report) for index, report in enumerate(document.get("evidence", ()))
    ]
    if "findings" in document:
        parts.append(((), document))
    sent: list[Submission] = []
    for at, report in parts:
        count = len(resolving.readings(report, at))
        if len(sent) + count > limits.OBSERVATIONS:
            raise Problem.at(at, f"Evaluate at most {limits.OBSERVATIONS:,} reports at once.")
        if "id" in report:
            ids = resolving.report_ids(report["id"], count)
        else:
            ids = list(map(str, range(len(sent) + 1, len(sent) + count + 1)))
        source = report.get("source", key.name)
        sent += resolving.submissions(catalog, case.evidence, report, source, ids, now, at)
    return case, sent


def candidates(catalog: Catalog, evidence: Evidence) -> Iterator[Test]:
    """The tests that the policy lists or has learned, or, if it does neither, all that fit it."""
    policy = evidence.policy
    named = [*policy.test_costs, *(policy.joint.covers if policy.joint else ())]
    keys = dict.fromkeys([*evidence.tests, *policy.group_of, *(named or catalog.tests)])
    for key in [key for key in keys if key in catalog.tests][:_MOST_CANDIDATES]:
        if test := evidence.tests.get(key) or catalog.test(key).fitted(policy.hypotheses):
            yield test
