"""From a posterior to an action, by thresholds or by least expected cost."""

from collections.abc import Mapping
from math import fsum
from operator import mul

from deciban.weighing.odds import TOLERANCE, Vector, log_odds_of, probabilities_of
from deciban.weighing.policies import Policy, Threshold


def decide(
    policy: Policy, posterior: Vector, held: str | None = None
) -> tuple[str, Threshold | None]:
    """The action, and the threshold that called for it if one did. `held` replaces the default."""
    threshold = None
    if policy.costs and len(posterior) > 2:
        action = cheapest(policy.costs, posterior)
    elif threshold := _highest_reached(policy, posterior):
        action = threshold.action
    elif policy.costs:
        action = cheapest_under(policy.costs, 1 - policy.watched)
    else:
        action = policy.default_action
    if held and action == policy.default_action:
        return held, None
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


def cheapest_under(costs: Mapping[str, Vector], hypothesis: int) -> str:
    """The action to take when this hypothesis is certain."""
    return min(costs, key=lambda action: (costs[action][hypothesis], costs[action], action))


def implied_thresholds(costs: Mapping[str, Vector], prior: Vector, on: int) -> list[Threshold]:
    """Where the cheapest action turns as one hypothesis rises from 0 to 1, highest first.

    With more than two hypotheses the others are mixed as in the prior, so these only illustrate.
    """
    others = {action: row[:on] + row[on + 1 :] for action, row in costs.items()}
    rest = expected_costs(others, prior[:on] + prior[on + 1 :])
    lines = {action: (rest[action], row[on]) for action, row in costs.items()}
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
        thresholds.append(Threshold(current, min(max(probability, 1e-300), 1 - 1e-16), on))
