"""Replies, made from entries: a retry's reply is the first one because it has the same source."""

from typing import Annotated, NotRequired, TypedDict, cast

from deciban.actions.cases.flag_messages import FlagView, flag_view
from deciban.cases.case import DecidedView
from deciban.cases.case_entries import AnyCaseEntry, Details, Reported, Status
from deciban.cases.times import Timestamp, format_time
from deciban.storage.case_rows import CaseColumns, flags_in, from_json
from deciban.weighing.assessment import Assessment
from deciban.weighing.documents import PriorDocument
from deciban.weighing.evidence import ReportStatus
from deciban.weighing.flags import FlagKind


class WeighedReport(TypedDict):
    id: str
    test: str
    test_version: int
    own_test: NotRequired[
        Annotated[bool, "The policy defines it, and the version is the policy's."]
    ]
    result: str
    value: NotRequired[float]
    source: str
    origin: str
    sample: NotRequired[str]
    observed_at: NotRequired[Timestamp]
    details: NotRequired[Details]
    status: ReportStatus
    likelihood_ratio: float
    applied_ratio: Annotated[float, "Odds after its arrival over odds before."]
    flags: list[FlagView]


class CaseSummary(Assessment):
    id: str
    policy: str
    policy_version: int
    status: Status
    seq: Annotated[int, "Of its last entry."]


class CaseView(CaseSummary):
    rules: Annotated[int, "The version of the weighing rules that it is under."]
    flags: list[FlagKind]
    report_count: int
    segment: str | None
    prior: Annotated[PriorDocument | None, "Its own, if it brought one."]
    details: Details | None
    decided: DecidedView | None
    outcome: str | None
    token: Annotated[str, "Stands for the case in the trail."]
    opened_at: Timestamp
    updated_at: Timestamp


class Receipt(TypedDict):
    seq: int
    hash: Annotated[str, "SHA-256 of the entry."]


class Change(TypedDict):
    case: CaseSummary
    receipt: Receipt


class Advice(TypedDict):
    action: str
    probability: float


def report_views(entry: Reported) -> list[WeighedReport]:
    views = []
    for recorded, private in zip(entry.facts["reports"], entry.unerased["reports"], strict=True):
        test, source = recorded["test"], private["source"]
        view: WeighedReport = {
            "id": private["id"],
            "test": test,
            "test_version": recorded["test_version"],
            "result": recorded["result"],
            "source": source,
            "origin": private.get("origin", source),
            "status": recorded["status"],
            "likelihood_ratio": recorded["likelihood_ratio"],
            "applied_ratio": recorded["applied_ratio"],
            "flags": [],
        }
        if recorded["flags"]:
            named = zip(recorded["flags"], private["related"], strict=True)
            view["flags"] = [flag_view(flag["kind"], related, test) for flag, related in named]
        if "own_test" in recorded:
            view["own_test"] = True
        if "observed_at" in recorded:
            view["observed_at"] = recorded["observed_at"]
        if "sample" in private:
            view["sample"] = private["sample"]
        if "value" in private:
            view["value"] = private["value"]
        if "details" in private:
            view["details"] = private["details"]
        views.append(view)
    return views


def status_after(entry: AnyCaseEntry) -> Status:
    return cast(Status, entry.after["status"])  # no reply shows an erased case


def summary(case_id: str, entry: AnyCaseEntry) -> CaseSummary:
    """A case as an entry left it."""
    return {
        "id": case_id,
        "policy": entry.after["policy"],
        "policy_version": entry.after["policy_version"],
        "status": status_after(entry),
        "seq": entry.seq,
        **entry.after["assessment"],
    }


def change_view(case_id: str, entry: AnyCaseEntry) -> Change:
    return {"case": summary(case_id, entry), "receipt": {"seq": entry.seq, "hash": entry.hash}}


def case_view(row: CaseColumns, last: AnyCaseEntry) -> CaseView:
    return {
        **summary(row.id, last),
        "rules": row.rules,
        "flags": flags_in(row.flags),
        "report_count": row.reports,
        "segment": row.segment,
        "prior": from_json(row.prior),
        "details": from_json(row.details),
        "decided": from_json(row.decided),
        "outcome": row.outcome,
        "token": row.token,
        "opened_at": format_time(row.opened_at),
        "updated_at": last.header["recorded_at"],
    }
