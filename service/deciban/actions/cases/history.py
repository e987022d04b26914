"""A case's entries, in order."""

from typing import Annotated, NotRequired, TypedDict, assert_never

from deciban.actions.cases.changing import no_such_case
from deciban.actions.cases.reading import current
from deciban.actions.cases.replies import WeighedReport, report_views, status_after
from deciban.actions.catalog.versions import thresholds_of
from deciban.actions.service import Service
from deciban.cases.case_entries import (
    AnyCaseEntry,
    Decided,
    Details,
    Erased,
    Expired,
    Opened,
    Reported,
    Resolved,
    Retracted,
    Reweighed,
    Status,
)
from deciban.cases.times import Timestamp
from deciban.schemas.paging import Page, PageQuery
from deciban.storage import entries
from deciban.storage.catalog import Catalog
from deciban.storage.entries import Positioned
from deciban.weighing.assessment import Assessment, Decision
from deciban.weighing.documents import PriorNumbers, ThresholdDocument
from deciban.weighing.names import fold
from deciban.weighing.odds import as_ratio


class StepView(TypedDict):
    """One entry. The optional fields belong to particular kinds."""

    seq: int
    kind: str
    recorded_at: Timestamp
    actor: str
    hash: str
    previous: str | None
    position: Annotated[int | None, "In the log. Null until it is sealed."]
    probability_before: float | None
    probability_after: float
    log_odds_after: float
    applied_ratio: float | None
    action_before: str | None
    decision: Decision
    status: Status
    rules: Annotated[int, "The version of the weighing rules."]
    policy: str
    policy_version: int
    default_action: str
    thresholds: list[ThresholdDocument]
    segment: NotRequired[str | None]
    prior: NotRequired[PriorNumbers]
    details: NotRequired[Details]
    tests: NotRequired[Annotated[dict[str, int], "Versions taken up."]]
    reports: NotRequired[list[WeighedReport]]
    report_ids: NotRequired[Annotated[list[str], "Retracted or expired."]]
    reason: NotRequired[str | None]
    action: NotRequired[str]
    advice: NotRequired[str]
    seen_seq: NotRequired[int]
    by: NotRequired[str | None]
    hypothesis: NotRequired[str]


def history(service: Service, case_id: str, query: PageQuery) -> Page[StepView]:
    catalog, after = service.catalog(), query.after(int) or 0
    with current(service, case_id, service.database.read) as (connection, row):
        after = max(0, min(after, row.seq))
        # From one entry earlier, which has the probability before.
        found = entries.starting_at(connection, row.key, after, query.limit + 1 + bool(after))
    if any(one.entry.private is None for one in found):
        raise no_such_case(case_id)  # erased a moment ago
    assessed = {one.entry.seq: one.entry.after["assessment"] for one in found}
    return query.page(
        found[bool(after) :],
        lambda one: _step_view(catalog, one, assessed.get(one.entry.seq - 1)),
        lambda one: one.entry.seq,
    )


def _step_view(catalog: Catalog, step: Positioned, before: Assessment | None) -> StepView:
    entry, after = step.entry, step.entry.after["assessment"]
    policy = catalog.versions.policy_at(fold(entry.after["policy"]), entry.after["policy_version"])
    view: StepView = {
        "seq": entry.seq,
        "kind": entry.kind,
        "recorded_at": entry.header["recorded_at"],
        "actor": entry.header["actor"],
        "hash": entry.hash,
        "previous": entry.header["previous"],
        "position": step.position,
        "probability_before": before["probability"] if before else None,
        "probability_after": after["probability"],
        "log_odds_after": after["log_odds"],
        "applied_ratio": as_ratio(after["log_odds"] - before["log_odds"]) if before else None,
        "action_before": before["decision"]["action"] if before else None,
        "decision": after["decision"],
        "status": status_after(entry),
        "rules": entry.after["rules"],
        "policy": policy.name,
        "policy_version": policy.version,
        "default_action": policy.default_action,
        "thresholds": thresholds_of(policy),
    }
    _add_own_fields(view, entry)
    return view


def _add_own_fields(view: StepView, entry: AnyCaseEntry) -> None:
    match entry:
        case Opened():
            view["segment"], view["tests"] = entry.facts["segment"], entry.facts["tests"]
            if "prior" in entry.facts:
                view["prior"] = entry.facts["prior"]
            if "details" in entry.unerased:
                view["details"] = entry.unerased["details"]
        case Reported():
            view["reports"] = report_views(entry)
        case Retracted():
            view["report_ids"], view["reason"] = entry.unerased["ids"], entry.unerased["reason"]
        case Expired():
            view["report_ids"] = entry.unerased["ids"]
            if "room_for" in entry.facts:
                view["reason"] = "The case was full, so its oldest observations made room."
        case Reweighed():
            view["tests"], view["reason"] = entry.facts["tests"], entry.unerased["reason"]
        case Decided():
            view["action"], view["advice"] = entry.action, entry.facts["advice"]
            view["seen_seq"] = entry.facts["seen_seq"]
            view["reason"], view["by"] = entry.unerased["reason"], entry.unerased["by"]
        case Resolved():
            view["hypothesis"] = entry.facts["hypothesis"]
            if "reason" in entry.unerased:
                view["reason"] = entry.unerased["reason"]
        case Erased():
            pass
        case _:
            assert_never(entry)
