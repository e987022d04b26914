from random import Random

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
            action, _ = decide(policy, (logit(p), 0.0), conflict=False)
            assert expected[action] == approx(min(expected.values()), abs=1e-12)


def test_between_equal_thresholds_the_likelier_hypothesis_wins():
    prior = {"probabilities": {"a": 0.35, "b": 0.45, "c": 0.2}, "basis": "b"}
    thresholds = [{"action": f"fix-{h}", "probability": 0.3, "hypothesis": h} for h in "abc"]
    policy = make_policy(hypotheses=["a", "b", "c"], prior=prior, thresholds=thresholds)
    assert decide(policy, policy.prior.vector, conflict=False)[0] == "fix-b"
