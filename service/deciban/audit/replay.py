"""Rebuilding a case from its entries, and comparing what they say with what the rules give."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Protocol, assert_never

from deciban.audit.differences import differences
from deciban.cases.case import Case, prior_for
from deciban.cases.case_entries import (
    AnyCaseEntry,
    Decided,
    Erased,
    Expired,
    Opened,
    PrivateReport,
    RecordedReport,
    Reported,
    Resolved,
    Retracted,
    Reweighed,
)
from deciban.cases.chain import Rehearsal, Stamp, content_of, parsed_content
from deciban.cases.reports import KeptReport, Submission, kept
from deciban.cases.times import parse_time
from deciban.weighing.documents import PriorDocument
from deciban.weighing.evidence import Ending, Evidence
from deciban.weighing.names import fold
from deciban.weighing.policies import Policy
from deciban.weighing.rules import RULES, Rules
from deciban.weighing.tests import Test


class Versions(Protocol):
    def test_at(self, key: str, version: int, /) -> Test: ...

    def policy_at(self, key: str, version: int, /) -> Policy: ...


def test_under(versions: Versions, policy: Policy, key: str, version: int) -> Test:
    return policy.own_tests.get(key) or versions.test_at(key, version)


class ReplayError(Exception):
    """An entry that the service could not have written at that point."""


@dataclass
class Reports:
    """A case's reports by number, in order of arrival."""

    live: dict[int, KeptReport] = field(default_factory=dict)
    ended: dict[int, KeptReport] = field(default_factory=dict)

    def end(self, numbers: Iterable[int]) -> None:
        self.ended |= {number: self.live.pop(number) for number in numbers if number in self.live}


