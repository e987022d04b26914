"""Rebuilding a case from its entries, and comparing what they say with what the rules give."""

from collections.abc import Iterator
from math import isclose
from typing import Protocol

from deciban.cases.case import Case, Submission, prior_for
from deciban.cases.entries import HEADER, Entry, Rehearsal, Stamp
from deciban.cases.times import parse_time
from deciban.schemas.problems import Document
from deciban.weighing.evidence import Evidence
from deciban.weighing.names import fold
from deciban.weighing.observations import Report
from deciban.weighing.policies import Policy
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
    details: Document | None

    def __init__(self, versions: Versions) -> None:
        self._versions = versions
        self.live: dict[int, Report] = {}
        self.expired: dict[int, Report] = {}
        self._source_names: dict[int, str] = {}

    def apply(self, entry: Entry) -> Entry:
        """Redo an entry from its inputs, and return what the rules make of it."""
        body, private = entry.body, entry.private or {}
        kind, stamp = body["kind"], Stamp(body["actor"], parse_time(body["recorded_at"]))
        if (kind == "opened") != (body["seq"] == 1):
            raise ReplayError("a case is opened by its first entry and by no other")
        if kind == "opened":
            return self._open(body, private, stamp)
        case, reason = self.case, private.get("reason")
        if case.status == "erased":
            raise ReplayError("it follows the erasure of its case")
        if stamp.time < case.chain.time:
            raise ReplayError("it is dated before the entry that it follows")
        if (kind == "expired") != case.is_overdue(stamp.time):
            raise ReplayError("reports were not expired when they were due")
        match kind:
            case "reported":
                return self._report(body, private, stamp)
            case "retracted":
                live = self._live()
                going = [
                    (self.live if number in self.live else self.expired).pop(number)
                    for number in sorted(body["retracted"])
                ]
                return case.retract(going, live, reason or "", stamp)
            case "expired":
                redone = case.expire(self._live(), stamp.time)
                self.expired |= {number: self.live.pop(number) for number in redone.body[kind]}
                return redone
            case "reweighed":
                return self._reweigh(body, private, stamp)
            case "decided":
                action = body["action"] or private.get("action", "")
                return case.decide(action, reason, private.get("by"), stamp)
            case "resolved":
                if body["hypothesis"] not in case.evidence.policy.hypotheses:
                    raise ReplayError("its outcome is not one of the policy's hypotheses")
                return case.resolve(body["hypothesis"], stamp)
            case "erased":
                return case.erase(reason or "", stamp)
        raise ReplayError(f"its kind, {kind!r}, is unknown")

    def check(self, entry: Entry) -> None:
        redone = self.apply(entry)
        facts = entry.body.copy()
        for name in HEADER:
            del facts[name]
        if facts != redone.body:
            for difference in differences(facts, redone.body):
                raise ReplayError(difference)
        if entry.private is not None and redone.private is not None:
            redone.private["salt"] = entry.private["salt"]
            if redone.private != entry.private:
                raise ReplayError("its private data does not fit the entries before it")

    def ended(self, report: int) -> str | None:
        if report in self.live:
            return None
        return "expired" if report in self.expired else "retracted"

    def _open(self, body: Document, private: Document, stamp: Stamp) -> Entry:
        policy = self._policy(body)
        own = {**body["prior"], "basis": private.get("basis", "")} if "prior" in body else None
        tests = {k: t for k, t in self._tests(body, policy).items() if k in policy.if_absent}
        evidence = Evidence(policy, prior_for(policy, body["segment"], own), tests)
        chain = Rehearsal(body["case"])
        self.case = Case(private.get("id", ""), chain, evidence, body["segment"], own)
        self.details = private.get("details")
        return self.case.open(self.details, stamp)

    def _report(self, body: Document, private: Document, stamp: Stamp) -> Entry:
        reports = body["reports"]
        spelt = private.get("reports") or [None] * len(reports)
        sent = [self._submission(*pair) for pair in zip(reports, spelt, strict=True)]
        redone = self.case.report(sent, stamp)
        for one, made in zip(sent, redone.body["reports"], strict=True):
            number, origin, source = made["number"], made["origin"], made["source"]
            if source is not None:
                self._source_names[source] = one.source
            (self.expired if made["status"] == "expired" else self.live)[number] = Report(
                number, one.id, one.test.key, one.result, origin, source, one.observed_at
            )
        return redone

    def _submission(self, public: Document, private: Document | None) -> Submission:
        evidence, key = self.case.evidence, fold(public["test"])
        test = evidence.tests.get(key) or self._test(key, public["test_version"], evidence.policy)
        result = fold(public["result"])
        when = parse_time(public["observed_at"]) if "observed_at" in public else None
        if private is None:
            origin, source = str(public["origin"]), str(public["source"] or -public["number"])
            return Submission("", test, result, origin, source, "independent" in public, when, {})
        private = {name: value for name, value in private.items() if name != "related"}
        if "value" in private:
            result = test.result_for(private["value"])
        source = fold(private["source"])
        origin = fold(private["origin"]) if "origin" in private else source
        independent = source in evidence.policy.independent_sources
        return Submission(private["id"], test, result, origin, source, independent, when, private)

    def _reweigh(self, body: Document, private: Document, stamp: Stamp) -> Entry:
        policy, live = self._policy(body), self._live()
        if policy.key != self.case.evidence.policy.key:
            raise ReplayError("it moves the case to another policy")
        independent = body["independent"]
        if private:
            independent = {
                report.source
                for report in live
                if isinstance(report.source, int)
                and self._source_names[report.source] in policy.independent_sources
            }
        tests, reason = self._tests(body, policy), private.get("reason", "")
        return self.case.reweigh(policy, tests, independent, live, reason, stamp)

    def _live(self) -> list[Report]:
        return list(self.live.values())

    def _policy(self, body: Document) -> Policy:
        return self._versions.policy_at(fold(body["policy"]), body["policy_version"])

    def _tests(self, body: Document, policy: Policy) -> dict[str, Test]:
        return {fold(n): self._test(fold(n), v, policy) for n, v in body["tests"].items()}

    def _test(self, key: str, version: int, policy: Policy) -> Test:
        if test := self._versions.test_at(key, version).fitted(policy.hypotheses):
            return test
        raise ReplayError(f"the test {key!r} does not speak of its policy's hypotheses")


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
