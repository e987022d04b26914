"""A case: every change that it can undergo, each writing its entry.

The service calls these methods to make history, and replay calls them to check it. They assume
valid input and do not fail, so a case is never left half changed.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypedDict, TypeVar, cast

from deciban.cases.case_entries import (
    AnyCaseEntry,
    Decided,
    DecidedFacts,
    DecidedPrivate,
    Details,
    Erased,
    Expired,
    ExpiredFacts,
    Opened,
    OpenedFacts,
    OpenedPrivate,
    OptionalFacts,
    PrivateReport,
    RecordedReport,
    Reported,
    Resolved,
    Retracted,
    RetractedFacts,
    Reweighed,
    ReweighedFacts,
    Status,
)
from deciban.cases.chain import Chain, Stamp
from deciban.cases.entries import SYSTEM
from deciban.cases.reports import KeptReport, Submission
from deciban.cases.room import crowded_out
from deciban.cases.stand_ins import StandIns, value_name
from deciban.cases.times import Timestamp, format_time
from deciban.cases.withdrawals import MOST_WITHDRAWALS, Withdrawal, covering
from deciban.weighing.documents import PriorDocument, PriorNumbers
from deciban.weighing.evidence import Ending, Evidence, Named, Step
from deciban.weighing.flags import Flag
from deciban.weighing.names import fold
from deciban.weighing.observations import Label, Observation, Report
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


class Ended(NamedTuple):
    how: Ending
    seq: int


class _ByName(NamedTuple):
    """What follows from a report's names, and so cannot be worked out once they are erased."""

    independent_source: bool = False
    independent_origin: bool = False
    withdrawal: Withdrawal | None = None
    origin_name: str | None = None


_UNREMARKABLE = _ByName()


def named_among(reports: Iterable[KeptReport], policy: Policy, tests: Mapping[str, Test]) -> Named:
    found, listed = Named(), policy.independent_sources
    for report in reports:
        if report.source_number and report.source in listed:
            found.independent_sources.add(report.source_number)
        if report.origin in listed:
            found.origins.independent.add(report.origin_number)
        if report.test in tests and tests[report.test].names(report.origin):
            found.origins.names[report.origin_number] = report.origin
    return found


