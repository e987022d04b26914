"""Stored cases as they stood before their outcomes were known.

Evidence that came later may have been prompted by the outcome, and evidence that has since expired
was there when it mattered. So a case is taken as it was at its last report before any outcome.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from deciban.actions.service import Service
from deciban.cases.case import Case, named_among, prior_for
from deciban.explaining.influence import action_of
from deciban.learning.labelling import Label
from deciban.learning.readings import Readings
from deciban.schemas.learning import Period
from deciban.schemas.queries import CaseFilter
from deciban.storage import case_lists, cases_with_reports
from deciban.storage.reports import StoredReport
from deciban.weighing.evidence import Evidence
from deciban.weighing.names import index_of
from deciban.weighing.observations import Observation
from deciban.weighing.policies import Policy
from deciban.weighing.rules import LATEST, Rules
from deciban.weighing.tests import Test

_CHUNK = 250


@dataclass
class StoredCase:
    case: Case
    reports: Sequence[StoredReport]
    """Those that came before the outcome and were not retracted."""
    unchanged: bool
    """Whether nothing has come or expired since."""

    @cached_property
    def served(self) -> Evidence:
        """Under the versions and the rules that the case is on."""
        evidence = self.case.evidence
        if self.unchanged:
            return evidence
        return self._weighed(evidence.policy, evidence.tests, evidence.rules)

    @cached_property
    def advice(self) -> str:
        return action_of(self.served, self.served.weighing)

    @property
    def labelled_under(self) -> Label:
        """The action taken, or else the one advised, and whether the outcome is known."""
        decided = self.case.decided
        return Label(decided["action"] if decided else self.advice, self.case.outcome is not None)

    def outcome_in(self, policy: Policy) -> int | None:
        outcome = self.case.outcome
        return None if outcome is None else index_of(outcome, policy.hypotheses)

    def under(self, policy: Policy, tests: Mapping[str, Test]) -> Evidence:
        """Under other versions and the latest rules, less whatever those cannot weigh."""
        own = self.served
        same_tests = all(tests.get(key) is test for key, test in own.tests.items())
        if policy is own.policy and same_tests and own.rules is LATEST:
            return own
        return self._weighed(policy, tests, LATEST)

    def add_to(self, readings: Readings, evidence: Evidence) -> None:
        """`evidence` is this case under the readings' versions."""
        if readings.is_full:
            return
        segment = self.case.segment if self.case.segment in readings.policy.segments else None
        readings.begin_case(self.outcome_in(readings.policy), segment)
        readings.reports.update([(row.test, row.origin) for row in self.reports])
        rows = {row.number: row for row in self.reports}
        for one in evidence.standing():
            if evidence.tests[one.test].results[one.result].stated:
                row = rows[one.number]
                readings.add(one.test, row.origin, one.result, row.value)

    def binned_by(self, tests: Mapping[str, Test]) -> list[StoredReport]:
        """Its reports, with each value put through these tests' bins."""
        return [
            replace(row, result=test.result_for(row.value))
            if row.value is not None and (test := tests.get(row.test)) and test.bins
            else row
            for row in self.reports
        ]

    def _weighed(self, policy: Policy, tests: Mapping[str, Test], rules: Rules) -> Evidence:
        case, then = self.case, self.reports[-1].recorded_at if self.reports else 0
        known: dict[str, list[Observation]] = {}
        for row in self.binned_by(tests):
            test = tests.get(row.test)
            if not test or row.result not in test.results or test.has_lapsed(row.observed_at, then):
                continue
            # One that expired with no `expires_after` was let go to make room.
            if not row.ended or case.evidence.tests[row.test].expires_after:
                rules.observe(test, known.setdefault(row.test, []), row.report())
        same = policy.hypotheses == case.evidence.policy.hypotheses
        segment = case.segment if case.segment in policy.segments else None
        return Evidence(
            policy,
            prior_for(policy, segment, case.own_prior if same else None),
            {key: tests[key] for key in (*known, *policy.if_absent)},
            [observation for observations in known.values() for observation in observations],
            named_among(self.reports, policy, tests),
            rules=rules,
        )


class StoredCases:
    """The newest `limit` of a policy's cases. It reads them in short snapshots and flat memory."""

    def __init__(self, service: Service, policy: Policy, period: Period, limit: int) -> None:
        self._service = service
        self._filters = CaseFilter(policy=policy.key, since=period.since, until=period.until)
        self._limit = limit
        self._keys = self._newest(self._filters, limit + 1)
        self.truncated = len(self._keys) > limit

    def __iter__(self) -> Iterator[StoredCase]:
        return self._read(self._keys[: self._limit])

    def older_resolved(self) -> Iterator[StoredCase]:
        """The rest of the newest `limit` cases with outcomes, which often come weeks late."""
        resolved = self._newest(replace(self._filters, status="resolved"), self._limit)
        return self._read([key for key in resolved if self.truncated and key <= self._keys[-1]])

    def _newest(self, filters: CaseFilter, limit: int) -> Sequence[int]:
        with self._service.database.read() as connection:
            return case_lists.keys_in_order(connection, filters, None, limit)

    def _read(self, keys: Sequence[int]) -> Iterator[StoredCase]:
        versions = self._service.catalog().versions
        for start in range(0, len(keys), _CHUNK):
            with self._service.database.snapshot() as connection:
                found = cases_with_reports.with_reports(
                    connection, versions, keys[start : start + _CHUNK]
                )
            for case, rows in found:
                last = case.reports if case.reports_at_outcome is None else case.reports_at_outcome
                unchanged = last == case.reports and not any(row.ended for row in rows)
                yield StoredCase(case, [row for row in rows if row.number <= last], unchanged)