class Replay:
    """Where private data was erased, each stand-in serves as its own name."""

    case: Case

    def __init__(self, versions: Versions) -> None:
        self._versions = versions
        self._reports = Reports()
        self._earlier: Callable[[], Reports] | None = None
        self.endings: dict[int, Ending] = {}
        """How each report ended, by number, among the entries replayed."""

    def resume(self, case: Case, earlier: Callable[[], Reports]) -> None:
        """Go on from a case as it stood. Its reports are fetched only if an entry needs them."""
        self.case, self._earlier = case, earlier
        case.chain = Rehearsal(case.chain.token, case.chain.seq, None, case.chain.time)

    @property
    def reports(self) -> Reports:
        if self._earlier:
            first, since, self._earlier = self._earlier(), self._reports, None
            self._reports = Reports(first.live | since.live, first.ended | since.ended)
        return self._reports

    def apply(self, entry: AnyCaseEntry) -> AnyCaseEntry:
        """Redo an entry from its inputs, and return what the rules make of it."""
        recorded_at = parse_time(entry.header["recorded_at"])
        time = parse_time(entry.header["clock"]) if "clock" in entry.header else recorded_at
        stamp = Stamp(entry.header["actor"], time)
        if isinstance(entry, Opened) != (entry.seq == 1):
            raise ReplayError("a case is opened by its first entry and by no other")
        if isinstance(entry, Opened):
            return self._open(entry, stamp)
        case = self.case
        if case.status == "erased":
            raise ReplayError("it follows the erasure of its case")
        if recorded_at != max(time, case.chain.time):
            raise ReplayError("it is dated before the entry that it follows, or after its clock")
        by_age = isinstance(entry, Expired) and "room_for" not in entry.facts
        if by_age != bool(case.due(time)):
            raise ReplayError("reports were not expired when they were due")
        case.ended.clear()
        match entry:
            case Reported():
                return self._report(entry, stamp)
            case Retracted():
                return self._retract(entry, stamp)
            case Expired():
                return self._expire(entry, stamp)
            case Reweighed():
                return self._reweigh(entry, stamp)
            case Decided():
                said = entry.private or {"reason": None, "by": None}
                return case.decide(entry.action, said["reason"], said["by"], stamp)
            case Resolved():
                if entry.facts["hypothesis"] not in case.evidence.policy.hypotheses:
                    raise ReplayError("its outcome is not one of the policy's hypotheses")
                return case.resolve(
                    entry.facts["hypothesis"], (entry.private or {}).get("reason"), stamp
                )
            case Erased():
                return case.erase(_reason(entry), stamp)
        assert_never(entry)

    def check(self, entry: AnyCaseEntry) -> None:
        redone = self.apply(entry)
        recorded, expected = parsed_content(entry), content_of(redone)
        if recorded != expected:
            for difference in differences(recorded, expected):
                raise ReplayError(difference)
        if entry.private is not None and redone.private is not None:
            redone.private["salt"] = entry.private["salt"]
            if redone.private != entry.private:
                raise ReplayError("its private data does not fit the entries before it")

    def _open(self, entry: Opened, stamp: Stamp) -> Opened:
        policy, facts, private = self._policy(entry), entry.facts, entry.private or {"id": ""}
        own: PriorDocument | None = None
        if "prior" in facts:
            own = {**facts["prior"], "basis": private.get("basis", "")}
        tests = {k: t for k, t in self._tests(entry, policy).items() if k in policy.if_absent}
        prior, rules = prior_for(policy, facts["segment"], own), RULES[entry.after["rules"]]
        self.case = Case(
            id=private["id"],
            chain=Rehearsal(entry.header["case"]),
            evidence=Evidence(policy, prior, tests, rules=rules),
            segment=facts["segment"],
            own_prior=own,
            details=private.get("details"),
        )
        return self.case.open(stamp)

    def _report(self, entry: Reported, stamp: Stamp) -> Reported:
        reports = entry.facts["reports"]
        spelt = entry.private["reports"] if entry.private else [None] * len(reports)
        sent = [self._submission(*pair) for pair in zip(reports, spelt, strict=True)]
        for one, recorded in zip(sent, reports, strict=True):
            one.suspension = recorded.get("suspension")  # `chains` checks it against its entry
        redone = self.case.report(sent, stamp, nameless=() if entry.private else reports)
        for one, made in zip(sent, redone.facts["reports"], strict=True):
            if made["status"] == "expired" or made["status"] == "retracted":
                self._reports.ended[made["number"]] = kept(one, made, KeptReport)
                self.endings[made["number"]] = made["status"]
            else:
                self._reports.live[made["number"]] = kept(one, made, KeptReport)
        return redone

    def _submission(self, recorded: RecordedReport, private: PrivateReport | None) -> Submission:
        evidence, key = self.case.evidence, fold(recorded["test"])
        test = evidence.tests.get(key) or self._test(
            key, recorded["test_version"], evidence.policy, evidence.rules
        )
        result = fold(recorded["result"])
        when = parse_time(recorded["observed_at"]) if "observed_at" in recorded else None
        if private is None:
            return Submission(_nameless(recorded), test, result, when)
        private = private.copy()
        private.pop("related", None)
        if "value" in private:
            result = test.result_for(private["value"])
        return Submission(private, test, result, when)

    def _retract(self, entry: Retracted, stamp: Stamp) -> Retracted:
        numbers, live = sorted(set(entry.facts["retracted"])), self._live()
        if any(self.endings.get(number) == "retracted" for number in numbers):
            raise ReplayError("it retracts a report for the second time")
        self.reports.end(numbers)
        self.endings |= dict.fromkeys(numbers, "retracted")
        return self.case.retract(
            [self.reports.ended[number] for number in numbers],
            [self.reports.ended[number] for number in entry.facts.get("withdrawn", ())],
            live=live,
            reason=_reason(entry),
            stamp=stamp,
        )

    def _expire(self, entry: Expired, stamp: Stamp) -> Expired:
        if room_for := entry.facts.get("room_for"):
            redone = self.case.make_room(room_for, self._live(), stamp.time)
        else:
            redone = self.case.expire(self._live(), stamp.time)
        self.reports.end(redone.facts["expired"])
        self.endings |= dict.fromkeys(redone.facts["expired"], "expired")
        return redone

    def _reweigh(self, entry: Reweighed, stamp: Stamp) -> Reweighed:
        policy, rules = self._policy(entry), RULES[entry.after["rules"]]
        if policy.key != self.case.evidence.policy.key:
            raise ReplayError("it moves the case to another policy")
        if rules.version < self.case.evidence.rules.version:
            raise ReplayError("it moves the case back to older rules")
        return self.case.reweigh(
            rules,
            policy,
            self._tests(entry, policy),
            live=self._live(),
            reason=_reason(entry),
            stamp=stamp,
            nameless=None if entry.private else entry.facts,
        )

    def _live(self) -> list[KeptReport]:
        return list(self.reports.live.values())

    def _policy(self, entry: Opened | Reweighed) -> Policy:
        return self._versions.policy_at(fold(entry.after["policy"]), entry.after["policy_version"])

    def _tests(self, entry: Opened | Reweighed, policy: Policy) -> dict[str, Test]:
        rules = RULES[entry.after["rules"]]
        return {
            fold(name): self._test(fold(name), version, policy, rules)
            for name, version in entry.facts["tests"].items()
        }

    def _test(self, key: str, version: int, policy: Policy, rules: Rules) -> Test:
        if test := rules.fit(test_under(self._versions, policy, key, version), policy):
            return test
        raise ReplayError(f"the test {key!r} does not speak of its policy's hypotheses")


def _nameless(recorded: RecordedReport) -> PrivateReport:
    source = recorded["source"] or -recorded["number"]
    private: PrivateReport = {"id": "", "source": str(source), "origin": str(recorded["origin"])}
    if "sample" in recorded:
        private["sample"] = str(recorded["sample"])
    if "value" in recorded:
        private["value"] = float(recorded["value"])
    return private


def _reason(entry: Retracted | Reweighed | Erased) -> str:
    return entry.private["reason"] if entry.private else ""