def _numbers(stand_ins: Iterable[Label]) -> list[int]:
    return sorted(map(int, stand_ins))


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
    withdrawals: list[Withdrawal] = field(default_factory=list)
    ended: dict[str, Ended] = field(default_factory=dict)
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

    def report(
        self,
        submissions: Sequence[Submission],
        stamp: Stamp,
        nameless: Sequence[RecordedReport] = (),
    ) -> Reported:
        """After an erasure, replay gives the entry's own reports for what only names could say."""
        recorded, private = [], []
        for place, sent in enumerate(submissions):
            named = self._by_record(nameless[place]) if nameless else self._by_names(sent)
            private.append(sent.private.copy())
            recorded.append(self._add(sent, named, private[-1], stamp.time))
        return self._write(Reported({"reports": recorded}, {"reports": private}), stamp)

    def retract(
        self,
        going: Sequence[KeptReport],
        withdrawn: Sequence[KeptReport],
        *,
        live: Sequence[KeptReport],
        reason: str,
        stamp: Stamp,
    ) -> Retracted:
        """`live` has every report of the origins concerned that is neither retracted nor expired.

        Later copies of the `withdrawn` will not count. Retracting an expired report changes no
        weight, but keeps it from being learned from.
        """
        facts: RetractedFacts = {"retracted": [report.number for report in going]}
        if withdrawn:
            facts["withdrawn"] = [report.number for report in withdrawn]
            self.withdrawals += [Withdrawal.of(report, stamp.time) for report in withdrawn]
            del self.withdrawals[:-MOST_WITHDRAWALS]
        ids = self._end(going, "retracted", live)
        return self._write(Retracted(facts, {"ids": ids, "reason": reason}), stamp)

    def due(self, time: int) -> list[Observation]:
        tests = self.evidence.tests
        return [
            observation
            for key, known in self.evidence.observations.items()
            if tests[key].expires_after is not None
            for observation in known
            if tests[key].has_lapsed(observation.observed_at, time)
        ]

    def expire(self, live: Sequence[KeptReport], time: int) -> Expired:
        """`live` has the reports of each origin that is due, or under `latest_wins` of its test."""
        due, tests = self.due(time), self.evidence.tests
        origins = {(one.test, one.origin) for one in due}
        states = {one.test for one in due if tests[one.test].latest_wins}
        going = [
            report
            for report in live
            if (report.test in states or (report.test, report.origin_number) in origins)
            and tests[report.test].has_lapsed(report.observed_at, time)
        ]
        facts: ExpiredFacts = {"expired": [report.number for report in going]}
        ids = self._end(going, "expired", live)
        return self._write(Expired(facts, {"ids": ids}), Stamp(SYSTEM, time))

    def make_room(self, room_for: int, live: Sequence[KeptReport], time: int) -> Expired:
        """`live` has the reports of each origin that `crowded_out` names."""
        crowded = {self._identity(one) for one in crowded_out(self.evidence, room_for)}
        going = [report for report in live if self._identity(report.report()) in crowded]
        facts: ExpiredFacts = {"expired": [one.number for one in going], "room_for": room_for}
        ids = self._end(going, "expired", live)
        return self._write(Expired(facts, {"ids": ids}), Stamp(SYSTEM, time))

    def reweigh(
        self,
        rules: Rules,
        policy: Policy,
        tests: dict[str, Test],
        *,
        live: Sequence[KeptReport],
        reason: str,
        stamp: Stamp,
        nameless: ReweighedFacts | None = None,
    ) -> Reweighed:
        """Move to other versions. `live` has every report that is neither retracted nor expired."""
        named = named_among(live, policy, tests)
        if nameless:
            names = nameless.get("origin_names", {})
            named = Named({*nameless["independent"]})
            named.origins.independent.update(nameless.get("independent_origins", ()))
            named.origins.names.update({int(number): name for number, name in names.items()})
        prior, origins = prior_for(policy, self.segment, self.own_prior), named.origins
        facts: ReweighedFacts = {"tests": {}, "independent": _numbers(named.independent_sources)}
        if origins.independent and rules.has_levels:
            facts["independent_origins"] = _numbers(origins.independent)
        else:
            origins.independent.clear()
        if origins.names:
            facts["origin_names"] = {str(n): origins.names[n] for n in _numbers(origins.names)}
        self.evidence = Evidence(policy, prior, tests, named=named, rules=rules)
        self._restate(live, live)
        facts["tests"] = self._versions()
        return self._write(Reweighed(facts, {"reason": reason}), stamp)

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

    def resolve(self, hypothesis: str, reason: str | None, stamp: Stamp) -> Resolved:
        if self.reports_at_outcome is None:
            self.reports_at_outcome = self.reports
        self.status, self.outcome = "resolved", hypothesis
        return self._write(
            Resolved({"hypothesis": hypothesis}, {"reason": reason} if reason else {}), stamp
        )

    def erase(self, reason: str, stamp: Stamp) -> Erased:
        """The last entry. Storage removes the private data of all the others."""
        self.status = "erased"
        return self._write(Erased({}, {"reason": reason}), stamp)

    def observation_of(self, report: KeptReport) -> Observation | None:
        wanted = self._identity(report.report())
        known = self.evidence.observations.get(report.test, ())
        return next((one for one in known if self._identity(one) == wanted), None)

    def _identity(self, one: Observation | Report) -> object:
        sample = (one.sample, one.value) if self.evidence.rules.has_levels else None
        return one.test, one.result, one.origin, sample

    def _by_names(self, sent: Submission) -> _ByName:
        listed = self.evidence.policy.independent_sources
        if not (listed or self.withdrawals or sent.test.weighs_origins):
            return _UNREMARKABLE
        return _ByName(
            sent.source in listed,
            sent.origin in listed,
            covering(self.withdrawals, sent) if self.withdrawals else None,
            sent.origin if sent.test.names(sent.origin) else None,
        )

    def _by_record(self, recorded: RecordedReport) -> _ByName:
        copied = [flag["related"] for flag in recorded["flags"] if flag["kind"] == "withdrawn"]
        withdrawal = next((one for one in self.withdrawals if one.number in copied), None)
        return _ByName(
            "independent" in recorded,
            "independent_origin" in recorded,
            withdrawal,
            recorded.get("origin_name"),
        )

    def _add(
        self, sent: Submission, named: _ByName, private: PrivateReport, now: int
    ) -> RecordedReport:
        test, evidence, stand_ins = sent.test, self.evidence, self.stand_ins
        self.reports = number = self.reports + 1
        origin, source = stand_ins.number(number, sent.origin, sent.source)
        report = Report(number, sent.id, test.key, sent.result, origin, source, sent.observed_at)
        optional: OptionalFacts = {"own_test": True} if test.own else {}
        if sent.sample:
            report.sample = optional["sample"] = stand_ins.samples.setdefault(sent.sample, number)
        if sent.value is not None and evidence.rules.has_levels:
            value = value_name(sent.value)
            report.value = optional["value"] = stand_ins.values.setdefault(value, number)
        if named.independent_source:
            optional["independent"] = True
            evidence.named.independent_sources.update([source] if source else [])
        if named.independent_origin and evidence.rules.has_levels:
            optional["independent_origin"] = True
            evidence.named.origins.independent.add(origin)
        if sent.observed_at is not None:
            optional["observed_at"] = format_time(sent.observed_at)
        if named.origin_name:
            optional["origin_name"] = evidence.named.origins.names[origin] = named.origin_name
        barred = [Flag("withdrawn", named.withdrawal)] if named.withdrawal else []
        if sent.suspension:
            optional["suspension"] = sent.suspension
            barred.append(Flag("suspended", report))
        if barred:
            evidence.tests[test.key] = test
            result = test.result_from(named.origin_name, sent.result)
            step = Step("retracted", result.likelihood_ratio(evidence.prior.vector), 1.0, barred)
        else:
            step = evidence.add(test, report, now)
        if step.flags:
            private["related"] = [flag.related.id for flag in step.flags]
        if test.needs_time or barred:
            self._tidy()
        return {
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
            **optional,
        }

    def _end(
        self, going: Sequence[KeptReport], how: Ending, live: Sequence[KeptReport]
    ) -> list[str]:
        """Returns their ids."""
        numbers, ids = {report.number for report in going}, [report.id for report in going]
        gone = [report for report in live if report.number in numbers]
        self._restate(gone, [report for report in live if report.number not in numbers])
        self.ended.update(dict.fromkeys(ids, Ended(how, self.chain.seq + 1)))
        return ids

    def _restate(self, changed: Iterable[KeptReport], live: Sequence[KeptReport]) -> None:
        """Start the origins of the changed reports over from those that are live."""
        origins: dict[str, set[int]] = {}
        for report in changed:
            origins.setdefault(report.test, set()).add(report.origin_number)
        remaining: dict[str, list[Report]] = {test: [] for test in origins}
        for report in live:
            if report.origin_number in origins.get(report.test, ()):
                remaining[report.test].append(report.report())
        for test, reports in remaining.items():
            self.evidence.restate(test, origins[test], reports)
        self._tidy()

    def _tidy(self) -> None:
        """After observations may have gone: drop what only they needed."""
        evidence, stand_ins = self.evidence, self.stand_ins
        stand_ins.keep_only(evidence.all_observations(), evidence.rules.has_levels)
        evidence.named.independent_sources.intersection_update(stand_ins.sources.values())
        evidence.named.origins.independent.intersection_update(stand_ins.origins.values())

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
