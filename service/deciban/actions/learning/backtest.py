"""Running drafts over stored cases, changing nothing."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import fsum
from typing import Annotated, Literal, NamedTuple, TypedDict, cast

import numpy as np
from marshmallow import ValidationError

from deciban.actions.cases.replies import Advice
from deciban.actions.cases.reweighings import unweighable
from deciban.actions.catalog import cross_checks, lookup
from deciban.actions.catalog.drafts import Draft, policy_draft
from deciban.actions.learning import proposals
from deciban.actions.learning.stored_cases import StoredCases
from deciban.actions.service import Service
from deciban.explaining.influence import action_of
from deciban.learning.labelling import Label, Labelling, labelling
from deciban.learning.scores import Verdict, verdict_of
from deciban.schemas.hypotheses import check_row
from deciban.schemas.learning import BacktestRequest
from deciban.schemas.policies import build_policy
from deciban.schemas.problems import Problem, as_problem
from deciban.schemas.tests import build_test
from deciban.storage.catalog import Catalog
from deciban.weighing.documents import PolicyDocument, Row, TestDocument
from deciban.weighing.evidence import Evidence
from deciban.weighing.joint import Array
from deciban.weighing.names import fold, in_order
from deciban.weighing.odds import Vector, expit, log_odds_of
from deciban.weighing.policies import Policy
from deciban.weighing.tests import Test

_MOST_LISTED = 1_000

Measure = Literal["cost", "log_loss", "errors"]


class BacktestSide(TypedDict):
    actions: Annotated[dict[str, int], "Cases by the action advised."]
    outcomes: Annotated[dict[str, dict[str, int]], "Labelled cases by action, then outcome."]
    false_alarms: Annotated[
        int, "Labelled cases given an action that is meant for another hypothesis."
    ]
    misses: Annotated[
        int, "Labelled cases left at the default, though an action is meant for them."
    ]
    cost: Annotated[float | None, "Of the labelled cases. Null unless every action has `costs`."]
    log_loss: float | None


class BacktestChange(TypedDict):
    case: str
    outcome: str | None
    before: Advice
    after: Advice


class BacktestSkip(TypedDict):
    case: str
    reason: str


class Backtest(TypedDict):
    policy: str
    cases: Annotated[int, "Those compared."]
    truncated: Annotated[bool, "Whether there were more than `limit`."]
    labelling: Labelling
    before: BacktestSide
    after: BacktestSide
    verdict: Annotated[Verdict, "Of `after` against `before`, on the labelled cases."]
    judged_by: Annotated[Measure, "Cost if it is known, else errors if only the actions differ."]
    changed: int
    changes: Annotated[list[BacktestChange], "The newest 1,000."]
    skipped: Annotated[int, "Cases that the drafts cannot weigh."]
    skips: Annotated[list[BacktestSkip], "The newest 1,000."]


def backtest(
    service: Service, name: str, request: BacktestRequest, *, against_current: bool = False
) -> Backtest:
    """`before` is under each case's own versions, or with `against_current` those in force."""
    catalog = service.catalog()
    current = start = catalog.policy(lookup.known(catalog, "policy", name))
    drafts = [Draft("test", *test) for test in (request.tests or {}).items()]
    if request.proposal:
        drafts = proposals.drafts_of(proposals.find(service, request.proposal))
        if not any(affects(draft, current) for draft in drafts):
            raise Problem.at(["proposal"], f"This proposal changes nothing of '{current.name}'.")
    elif request.policy:
        drafts.append(policy_draft(catalog, current.name, request.policy))
    elif request.policy_version:
        start = lookup.policy_named(catalog, name, request.policy_version)
    policy, tests = _drafted(catalog.as_of(start), start, drafts)
    if policy.hypotheses != current.hypotheses:
        detail = "A draft must keep the policy's hypotheses, in which the outcomes are recorded."
        raise Problem.at(["policy", "hypotheses"], detail)
    for test, document in (request.tests or {}).items():
        if fold(test) in policy.own_tests:
            detail = "The policy's own test hides this one. Change that, in a draft of the policy."
            raise Problem.at(["tests", test], detail)
        lookup.fitted(build_test(test, 0, document), policy, ["tests", test])
    costs = _costs(request.costs or {}, policy, current)
    before, after = _Side(), _Side()
    labels: Counter[Label] = Counter()
    changes: list[BacktestChange] = []
    skips: list[BacktestSkip] = []
    stored = StoredCases(service, current, request, request.limit)
    in_force = catalog.fitting(current, [*catalog.ever_shared, *current.own_tests])
    for one in stored:
        if reason := unweighable(one.case, one.binned_by(tests), policy, tests):
            skips.append({"case": one.case.id, "reason": reason})
            continue
        labels[one.labelled_under] += 1
        outcome = one.outcome_in(policy)
        moves = against_current and not unweighable(
            one.case, one.binned_by(in_force), current, in_force
        )
        was = before.add(one.under(current, in_force) if moves else one.served, outcome)
        now = after.add(one.under(policy, tests), outcome)
        if fold(was["action"]) != fold(now["action"]):
            changes.append(
                {"case": one.case.id, "outcome": one.case.outcome, "before": was, "after": now}
            )
    measure = _measure(before, after, costs)
    return {
        "policy": current.name,
        "cases": labels.total(),
        "truncated": stored.truncated,
        "labelling": labelling(labels),
        "before": before.summary(policy, costs),
        "after": after.summary(policy, costs),
        "verdict": verdict_of(before.each(measure, costs), after.each(measure, costs)),
        "judged_by": measure,
        "changed": len(changes),
        "changes": changes[:_MOST_LISTED],
        "skipped": len(skips),
        "skips": skips[:_MOST_LISTED],
    }


