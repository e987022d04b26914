"""What an approver needs to know of a proposal: its difference, its backtests and a verdict."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, TypedDict

from deciban.actions.catalog.drafts import Applied, Draft, compared, is_stale
from deciban.actions.learning import proposals
from deciban.actions.learning.backtest import Backtest, affects, backtest
from deciban.actions.learning.proposals import Proposal
from deciban.actions.service import Service
from deciban.learning.scores import Verdict
from deciban.schemas.learning import BacktestRequest, CalibrationQuery
from deciban.schemas.problems import Problem
from deciban.storage import tests_used
from deciban.storage.catalog import Catalog
from deciban.weighing.names import fold
from deciban.weighing.policies import Policy

_MOST_LISTED = 20


class Comparison(TypedDict):
    """One policy's cases, under the versions in force and the proposal. Lists are cut to 20."""

    policy: str
    backtest: Backtest | None
    since_proposed: Annotated[Backtest | None, "Only the cases that were opened since."]
    not_run: Annotated[str | None, "Why those two are null, if they are."]


class Review(Proposal):
    """Unless it is `ready`, the lists are empty."""

    stale: Annotated[bool, "Whether something that it changes has changed since it was drawn up."]
    changes: Annotated[list[Applied], "Against the versions now in force."]
    comparisons: Annotated[list[Comparison], "One for each policy in force that it would affect."]
    verdict: Annotated[Verdict | None, "Null if there is no policy to compare it with."]
    decisions_changed: int


def review(service: Service, id_: str, period: CalibrationQuery) -> Review:
    row, catalog = proposals.find(service, id_), service.catalog()
    proposal = proposals.view_of(row)
    drafts = proposals.drafts_of(row) if row.status == "ready" else []
    changes = [compared(catalog, draft) for draft in drafts]
    request = BacktestRequest(**vars(period), proposal=id_)
    comparisons = [
        _compare(service, policy, request, row.created_at)
        for policy in _affected(service, catalog, drafts)
    ]
    return {
        **proposal,
        "stale": any(
            change["changed"] and is_stale(catalog, draft)
            for draft, change in zip(drafts, changes, strict=True)
        ),
        "changes": changes,
        "comparisons": comparisons,
        "verdict": _verdict(proposal, comparisons),
        "decisions_changed": sum(c["backtest"]["changed"] for c in comparisons if c["backtest"]),
    }


def _affected(service: Service, catalog: Catalog, drafts: Sequence[Draft]) -> list[Policy]:
    found = []
    with service.database.read() as connection:
        for policy in map(catalog.policy, sorted(catalog.policies) if drafts else ()):
            used = {*policy.test_costs, *tests_used.under(connection, policy.key)}
            relevant = (one for one in drafts if one.kind == "policy" or fold(one.name) in used)
            if any(affects(one, policy) for one in relevant):
                found.append(policy)
    return found


def _compare(service: Service, policy: Policy, request: BacktestRequest, made: int) -> Comparison:
    try:
        whole, recent = (
            backtest(service, policy.name, replace(request, since=since), against_current=True)
            for since in (request.since, max(made, request.since or 0))
        )
    except Problem as why:
        return {
            "policy": policy.name,
            "backtest": None,
            "since_proposed": None,
            "not_run": why.detail,
        }
    for one in whole, recent:
        del one["changes"][_MOST_LISTED:], one["skips"][_MOST_LISTED:]
    return {"policy": policy.name, "backtest": whole, "since_proposed": recent, "not_run": None}


def _verdict(proposal: Proposal, comparisons: Sequence[Comparison]) -> Verdict | None:
    """The cases that a proposal learned from flatter it, so only later or held-out ones count."""
    if not comparisons:
        return None
    report = proposal["report"]
    runs = [one["since_proposed"] if report else one["backtest"] for one in comparisons]
    found = {run["verdict"] for run in runs if run}
    if report and found <= {"unclear"}:
        scores = report["held_out"]
        held_out = scores.get("verdict", "unclear") if scores else "unclear"
        # The policy in force may have learned from the held-out cases, and win only by that.
        alike = all(_is_no_different(one["backtest"]) for one in comparisons)
        return "unclear" if held_out == "worse" and alike else held_out
    return "worse" if "worse" in found else "better" if "better" in found else "unclear"


def _is_no_different(run: Backtest | None) -> bool:
    if not (run and run["labelling"]["labelled"]):
        return False
    return run["verdict"] == "unclear" and not run["changed"]
