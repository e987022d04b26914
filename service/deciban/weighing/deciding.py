"""From a posterior to an action, by thresholds or by least expected cost."""

from collections.abc import Mapping
from math import fsum
from operator import mul

from deciban.weighing.odds import TOLERANCE, Vector, log_odds_of, probabilities_of
from deciban.weighing.policies import Policy, Threshold


def decide(policy: Policy, posterior: Vector, conflict: bool) -> tuple[str, Threshold | None]:
    """The action, and the threshold that called for it if one did."""
    threshold = None
    if policy.costs and len(posterior) > 2:
        action = cheapest(policy.costs, posterior)
    elif threshold := _highest_reached(policy, posterior):
        action = threshold.action
    else:
        action = cheapest_when_false(policy.costs) if policy.costs else policy.default_action
    if conflict and policy.on_conflict and action == policy.default_action:
        return policy.on_conflict, None
    return action, threshold


def _highest_reached(policy: Policy, posterior: Vector) -> Threshold | None:
    """Between equal thresholds on different hypotheses, the likelier hypothesis wins."""
    best = None
    for threshold in policy.thresholds:
        if best and threshold.probability < best.probability:
            break
        reached = log_odds_of(posterior, threshold.hypothesis) >= threshold.log_odds - TOLERANCE
        if reached and (not best or posterior[threshold.hypothesis] > posterior[best.hypothesis]):
            best = threshold
    return best


def expected_costs(costs: Mapping[str, Vector], posterior: Vector) -> dict[str, float]:
    chances = probabilities_of(posterior)
    return {action: fsum(map(mul, chances, row)) for action, row in costs.items()}


def cheapest(costs: Mapping[str, Vector], posterior: Vector) -> str:
    """Costs that differ only by rounding tie, and ties go by name."""
    expected = expected_costs(costs, posterior)
    least = min(expected.values())
    return min(a for a, cost in expected.items() if cost <= least + TOLERANCE * abs(least))


def cheapest_when_false(costs: Mapping[str, Vector]) -> str:
    """The action to take when the last hypothesis, such as `no` or `good`, is certain."""
    return min(costs, key=lambda action: (costs[action][::-1], action))


def implied_thresholds(costs: Mapping[str, Vector], prior: Vector) -> list[Threshold]:
    """Where the cheapest action turns as the first hypothesis rises from 0 to 1, highest first.

    With more than two hypotheses the others are mixed as in the prior, so these only illustrate.
    """
    rest = expected_costs({action: row[1:] for action, row in costs.items()}, prior[1:])
    lines = {action: (rest[action], row[0]) for action, row in costs.items()}
    current = min(lines, key=lambda action: (lines[action], action))
    thresholds: list[Threshold] = []
    while True:
        if_false, if_true = lines[current]
        turns = [
            ((false - if_false) / (false - if_false + if_true - true), true, action)
            for action, (false, true) in lines.items()
            if true < if_true and false > if_false
        ]
        if not turns:
            return thresholds[::-1]
        probability, _, current = min(turns)
        thresholds.append(Threshold(current, min(max(probability, 1e-300), 1 - 1e-16)))
