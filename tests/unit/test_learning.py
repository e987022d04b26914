from dataclasses import replace

import numpy as np
import orjson
import pytest

from deciban.learning.choosing import choose
from deciban.learning.fitting import fit
from deciban.learning.history import UNSEEN, History
from deciban.learning.labelling import labelling
from deciban.learning.overlaps import overlapping_pairs
from deciban.learning.sampling import folds
from deciban.learning.scores import losses, scores
from deciban.weighing.joint import Joint
from deciban.weighing.odds import expit, log_odds_of, logit
from tests.support.learning import findings, simulate


@pytest.fixture(scope="module")
def planted():
    """In one case in ten, t0, t1 and t2 all fire, whatever the truth."""
    history = simulate(1500, tests=6, shared=0.1)
    return history, choose(history)


def probability(choice, **results):
    return expit(logit(0.3) + log_odds_of(Joint(choice.joint, ["yes", "no"]).weigh(results)))


def test_a_planted_shared_failure_mode_is_named(planted):
    pairs = {tuple(pair["tests"]) for pair in planted[1].overlaps}
    assert pairs == {("t0", "t1"), ("t0", "t2"), ("t1", "t2")}


def test_tests_that_fail_together_weigh_what_they_truly_do(planted):
    choice = planted[1]
    under_yes, under_no = (0.1 + 0.9 * rate**3 for rate in (0.9, 0.05))
    truth = expit(logit(0.3) + np.log(under_yes / under_no))  # 76%, where multiplying says 99%
    assert choice.model == "network"
    together = probability(choice, t0="positive", t1="positive", t2="positive")
    assert together == pytest.approx(truth, abs=0.08)
    assert probability(choice, t3="positive", t4="positive", t5="positive") > 0.98
    assert choice.scores["log_loss"] < choice.plain_scores["log_loss"]


def test_a_lone_finding_weighs_its_own_ratio(planted):
    history, choice = planted
    joint, (under_yes, under_no) = Joint(choice.joint, ["yes", "no"]), history.rates[0][0]
    assert log_odds_of(joint.weigh({"t0": "positive"})) == pytest.approx(
        np.log(under_yes / under_no)
    )
    assert joint.weigh({}) == (0, 0)


def test_the_order_of_findings_changes_no_digit(planted):
    history, choice = planted
    joint = Joint(orjson.loads(orjson.dumps(choice.joint)), ["yes", "no"])
    for case in range(50):
        found = findings(history, case)
        assert joint.weigh(found) == joint.weigh(dict(reversed(found.items())))


@pytest.mark.parametrize("seed", range(20))
def test_independent_tests_raise_no_alarm(seed):
    assert overlapping_pairs(simulate(2000, tests=20, seed=seed)) == []


def test_independent_tests_are_simply_multiplied():
    choice = choose(simulate(500, tests=5, false_positive=0.2))
    assert (choice.model, choice.overlaps) == ("plain", [])


def test_what_no_test_shows_alone_is_learned_from_two():
    codes = np.random.default_rng(0).integers(2, size=(300, 3)).astype(np.int16)
    history = replace(simulate(300, tests=3), codes=codes, outcomes=codes[:, 0] ^ codes[:, 1])
    choice = choose(history)
    assert choice.plain_scores["log_loss"] > 0.65
    assert choice.scores["log_loss"] < 0.1


def test_too_little_data_gets_a_simpler_model_that_is_still_not_overconfident():
    one = simulate(60, tests=1, false_positive=0.25)
    copies = [f"t{n}" for n in range(10)]
    history = replace(one, tests=copies, results=one.results * 10, codes=one.codes.repeat(10, 1))
    choice = choose(history)
    assert choice.model == "damped"
    assert "Too little data" in choice.notes[0]
    assert probability(choice, **dict.fromkeys(copies, "positive")) < 0.85


def test_the_order_of_rows_changes_no_weight():
    history = simulate(120, shared=0.3)
    assert choose(history).joint == choose(history.take(np.arange(120)[::-1])).joint


def test_the_served_model_scores_as_its_report_says_on_sparse_cases_of_many_outcomes():
    random = np.random.default_rng(0)
    outcomes = random.integers(8, size=2400)
    codes = np.where(
        random.random((2400, 5)) < 0.6, outcomes[:, None], random.integers(8, size=(2400, 5))
    )
    codes = np.where(random.random((2400, 15)) < 0.5, UNSEEN, codes.repeat(3, 1)).astype(np.int16)
    names = list("abcdefgh")
    history = History(names, [f"t{n}" for n in range(15)], [names] * 15, codes, outcomes)
    learned, unseen = history.take(np.arange(400)), history.take(np.arange(400, 2400))
    fitted = fit(learned, with_networks=True)
    joint = Joint(fitted.document, names)
    served = np.log(learned.prior) + [joint.weigh(findings(unseen, n)) for n in range(2000)]
    reported = losses(fitted.joint, learned.outcomes).mean()
    assert losses(served, unseen.outcomes).mean() == pytest.approx(reported, abs=0.12)
    assert reported < 0.8 * losses(fitted.plain, learned.outcomes).mean()


def test_a_record_entered_twice_stays_in_one_fold_but_a_common_pattern_does_not():
    random = np.random.default_rng(0)
    twice = simulate(100, tests=40, false_positive=0.5).take(np.arange(100).repeat(2))
    rare = twice.outcomes[::2] == 1
    fold = folds(twice, random)
    assert (fold[::2] == fold[1::2])[rare].all()
    few = simulate(500, tests=2)
    assert len(set(folds(few, random)[(few.codes == 0).all(axis=1)])) == 5


def test_scores_are_the_textbook_ones():
    found = scores(np.log([[0.8, 0.2], [0.8, 0.2], [0.995, 0.005]]), np.array([0, 1, 1]))
    assert found["log_loss"] == pytest.approx(-np.log(0.8 * 0.2 * 0.005) / 3)
    assert found["brier"] == pytest.approx((0.04 + 0.64 + 0.995**2) / 3)
    assert (found["sure"], found["sure_but_wrong"]) == (1, 1)
    bands = [(band["low"], band["cases"], band["observed"]) for band in found["reliability"]]
    assert bands == [(0.7, 2, 0.5), (0.99, 1, 0)]


@pytest.mark.parametrize(
    ("allow", "block", "lopsided"),
    [
        ((900, 0), (0, 40), True),
        ((9, 891), (40, 0), True),
        ((270, 630), (10, 30), False),
        ((900, 0), (0, 1), False),
        ((0, 900), (0, 40), False),
    ],
)
def test_outcomes_are_lopsided_when_one_action_has_far_fewer(allow, block, lopsided):
    labels = {
        (action, known): cases
        for action, counts in (("allow", allow), ("block", block))
        for known, cases in zip((True, False), counts, strict=True)
    }
    assert bool(labelling(labels)["lopsided"]) is lopsided
