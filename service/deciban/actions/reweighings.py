"""Moving cases to the current versions of their policy and tests, on the record."""

from collections.abc import Iterator, Sequence

from deciban.actions import resolving
from deciban.actions.bulk import Progress, sweep
from deciban.actions.service import Service
from deciban.actions.transactions import live_reports
from deciban.audit.case import Case
from deciban.audit.entries import Stamp
from deciban.schemas.problems import Document, Problem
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
            try:
                policy, tests = _current_versions(ledger.catalog, case, live)
            except Problem as problem:
                progress.skipped.append({"case": case.id, "reason": problem.detail})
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


def _current_versions(
    catalog: Catalog, case: Case, live: Sequence[StoredReport]
) -> tuple[Policy, dict[str, Test]]:
    """Refuses versions under which the case's prior, outcome or reports would mean nothing."""
    policy = catalog.policy(case.evidence.policy.key)
    if policy.hypotheses != case.evidence.policy.hypotheses:
        raise Problem(409, "The policy now has other hypotheses.")
    if case.segment and case.segment not in policy.segments:
        raise Problem(409, f"The policy no longer has the segment '{case.segment}'.")
    used = dict.fromkeys([*case.evidence.tests, *policy.if_absent])
    tests = {key: resolving.fitted(catalog.test(key), policy, ["test"]) for key in used}
    for report in live:
        test = tests[report.test]
        if report.result not in test.results:
            raise Problem(409, f"The test '{test.name}' no longer has '{report.result}'.")
        if test.needs_time and report.observed_at is None:
            raise Problem(409, f"The test '{test.name}' now needs a time, which a report lacks.")
    return policy, tests
