from math import log

import numpy as np
import pytest
from pytest import approx

from deciban.weighing.odds import expit, logit
from tests.support.models import make_evidence, make_policy, make_test

UNSURE = {"probability": 0.01, "low": 0.001, "high": 0.1, "basis": "a guess"}


def assessed(policy, *tests):
    return make_evidence(policy, tests, [(t.key, "hit", "a") for t in tests]).assess()


def test_with_no_stated_uncertainty_there_is_no_range():
    found = assessed(make_policy(), make_test("t", ratios={"hit": 18}))
    assert (found["range"], found["decision"]["robust"]) == (None, None)


def test_a_lone_interval_is_carried_through_exactly():
    found = assessed(make_policy(), make_test("t", ratios={"hit": 52}, intervals={"hit": [33, 80]}))
    assert found["range"] == approx([33 / 132, 80 / 179])
    assert found["decision"]["robust"] is True


def test_intervals_widen_the_range_of_the_prior():
    test = make_test("t", ratios={"hit": 18}, intervals={"hit": [9, 36]})
    assert assessed(make_policy(prior=UNSURE), test)["range"] == approx([9 / 1008, 36 / 45])


def test_repeats_share_their_error_and_different_tests_do_not():
    one, two = (
        make_test(name, ratios={"hit": 4}, intervals={"hit": [2, 8]}, repeat_overlap=0)
        for name in ("one", "two")
    )
    centre = logit(0.01) + log(16)
    repeated = make_evidence(make_policy(), [one], [("one", "hit", "a"), ("one", "hit", "b")])
    assert repeated.assess()["range"][1] == approx(expit(centre + 2 * log(2)))
    assert assessed(make_policy(), one, two)["range"][1] == approx(expit(centre + 2**0.5 * log(2)))


def test_an_action_that_differs_only_inside_the_range_is_not_robust():
    band = [{"action": "hold", "probability": 0.3}, {"action": "allow", "probability": 0.4}]
    found = assessed(make_policy(prior=UNSURE, thresholds=band), make_test("t", ratios={"hit": 18}))
    assert found["decision"] == {"action": "allow", "threshold": None, "robust": False}


@pytest.mark.parametrize(
    ("hypotheses", "tests", "cases"), [(2, 1, 200), (2, 5, 200), (2, 5, 50), (4, 3, 200)]
)
def test_the_range_covers_the_true_posterior_about_95_times_in_100(
    hypotheses, tests, cases, stress
):
    """Ratios are counted from simulated studies of `cases` under each hypothesis."""
    random, names = np.random.default_rng(7), [f"h{n}" for n in range(hypotheses)]
    prior = {"probabilities": dict.fromkeys(names, 1 / hypotheses), "basis": "even"}
    policy, trials, covered = (
        make_policy(hypotheses=names, prior=prior),
        10_000 if stress else 500,
        0,
    )
    for _ in range(trials):
        rates = random.uniform(0.1, 0.9, (tests, hypotheses))
        studied = []
        for number, hits in enumerate(random.binomial(cases, rates).tolist()):
            counts = {"hit": hits, "miss": [cases - hit for hit in hits]}
            by_name = {result: dict(zip(names, row, strict=True)) for result, row in counts.items()}
            studied.append(make_test(f"t{number}", hypotheses=names, counts=by_name))
        low, high = assessed(policy, *studied)["range"]
        covered += low <= rates.prod(0)[0] / rates.prod(0).sum() <= high
    print(f"coverage: {covered / trials:.3f}")
    assert 0.925 <= covered / trials <= 0.98
