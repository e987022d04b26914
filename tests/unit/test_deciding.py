from random import Random

import pytest
from marshmallow import ValidationError
from pytest import approx

from deciban.weighing.deciding import decide
from deciban.weighing.odds import logit
from tests.support.models import make_policy


def test_the_thresholds_that_costs_imply_always_pick_the_cheapest_action():
    for random in map(Random, range(300)):
        costs = {a: {"yes": random.randint(-5, 20), "no": random.randint(-5, 20)} for a in "abcde"}
        policy = make_policy(costs=costs)
        for p in (1e-9, *(random.random() for _ in range(20)), 1 - 1e-9):
            expected = {a: p * row["yes"] + (1 - p) * row["no"] for a, row in costs.items()}
            action, _ = decide(policy, (logit(p), 0.0))
            assert expected[action] == approx(min(expected.values()), abs=1e-12)


def test_between_equal_thresholds_the_likelier_hypothesis_wins():
    prior = {"probabilities": {"a": 0.35, "b": 0.45, "c": 0.2}, "basis": "b"}
    thresholds = [{"action": f"fix-{h}", "probability": 0.3, "hypothesis": h} for h in "abc"]
    policy = make_policy(hypotheses=["a", "b", "c"], prior=prior, thresholds=thresholds)
    assert decide(policy, policy.prior.vector)[0] == "fix-b"


COSTS = {"ship": {"good": 0, "bad": 100}, "scrap": {"good": 40, "bad": 0}}
PRIOR = {"probabilities": {"good": 0.95, "bad": 0.05}, "basis": "b"}


@pytest.mark.parametrize("hypotheses", [["bad", "good"], ["good", "bad"]])
def test_the_order_of_hypotheses_changes_no_action_under_costs(hypotheses):
    fields = {"hypotheses": hypotheses, "prior": PRIOR, "costs": COSTS}
    policy = make_policy(**fields)
    (threshold,) = policy.thresholds
    assert (policy.default_action, threshold.action) == ("ship", "scrap")
    assert (hypotheses[threshold.hypothesis], threshold.probability) == ("bad", approx(2 / 7))
    held = make_policy(**fields, on_conflict="hold", default_action="ship")
    for bad, calm, conflicted in (0.1, "ship", "hold"), (0.5, "scrap", "scrap"):
        posterior = tuple(logit(bad) * (name == "bad") for name in hypotheses)
        assert [decide(held, posterior, c)[0] for c in (None, "hold")] == [calm, conflicted]


@pytest.mark.parametrize("hypotheses", [["bad", "good"], ["good", "bad"]])
def test_the_action_that_a_conflict_replaces_is_never_guessed(hypotheses):
    fields = {"hypotheses": hypotheses, "costs": COSTS, "on_conflict": "hold"}
    assert make_policy(prior=PRIOR, **fields).default_action == "ship"
    with pytest.raises(ValidationError, match="default_action"):
        make_policy(prior={"probability": 0.4, "basis": "b"}, **fields)


def test_a_fault_that_is_common_does_not_become_the_default():
    prior = {"probability": 0.55, "basis": "b"}
    assert (
        make_policy(hypotheses=["bad", "good"], prior=prior, costs=COSTS).default_action == "ship"
    )
