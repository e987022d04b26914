"""Moving cases to the current policy, tests and rules, on the record."""

from collections.abc import Iterator, Mapping, Sequence

from deciban.actions.cases.bulk import Progress, advice_of, changed, sweep
from deciban.actions.catalog.lookup import check_filters
from deciban.actions.service import Service
from deciban.cases.case import Case
from deciban.cases.chain import Stamp
from deciban.schemas.cases import ReweighingRequest
from deciban.schemas.queries import CaseFilter
from deciban.storage.catalog import Catalog, Key
from deciban.storage.drafts import Draft
from deciban.storage.reports import StoredReport
from deciban.weighing.names import fold
from deciban.weighing.policies import Policy
from deciban.weighing.rules import LATEST
from deciban.weighing.tests import Test


def reweigh(service: Service, key: Key, request: ReweighingRequest) -> Iterator[Progress]:
    check_filters(service.catalog(), request.test, request.policy)

    def work(draft: Draft, case: Case) -> Progress:
        catalog, now = draft.round.catalog, draft.round.now
        if not _is_behind(catalog, case, request.test and fold(request.test)):
            return Progress()
        rows, policy = draft.live(), catalog.policy(case.evidence.policy.key)
        tests = catalog.fitting(policy, dict.fromkeys([*case.evidence.tests, *policy.if_absent]))
        if reason := unweighable(case, rows, policy, tests):
            return Progress(skipped=[{"case": case.id, "reason": reason}])
        before, stamp = advice_of(case), Stamp(key.name, now)
        case.reweigh(LATEST, policy, tests, live=rows, reason=request.reason, stamp=stamp)
        if case.due(now):
            case.expire(rows, now)
        return changed(case, before, len(rows))

    # A case may use a test without any report of it, by `if_absent`, so no index can find them.
    wanted = CaseFilter(policy=request.policy, status=request.status, id=request.case)
    return sweep(service, wanted, work, request.dry_run)


def _is_behind(catalog: Catalog, case: Case, on_test: str | None) -> bool:
    if not catalog.latest("policy", case.evidence.policy.key):
        return False
    policy, gaps = catalog.policy(case.evidence.policy.key), {}
    for key, kept in case.evidence.tests.items():
        now = catalog.test_under(policy, key)
        gaps[key] = now.version - kept.version if now and now.own == kept.own else 1
    every = [*gaps.values(), policy.version - case.evidence.policy.version]
    every.append(LATEST.version - case.evidence.rules.version)
    # A case ahead of this catalog met a version published a moment ago. Never move one back.
    return min(every) >= 0 and (gaps.get(on_test, 0) if on_test else max(every)) > 0


def unweighable(
    case: Case, rows: Sequence[StoredReport], policy: Policy, tests: Mapping[str, Test]
) -> str | None:
    """Why the case's prior, outcome or reports would mean nothing under these versions."""
    if policy.hypotheses != case.evidence.policy.hypotheses:
        return "The policy no longer has the case's hypotheses."
    if case.segment and case.segment not in policy.segments:
        return f"The policy no longer has the segment '{case.segment}'."
    for key in sorted(case.evidence.tests.keys() - tests.keys()):
        return (
            f"The test '{key}' is gone, no longer speaks of the policy's hypotheses, or must say "
            "which of them it `detects`."
        )
    for row in rows:
        test = tests[row.test]
        if row.result not in test.results:
            return f"The test '{test.name}' no longer has '{row.result}'."
        if test.needs_time and row.observed_at is None:
            return f"The test '{test.name}' now needs a time, which a report lacks."
    return None
