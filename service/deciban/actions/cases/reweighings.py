"""Moving cases to the current versions of their policy and tests, on the record."""

from collections.abc import Iterator, Mapping, Sequence

from deciban.actions.cases import submissions as resolving
from deciban.actions.cases.bulk import Progress, sweep
from deciban.actions.cases.transactions import live_reports
from deciban.actions.service import Service
from deciban.cases.case import Case
from deciban.cases.entries import Stamp
from deciban.schemas.problems import Document
from deciban.storage import reports
from deciban.storage.catalog import Catalog, Key
from deciban.storage.ledger import Ledger
from deciban.storage.reports import StoredReport
from deciban.weighing.policies import Policy
from deciban.weighing.tests import Test


def reweigh(service: Service, key: Key, document: Document) -> Iterator[Progress]:
    named = {
        kind: resolving.known(service.catalog(), kind, document[kind], [kind])
        for kind in document.keys() & {"test", "policy"}
    }
    # A case may use a test without any report of it, by `if_absent`, so no index can find them.
    filters = {name: value for name, value in document.items() if name != "test"}

    def work(ledger: Ledger, now: int, progress: Progress) -> None:
        behind = [
            held
            for held in ledger.held.values()
            if _is_behind(ledger.catalog, held.case, named.get("test"))
        ]
        rows = reports.live_of_cases(ledger.connection, [held.key for held in behind])
        for held in behind:
            case, stamp = held.case, Stamp(key.name, now)
            live = live_reports(case, rows.get(held.key, []))
            policy = ledger.catalog.policy(case.evidence.policy.key)
            used = dict.fromkeys([*case.evidence.tests, *policy.if_absent])
            tests = ledger.catalog.fitting(policy, used)
            if reason := unweighable(case, live, policy, tests):
                progress.skipped.append({"case": case.id, "reason": reason})
                continue
            independent = {
                row.source_number
                for row in live
                if row.source_number and row.source in policy.independent_sources
            }
            standing = [row.report() for row in live]
            with progress.changing(case):
                case.reweigh(policy, tests, independent, standing, document["reason"], stamp)
                if case.is_overdue(now):
                    case.expire(standing, now)
            progress.reports += len(live)

    return sweep(service, filters, work)


def _is_behind(catalog: Catalog, case: Case, on_test: str | None) -> bool:
    policy, tests = case.evidence.policy, case.evidence.tests
    gaps = {key: catalog.tests.get(key, 0) - test.version for key, test in tests.items()}
    every = [*gaps.values(), catalog.policies.get(policy.key, 0) - policy.version]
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
        return f"The test '{key}' no longer speaks of the policy's hypotheses."
    for row in rows:
        test = tests[row.test]
        if row.result not in test.results:
            return f"The test '{test.name}' no longer has '{row.result}'."
        if test.needs_time and row.observed_at is None:
            return f"The test '{test.name}' now needs a time, which a report lacks."
    return None
