"""Rebuilding a case from its entries, and comparing what they say with what the rules give."""

from collections.abc import Iterator
from math import isclose
from typing import Protocol, assert_never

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
from deciban.cases.submissions import Submission
from deciban.cases.times import parse_time
from deciban.weighing.documents import PriorDocument
from deciban.weighing.evidence import Ending, Evidence
from deciban.weighing.names import fold
from deciban.weighing.observations import Report
from deciban.weighing.policies import Policy
from deciban.weighing.rules import RULES
from deciban.weighing.tests import Test

TOLERANCE = 1e-9
"""Relative, and absolute for log-odds. Machines differ in the last digits of exp and log."""


class Versions(Protocol):
    def test_at(self, key: str, version: int, /) -> Test: ...

    def policy_at(self, key: str, version: int, /) -> Policy: ...


class ReplayError(Exception):
    """An entry that the service could not have written at that point."""


class Replay:
    """Where private data was erased, each stand-in serves as its own name."""

    case: Case

    def __init__(self, versions: Versions) -> None:
        self._versions = versions
        self.live: dict[int, Report] = {}
        self.expired: dict[int, Report] = {}
        self._source_names: dict[int, str] = {}

    def apply(self, entry: AnyCaseEntry) -> AnyCaseEntry:
        """Redo an entry from its inputs, and return what the rules make of it."""
        stamp = Stamp(entry.header["actor"], parse_time(entry.header["recorded_at"]))
        if isinstance(entry, Opened) != (entry.seq == 1):
            raise ReplayError("a case is opened by its first entry and by no other")
        if isinstance(entry, Opened):
            return self._open(entry, stamp)
        case = self.case
        if case.status == "erased":
            raise ReplayError("it follows the erasure of its case")
        if stamp.time < case.chain.time:
            raise ReplayError("it is dated before the entry that it follows")
        if isinstance(entry, Expired) != case.is_overdue(stamp.time):
            raise ReplayError("reports were not expired when they were due")
        case.ended.clear()  # nothing is stored, so it would only grow
        match entry:
            case Reported():
                return self._report(entry, stamp)
            case Retracted():
                live = self._live()
                going = [
                    (self.live if number in self.live else self.expired).pop(number)
                    for number in sorted(entry.facts["retracted"])
                ]
                return case.retract(going, live, _reason(entry), stamp)
            case Expired():
                redone = case.expire(self._live(), stamp.time)
                self.expired |= {n: self.live.pop(n) for n in redone.facts["expired"]}
                return redone
            case Reweighed():
                return self._reweigh(entry, stamp)
            case Decided():
                said = entry.private or {"reason": None, "by": None}
                return case.decide(entry.action, said["reason"], said["by"], stamp)
            case Resolved():
                if entry.facts["hypothesis"] not in case.evidence.policy.hypotheses:
                    raise ReplayError("its outcome is not one of the policy's hypotheses")
                return case.resolve(entry.facts["hypothesis"], stamp)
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

    def ended(self, report: int) -> Ending | None:
        if report in self.live:
            return None
        return "expired" if report in self.expired else "retracted"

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
        redone = self.case.report(sent, stamp)
        for one, made in zip(sent, redone.facts["reports"], strict=True):
            if made["source"] is not None:
                self._source_names[made["source"]] = one.source
            kept = self.expired if made["status"] == "expired" else self.live
            kept[made["number"]] = one.report(made["number"], made["origin"], made["source"])
        return redone

    def _submission(self, recorded: RecordedReport, private: PrivateReport | None) -> Submission:
        policy, key = self.case.evidence.policy, fold(recorded["test"])
        test = self.case.evidence.tests.get(key) or self._test(
            key, recorded["test_version"], policy
        )
        result = fold(recorded["result"])
        when = parse_time(recorded["observed_at"]) if "observed_at" in recorded else None
        if private is None:
            origin, source = recorded["origin"], recorded["source"] or -recorded["number"]
            nameless: PrivateReport = {"id": "", "source": str(source), "origin": str(origin)}
            sent = Submission.of(nameless, policy, test, result, when)
            sent.independent = "independent" in recorded
            return sent
        private = private.copy()
        private.pop("related", None)
        if "value" in private:
            result = test.result_for(private["value"])
        return Submission.of(private, policy, test, result, when)

    def _reweigh(self, entry: Reweighed, stamp: Stamp) -> Reweighed:
        policy, live, rules = self._policy(entry), self._live(), RULES[entry.after["rules"]]
        if policy.key != self.case.evidence.policy.key:
            raise ReplayError("it moves the case to another policy")
        if rules.version < self.case.evidence.rules.version:
            raise ReplayError("it moves the case back to older rules")
        independent = set(entry.facts["independent"])
        if entry.private:
            independent = {
                report.source
                for report in live
                if isinstance(report.source, int)
                and self._source_names[report.source] in policy.independent_sources
            }
        return self.case.reweigh(
            rules,
            policy,
            self._tests(entry, policy),
            independent=independent,
            live=live,
            reason=_reason(entry),
            stamp=stamp,
        )

    def _live(self) -> list[Report]:
        return list(self.live.values())

    def _policy(self, entry: Opened | Reweighed) -> Policy:
        return self._versions.policy_at(fold(entry.after["policy"]), entry.after["policy_version"])

    def _tests(self, entry: Opened | Reweighed, policy: Policy) -> dict[str, Test]:
        return {fold(n): self._test(fold(n), v, policy) for n, v in entry.facts["tests"].items()}

    def _test(self, key: str, version: int, policy: Policy) -> Test:
        if test := self._versions.test_at(key, version).fitted(policy.hypotheses):
            return test
        raise ReplayError(f"the test {key!r} does not speak of its policy's hypotheses")


def _reason(entry: Retracted | Reweighed | Erased) -> str:
    return entry.private["reason"] if entry.private else ""


def differences(recorded: object, redone: object, path: str = "") -> Iterator[str]:
    if isinstance(recorded, dict) and isinstance(redone, dict):
        for name in recorded | redone:
            yield from differences(recorded.get(name), redone.get(name), f"{path}/{name}")
    elif isinstance(recorded, list) and isinstance(redone, list) and len(recorded) == len(redone):
        for index, pair in enumerate(zip(recorded, redone, strict=True)):
            yield from differences(*pair, f"{path}/{index}")
    elif recorded != redone and not (
        isinstance(recorded, float)
        and isinstance(redone, float)
        and isclose(
            recorded,
            redone,
            rel_tol=TOLERANCE,
            abs_tol=TOLERANCE if path.endswith("log_odds") else 1e-300,
        )
    ):
        yield f"it records {path} as {recorded!r:.200}, but replay gives {redone!r:.200}"
