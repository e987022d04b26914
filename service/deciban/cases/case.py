"""A case: every change that it can undergo, each writing its entry.

The service calls these methods to make history, and replay calls them to check it. They assume
valid input and do not fail, so a case is never left half changed.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import cast

from deciban.cases.entries import SYSTEM, Chain, Document, Entry, Stamp
from deciban.cases.stand_ins import StandIns
from deciban.cases.times import format_time
from deciban.weighing.documents import PriorDocument
from deciban.weighing.evidence import Evidence
from deciban.weighing.names import fold
from deciban.weighing.observations import Label, Report
from deciban.weighing.policies import Policy, Prior
from deciban.weighing.tests import Test
from deciban.weighing.weigh import RULES


@dataclass(slots=True)
class Submission:
    """A report as it was sent, checked against its test. `origin` and `source` are folded."""

    id: str
    test: Test
    result: str
    origin: str
    source: str
    independent: bool
    observed_at: int | None
    private: Document
    """Its id, and its source, origin, value and details as they were spelt."""


def prior_for(policy: Policy, segment: str | None, own: Document | None) -> Prior:
    if own:
        return Prior.of(cast(PriorDocument, own), policy.hypotheses)
    return policy.segments[fold(segment)] if segment else policy.prior


@dataclass(slots=True, eq=False)
class Case:
    id: str
    chain: Chain
    evidence: Evidence
    segment: str | None = None
    own_prior: Document | None = None
    stand_ins: StandIns = field(default_factory=StandIns)
    reports: int = 0
    status: str = "open"
    action: str = ""
    probability: float = 0.0
    decided: Document | None = None
    outcome: str | None = None
    reports_at_outcome: int | None = None
    """Later reports may have been prompted by the outcome, so nothing is learned from them."""
    known_flags: set[str] | None = None

    @property
    def flags(self) -> set[str]:
        if self.known_flags is None:
            self.known_flags = self.evidence.flag_kinds()
        return self.known_flags

    def open(self, details: Document | None, stamp: Stamp) -> Entry:
        facts: Document = {"segment": self.segment, "tests": self._versions()}
        private: Document = {"id": self.id}
        if details is not None:
            private["details"] = details
        if self.own_prior:
            facts["prior"] = {k: v for k, v in self.own_prior.items() if k != "basis"}
            private["basis"] = self.own_prior.get("basis")
        self.known_flags = set()
        return self._write("opened", stamp, facts, private)

    def report(self, submissions: Sequence[Submission], stamp: Stamp) -> Entry:
        now = max(stamp.time, self.chain.time)
        recorded = [self._add(submission, now) for submission in submissions]
        facts = {"reports": [public for public, _ in recorded]}
        return self._write("reported", stamp, facts, {"reports": [own for _, own in recorded]})

    def retract(
        self, going: Sequence[Report], live: Sequence[Report], reason: str, stamp: Stamp
    ) -> Entry:
        """`live` has every report of the tests concerned that is neither retracted nor expired.

        Retracting an expired report changes no weight, but keeps it from being learned from.
        """
        self._remove({report.number for report in going}, live)
        private = {"ids": [report.id for report in going], "reason": reason}
        return self._write("retracted", stamp, {"retracted": [r.number for r in going]}, private)

    def expire(self, live: Sequence[Report], time: int) -> Entry:
        """`live` has at least the reports of the tests in which one is due."""
        time, tests = max(time, self.chain.time), self.evidence.tests
        due = {
            o.test
            for o in self.evidence.all_observations()
            if tests[o.test].has_lapsed(o.observed_at, time)
        }
        lapsed = {
            r.number
            for r in live
            if r.test in due and tests[r.test].has_lapsed(r.observed_at, time)
        }
        gone = self._remove(lapsed, live)
        facts = {"expired": [report.number for report in gone]}
        return self._write("expired", Stamp(SYSTEM, time), facts, {"ids": [r.id for r in gone]})

    def is_overdue(self, time: int) -> bool:
        expiry = self.evidence.next_expiry()
        return expiry is not None and expiry <= max(time, self.chain.time)

    def reweigh(
        self,
        policy: Policy,
        tests: dict[str, Test],
        independent: Collection[Label],
        live: Sequence[Report],
        reason: str,
        stamp: Stamp,
    ) -> Entry:
        """Move to other versions. `live` has every report that is neither retracted nor expired."""
        prior = prior_for(policy, self.segment, self.own_prior)
        self.evidence = Evidence(policy, prior, tests, independent=independent)
        self._restate({report.test for report in live}, live)
        facts = {"tests": self._versions(), "independent": sorted(independent)}
        return self._write("reweighed", stamp, facts, {"reason": reason})

    def decide(self, action: str, reason: str | None, by: str | None, stamp: Stamp) -> Entry:
        """An action that the policy does not name is free text, so it is private."""
        facts: Document = {"action": action, "advice": self.action, "seen_seq": self.chain.seq}
        private = {"reason": reason, "by": by}
        recorded_at = format_time(max(stamp.time, self.chain.time))
        self.decided = {**facts, **private, "actor": stamp.actor, "recorded_at": recorded_at}
        if action not in self.evidence.policy.actions:
            facts["action"], private["action"] = None, action
        if self.status == "open":
            self.status = "decided"
        return self._write("decided", stamp, facts, private)

    def resolve(self, hypothesis: str, stamp: Stamp) -> Entry:
        if self.reports_at_outcome is None:
            self.reports_at_outcome = self.reports
        self.status, self.outcome = "resolved", hypothesis
        return self._write("resolved", stamp, {"hypothesis": hypothesis}, {})

    def erase(self, reason: str, stamp: Stamp) -> Entry:
        """The last entry. Storage removes the private data of all the others."""
        self.status = "erased"
        return self._write("erased", stamp, {}, {"reason": reason})

    def _add(self, sent: Submission, now: int) -> tuple[Document, Document]:
        test, evidence = sent.test, self.evidence
        self.reports = number = self.reports + 1
        origin, source = self.stand_ins.number(number, sent.origin, sent.source)
        evidence.tests[test.key] = test
        if sent.independent and source is not None:
            evidence.independent.add(source)
        report = Report(number, sent.id, test.key, sent.result, origin, source, sent.observed_at)
        step = evidence.add(report, now)
        public: Document = {
            "number": number,
            "test": test.name,
            "test_version": test.version,
            "result": test.results[sent.result].name,
            "origin": origin,
            "source": source,
            "status": step.status,
            "likelihood_ratio": step.likelihood_ratio,
            "applied_ratio": step.applied_ratio,
            "flags": [{"kind": flag.kind, "related": flag.related.number} for flag in step.flags],
        }
        if sent.independent:
            public["independent"] = True
        if sent.observed_at is not None:
            public["observed_at"] = format_time(sent.observed_at)
        if test.needs_time:
            self._tidy()
        if not step.flags:
            return public, sent.private
        if self.known_flags is not None:
            kinds = {flag.kind for flag in step.flags}
            self.known_flags |= kinds
            # A stronger report may have displaced one that was flagged for counting in full.
            if (
                kinds & {"repeat", "shared_cause"}
                and step.applied_ratio != 1
                and "shared_source" in self.known_flags
            ):
                self.known_flags = None
        return public, {**sent.private, "related": [flag.related.id for flag in step.flags]}

    def _remove(self, numbers: Collection[int], live: Sequence[Report]) -> list[Report]:
        gone = [report for report in live if report.number in numbers]
        self._restate({r.test for r in gone}, [r for r in live if r.number not in numbers])
        return gone

    def _restate(self, tests: Iterable[str], live: Sequence[Report]) -> None:
        by_test: dict[str, list[Report]] = {test: [] for test in tests}
        for report in live:
            by_test.get(report.test, []).append(report)
        for test, reports in by_test.items():
            self.evidence.restate(test, reports)
        self._tidy()

    def _tidy(self) -> None:
        """After observations may have gone: drop what only they needed."""
        self.stand_ins.keep_only(self.evidence.all_observations())
        self.evidence.independent.intersection_update(self.stand_ins.sources.values())
        self.known_flags = None

    def _versions(self) -> dict[str, int]:
        return {test.name: test.version for test in self.evidence.tests.values()}

    def _write(self, kind: str, stamp: Stamp, facts: Document, private: Document) -> Entry:
        policy, assessment = self.evidence.policy, self.evidence.assess()
        self.action, self.probability = assessment["decision"]["action"], assessment["probability"]
        facts = {
            "rules": RULES,
            "policy": policy.name,
            "policy_version": policy.version,
            **facts,
            "status": self.status,
            "assessment": assessment,
        }
        return self.chain.append(kind, stamp, facts, private)
