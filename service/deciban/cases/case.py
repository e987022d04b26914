"""A case: every change that it can undergo, each writing its entry.

The service calls these methods to make history, and replay calls them to check it. They assume
valid input and do not fail, so a case is never left half changed.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypedDict, TypeVar, cast

from deciban.cases.case_entries import (
    AnyCaseEntry,
    Decided,
    DecidedFacts,
    DecidedPrivate,
    Details,
    Erased,
    Expired,
    Opened,
    OpenedFacts,
    OpenedPrivate,
    PrivateReport,
    RecordedReport,
    Reported,
    Resolved,
    Retracted,
    Reweighed,
    Status,
)
from deciban.cases.chain import Chain, Stamp
from deciban.cases.entries import SYSTEM
from deciban.cases.stand_ins import StandIns
from deciban.cases.submissions import Submission
from deciban.cases.times import Timestamp, format_time
from deciban.weighing.documents import PriorDocument, PriorNumbers
from deciban.weighing.evidence import Ending, Evidence
from deciban.weighing.names import fold
from deciban.weighing.observations import Report
from deciban.weighing.policies import Policy, Prior
from deciban.weighing.rules import Rules
from deciban.weighing.tests import Test

E = TypeVar("E", bound=AnyCaseEntry)


class DecidedView(TypedDict):
    """The action really taken."""

    action: str
    advice: str
    seen_seq: int
    reason: str | None
    by: str | None
    actor: str
    recorded_at: Timestamp


def prior_for(policy: Policy, segment: str | None, own: PriorDocument | None) -> Prior:
    if own:
        return Prior.of(own, policy.hypotheses)
    return policy.segments[fold(segment)] if segment else policy.prior


@dataclass(slots=True, eq=False, kw_only=True)
class Case:
    id: str
    chain: Chain
    evidence: Evidence
    segment: str | None = None
    own_prior: PriorDocument | None = None
    details: Details | None = None
    opened_at: int = 0
    stand_ins: StandIns = field(default_factory=StandIns)
    reports: int = 0
    status: Status | Literal["erased"] = "open"
    action: str = ""
    probability: float = 0.0
    decided: DecidedView | None = None
    outcome: str | None = None
    reports_at_outcome: int | None = None
    """Later reports may have been prompted by the outcome, so nothing is learned from them."""
    ended: dict[str, Ending] = field(default_factory=dict)
    """By id, the reports that have stopped counting since the case was read."""

    def open(self, stamp: Stamp) -> Opened:
        self.opened_at = stamp.time
        facts: OpenedFacts = {"segment": self.segment, "tests": self._versions()}
        private: OpenedPrivate = {"id": self.id}
        if self.details is not None:
            private["details"] = self.details
        if self.own_prior:
            numbers = {name: value for name, value in self.own_prior.items() if name != "basis"}
            facts["prior"], private["basis"] = cast(PriorNumbers, numbers), self.own_prior["basis"]
        return self._write(Opened(facts, private), stamp)

    def report(self, submissions: Sequence[Submission], stamp: Stamp) -> Reported:
        now = max(stamp.time, self.chain.time)
        private = [submission.private.copy() for submission in submissions]
        recorded = [self._add(*one, now) for one in zip(submissions, private, strict=True)]
        return self._write(Reported({"reports": recorded}, {"reports": private}), stamp)

    def retract(
        self, going: Sequence[Report], live: Sequence[Report], reason: str, stamp: Stamp
    ) -> Retracted:
        """`live` has every report of the tests concerned that is neither retracted nor expired.

        Retracting an expired report changes no weight, but keeps it from being learned from.
        """
        ids = self._end(going, "retracted", live)
        numbers = [report.number for report in going]
        return self._write(Retracted({"retracted": numbers}, {"ids": ids, "reason": reason}), stamp)

    def expire(self, live: Sequence[Report], time: int) -> Expired:
        """`live` has at least the reports of the tests in which one is due."""
        time, tests = max(time, self.chain.time), self.evidence.tests
        due = {
            o.test
            for o in self.evidence.all_observations()
            if tests[o.test].has_lapsed(o.observed_at, time)
        }
        going = [r for r in live if r.test in due and tests[r.test].has_lapsed(r.observed_at, time)]
        ids = self._end(going, "expired", live)
        numbers = [report.number for report in going]
        return self._write(Expired({"expired": numbers}, {"ids": ids}), Stamp(SYSTEM, time))

    def is_overdue(self, time: int) -> bool:
        expiry = self.evidence.next_expiry()
        return expiry is not None and expiry <= max(time, self.chain.time)

    def reweigh(
        self,
        rules: Rules,
        policy: Policy,
        tests: dict[str, Test],
        *,
        independent: Collection[int],
        live: Sequence[Report],
        reason: str,
        stamp: Stamp,
    ) -> Reweighed:
        """Move to other versions. `live` has every report that is neither retracted nor expired."""
        prior = prior_for(policy, self.segment, self.own_prior)
        self.evidence = Evidence(policy, prior, tests, independent=independent, rules=rules)
        self._restate({report.test for report in live}, live)
        entry = Reweighed(
            {"tests": self._versions(), "independent": sorted(independent)}, {"reason": reason}
        )
        return self._write(entry, stamp)

    def decide(self, action: str, reason: str | None, by: str | None, stamp: Stamp) -> Decided:
        facts: DecidedFacts = {"action": action, "advice": self.action, "seen_seq": self.chain.seq}
        private: DecidedPrivate = {"reason": reason, "by": by}
        if action not in self.evidence.policy.actions:
            facts["action"], private["action"] = None, action
        self.decided = {
            "action": action,
            "advice": self.action,
            "seen_seq": self.chain.seq,
            "reason": reason,
            "by": by,
            "actor": stamp.actor,
            "recorded_at": format_time(max(stamp.time, self.chain.time)),
        }
        if self.status == "open":
            self.status = "decided"
        return self._write(Decided(facts, private), stamp)

    def resolve(self, hypothesis: str, stamp: Stamp) -> Resolved:
        if self.reports_at_outcome is None:
            self.reports_at_outcome = self.reports
        self.status, self.outcome = "resolved", hypothesis
        return self._write(Resolved({"hypothesis": hypothesis}, {}), stamp)

    def erase(self, reason: str, stamp: Stamp) -> Erased:
        """The last entry. Storage removes the private data of all the others."""
        self.status = "erased"
        return self._write(Erased({}, {"reason": reason}), stamp)

    def _add(self, sent: Submission, private: PrivateReport, now: int) -> RecordedReport:
        test, evidence = sent.test, self.evidence
        self.reports = number = self.reports + 1
        origin, source = self.stand_ins.number(number, sent.origin, sent.source)
        if sent.independent and source is not None:
            evidence.independent.add(source)
        step = evidence.add(test, sent.report(number, origin, source), now)
        recorded: RecordedReport = {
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
            recorded["independent"] = True
        if sent.observed_at is not None:
            recorded["observed_at"] = format_time(sent.observed_at)
        if step.flags:
            private["related"] = [flag.related.id for flag in step.flags]
        if test.needs_time:
            self._tidy()
        return recorded

    def _end(self, going: Sequence[Report], how: Ending, live: Sequence[Report]) -> list[str]:
        """Returns their ids."""
        numbers, ids = {report.number for report in going}, [report.id for report in going]
        touched = {report.test for report in live if report.number in numbers}
        self._restate(touched, [report for report in live if report.number not in numbers])
        self.ended.update(dict.fromkeys(ids, how))
        return ids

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

    def _versions(self) -> dict[str, int]:
        return {test.name: test.version for test in self.evidence.tests.values()}

    def _write(self, entry: E, stamp: Stamp) -> E:
        policy, assessment = self.evidence.policy, self.evidence.assess()
        self.action, self.probability = assessment["decision"]["action"], assessment["probability"]
        entry.after = {
            "rules": self.evidence.rules.version,
            "policy": policy.name,
            "policy_version": policy.version,
            "status": self.status,
            "assessment": assessment,
        }
        return self.chain.append(entry, stamp)