def affects(draft: Draft, policy: Policy) -> bool:
    """Whether there is anything to run over the policy's cases."""
    key = fold(draft.name)
    if draft.kind == "policy":
        return key == policy.key and draft.document is not None
    return key not in policy.own_tests


class _Judged(NamedTuple):
    """A labelled case, as one side advised on it."""

    action: str
    outcome: int
    loss: float
    error: Literal["false alarm", "miss"] | None


class _Side:
    """What one set of versions advises."""

    def __init__(self) -> None:
        self._actions: Counter[str] = Counter()
        self._judged: list[_Judged] = []

    def add(self, evidence: Evidence, outcome: int | None) -> Advice:
        weighing, policy = evidence.weighing, evidence.policy
        action = action_of(evidence, weighing)
        self._actions[action] += 1
        if outcome is not None:
            loss = float(np.logaddexp(0, -log_odds_of(weighing.posterior, outcome)))
            one, meant = _Judged(action, outcome, loss, None), _meant_for(policy, outcome)
            if action == policy.default_action and meant:
                one = one._replace(error="miss")
            elif action not in {
                *meant,
                policy.default_action,
                policy.on_conflict,
                policy.on_incomplete,
            }:
                one = one._replace(error="false alarm")
            self._judged.append(one)
        return {"action": action, "probability": expit(weighing.log_odds)}

    def has_costs(self, costs: Mapping[str, Vector]) -> bool:
        return bool(self._judged) and all(fold(one.action) in costs for one in self._judged)

    def each(self, measure: Measure, costs: Mapping[str, Vector]) -> Array:
        if measure == "cost":
            return np.array([costs[fold(one.action)][one.outcome] for one in self._judged])
        return np.array(
            [o.loss if measure == "log_loss" else bool(o.error) for o in self._judged], float
        )

    def summary(self, policy: Policy, costs: Mapping[str, Vector]) -> BacktestSide:
        labelled = Counter((one.action, one.outcome) for one in self._judged)
        errors = Counter(one.error for one in self._judged)
        return {
            "actions": dict(self._actions),
            "outcomes": {
                action: {name: labelled[action, at] for at, name in enumerate(policy.hypotheses)}
                for action in self._actions
            },
            "false_alarms": errors["false alarm"],
            "misses": errors["miss"],
            "cost": fsum(self.each("cost", costs)) if self.has_costs(costs) else None,
            "log_loss": float(self.each("log_loss", costs).mean()) if labelled else None,
        }


def _measure(before: _Side, after: _Side, costs: Mapping[str, Vector]) -> Measure:
    if before.has_costs(costs) and after.has_costs(costs):
        return "cost"
    same = np.allclose(before.each("log_loss", costs), after.each("log_loss", costs))
    return "errors" if same else "log_loss"


def _meant_for(policy: Policy, hypothesis: int) -> set[str]:
    """The actions that are better than the default if this hypothesis is true."""
    if policy.costs:
        default = policy.costs[policy.default_action][hypothesis]
        return {action for action, row in policy.costs.items() if row[hypothesis] < default}
    return {t.action for t in policy.thresholds if t.hypothesis == hypothesis}


def _drafted(
    catalog: Catalog, policy: Policy, drafts: Sequence[Draft]
) -> tuple[Policy, dict[str, Test]]:
    """Held to the same checks as publishing them. The tests come back fitted to the policy."""
    tests, new = {key: catalog.test(key) for key in catalog.tests}, []
    for draft in drafts:
        if draft.kind == "policy" and affects(draft, policy):
            policy = build_policy(policy.name, 0, cast(PolicyDocument, draft.document))
        elif draft.kind == "test" and draft.document:
            new.append(build_test(draft.name, 0, cast(TestDocument, draft.document)))
    tests |= {test.key: test for test in new}
    checks = cross_checks.CrossChecks(tests, {})
    for test in new:
        checks.check_test(test)
    checks.check_policy(policy)
    # A case keeps a test that was retired earlier, as it does when it is re-weighed.
    tests = {key: catalog.test(key) for key in catalog.ever_shared} | tests
    for draft in drafts:
        if draft.kind == "test" and not draft.document:
            del tests[fold(draft.name)]
    tests |= policy.own_tests
    return policy, {key: fit for key, test in tests.items() if (fit := policy.fit(test))}


def _costs(sent: Mapping[str, Row], policy: Policy, current: Policy) -> dict[str, Vector]:
    """One yardstick for both sides: the request's, else the draft's, else the current policy's."""
    stated = {}
    for action, row in sent.items():
        try:
            check_row(["costs", action], row, policy.hypotheses)
        except ValidationError as error:
            raise as_problem(error) from None
        stated[action] = in_order(row, policy.hypotheses)
    layers = current.costs, policy.costs, stated
    return {fold(action): row for costs in layers for action, row in costs.items()}
