"""Running drafts over stored cases, changing nothing."""

from collections import Counter
from collections.abc import Mapping
from math import fsum
from typing import Annotated, TypedDict

import numpy as np
from marshmallow import ValidationError

from deciban.actions.cases.replies import Advice
from deciban.actions.cases.reweighings import unweighable
from deciban.actions.catalog import cross_checks, lookup
from deciban.actions.learning import proposals
from deciban.actions.learning.stored_cases import StoredCases
from deciban.actions.service import Service
from deciban.explaining.influence import action_of
from deciban.learning.labelling import Label, Labelling, labelling
from deciban.schemas.hypotheses import check_row
from deciban.schemas.learning import BacktestRequest
from deciban.schemas.policies import build_policy
from deciban.schemas.problems import Problem, as_problem
from deciban.schemas.tests import build_test
from deciban.storage.catalog import Catalog
from deciban.weighing.documents import PolicyDocument, Row, TestDocument
from deciban.weighing.evidence import Evidence
from deciban.weighing.names import fold, in_order
from deciban.weighing.odds import Vector, expit, log_odds_of
from deciban.weighing.policies import Policy
from deciban.weighing.tests import Test

_MOST_LISTED = 1_000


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
    changed: int
    changes: Annotated[list[BacktestChange], "The newest 1,000."]
    skipped: Annotated[int, "Cases that the drafts cannot weigh."]
    skips: Annotated[list[BacktestSkip], "The newest 1,000."]


def backtest(service: Service, name: str, request: BacktestRequest) -> Backtest:
    catalog = service.catalog()
    current = catalog.policy(lookup.known(catalog, "policy", name))
    if request.proposal:
        drafts = proposals.fitted(service, name, request.proposal)["drafts"]
        policy, tests = _drafted(catalog, current, drafts["policy"], drafts["tests"])
    else:
        policy, tests = _drafted(catalog, current, request.policy, request.tests or {})
    costs = _costs(request.costs or {}, policy, current)
    before, after = _Side(), _Side()
    labels: Counter[Label] = Counter()
    changes: list[BacktestChange] = []
    skips: list[BacktestSkip] = []
    stored = StoredCases(service, current, request, request.limit)
    for one in stored:
        if reason := unweighable(one.case, one.reports, policy, tests):
            skips.append({"case": one.case.id, "reason": reason})
            continue
        labels[one.labelled_under] += 1
        outcome = one.outcome_in(policy)
        was, now = before.add(one.served, outcome), after.add(one.under(policy, tests), outcome)
        if fold(was["action"]) != fold(now["action"]):
            changes.append(
                {"case": one.case.id, "outcome": one.case.outcome, "before": was, "after": now}
            )
    return {
        "policy": current.name,
        "cases": labels.total(),
        "truncated": stored.truncated,
        "labelling": labelling(labels),
        "before": before.summary(policy, costs),
        "after": after.summary(policy, costs),
        "changed": len(changes),
        "changes": changes[:_MOST_LISTED],
        "skipped": len(skips),
        "skips": skips[:_MOST_LISTED],
    }


class _Side:
    """What one set of versions advises."""

    def __init__(self) -> None:
        self._actions: Counter[str] = Counter()
        self._labelled: Counter[tuple[str, int]] = Counter()
        self._false_alarms = 0
        self._misses = 0
        self._loss = 0.0

    def add(self, evidence: Evidence, outcome: int | None) -> Advice:
        weighing, policy = evidence.weighing, evidence.policy
        action = action_of(evidence, weighing)
        self._actions[action] += 1
        if outcome is not None:
            self._labelled[action, outcome] += 1
            self._loss += float(np.logaddexp(0, -log_odds_of(weighing.posterior, outcome)))
            meant = _meant_for(policy, outcome)
            if action == policy.default_action:
                self._misses += bool(meant)
            else:
                self._false_alarms += action not in {
                    *meant,
                    policy.on_conflict,
                    policy.on_incomplete,
                }
        return {"action": action, "probability": expit(weighing.log_odds)}

    def summary(self, policy: Policy, costs: Mapping[str, Vector]) -> BacktestSide:
        labelled = self._labelled
        cost = None
        if labelled and all(fold(action) in costs for action, _ in labelled):
            cost = fsum(cases * costs[fold(a)][outcome] for (a, outcome), cases in labelled.items())
        return {
            "actions": dict(self._actions),
            "outcomes": {
                action: {name: labelled[action, at] for at, name in enumerate(policy.hypotheses)}
                for action in self._actions
            },
            "false_alarms": self._false_alarms,
            "misses": self._misses,
            "cost": cost,
            "log_loss": self._loss / labelled.total() if labelled else None,
        }


def _meant_for(policy: Policy, hypothesis: int) -> set[str]:
    """The actions that are better than the default if this hypothesis is true."""
    if policy.costs:
        default = policy.costs[policy.default_action][hypothesis]
        return {action for action, row in policy.costs.items() if row[hypothesis] < default}
    return {t.action for t in policy.thresholds if t.hypothesis == hypothesis}


def _drafted(
    catalog: Catalog,
    current: Policy,
    policy_draft: PolicyDocument | None,
    test_drafts: Mapping[str, TestDocument],
) -> tuple[Policy, dict[str, Test]]:
    """Held to the same checks as publishing them. The tests come back fitted to the policy."""
    policy = build_policy(current.name, 0, policy_draft) if policy_draft else current
    if policy.hypotheses != current.hypotheses:
        detail = "A draft must keep the policy's hypotheses, in which the outcomes are recorded."
        raise Problem.at(["policy", "hypotheses"], detail)
    new = {fold(name): build_test(name, 0, draft) for name, draft in test_drafts.items()}
    tests = {key: catalog.test(key) for key in catalog.tests} | new
    checks = cross_checks.CrossChecks(tests, {})
    for test in new.values():
        lookup.fitted(test, policy, ["tests", test.name])
        checks.check_test(test)
    checks.check_policy(policy)
    return policy, {key: t for key, test in tests.items() if (t := policy.fit(test))}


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
