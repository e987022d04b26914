"""The properties that always hold, on random models."""

from math import isfinite, log
from random import Random

import pyagrum
import pytest
from pytest import approx

from deciban.weighing.observations import Report
from tests.support.models import make_evidence, make_policy, make_test, random_model

SEEDS = range(300)
RATIOS = [0.05, 0.5, 0.5, 1, 2, 2, 18]  # with repeats, so that strengths tie


def dependent_model(random, hypotheses=2, given=True, timed=True):
    """Five tests with every kind of declared dependence, and a dozen reports of them."""
    question, tables, _ = random_model(random, hypotheses, tests=5)
    tests, results = [], {}
    for name, table in tables.items():
        fields = {"repeat_overlap": random.choice([0, 0.3, 1])}
        if hypotheses > 2 and random.random() < 0.6:
            fields |= {"hypotheses": question["hypotheses"], "likelihoods": table}
        else:
            fields["ratios"] = {result: random.choice(RATIOS) for result in table}
            fields["intervals"] = {r: [x / 2, x * 3] for r, x in fields["ratios"].items()}
            if given and name in ("t3", "t4"):
                fields["given"] = [
                    {"test": other, "result": "r0", "ratios": {"r0": random.choice(RATIOS)}}
                    for other in ("t0", "t1")
                ]
        fields["latest_wins"] = timed and random.random() < 0.3
        tests.append(make_test(name, **fields))
        results[name] = [*table, "inconclusive"]
    group = {"name": "g", "tests": ["t0", "t1", "t2"], "overlap": random.random(), "reason": "r"}
    policy = make_policy(**question, groups=[group], on_conflict="hold")

    def report():
        test = random.choice(list(results))
        return test, random.choice(results[test]), random.choice("abc"), random.randint(1, 3)

    return policy, tests, [report() for _ in range(12)], report


@pytest.mark.parametrize("hypotheses", [2, 4])
def test_the_order_of_arrival_never_changes_the_result(hypotheses):
    for random in map(Random, SEEDS):
        policy, tests, reports, _ = dependent_model(random, hypotheses)
        first = make_evidence(policy, tests, reports).assess()
        random.shuffle(reports)
        second = make_evidence(policy, tests, reports).assess()
        assert (second.pop("range") or []) == approx(first.pop("range") or [], rel=1e-12)
        assert second == first


@pytest.mark.parametrize("hypotheses", [2, 4])
def test_a_copy_never_changes_the_result(hypotheses):
    for random in map(Random, SEEDS):
        policy, tests, reports, _ = dependent_model(random, hypotheses)
        once = make_evidence(policy, tests, reports).weighing.posterior
        copied = make_evidence(policy, tests, reports + random.choices(reports, k=5))
        assert copied.weighing.posterior == once


@pytest.mark.parametrize("hypotheses", [2, 4])
def test_retracting_a_report_gives_what_never_sending_it_gives(hypotheses):
    for random in map(Random, SEEDS):
        policy, tests, reports, _ = dependent_model(random, hypotheses)
        evidence = make_evidence(policy, tests, reports)
        test, *_ = reports.pop(random.randrange(len(reports)))
        left = [
            Report(number, "", name, result, origin, origin, time)
            for number, (name, result, origin, time) in enumerate(reports, start=1)
            if name == test
        ]
        evidence.restate(test, left)
        never = make_evidence(policy, tests, reports)
        assert evidence.weighing.posterior == never.weighing.posterior


def test_a_supporting_report_never_lowers_the_probability():
    supporting = 0
    for random in map(Random, SEEDS):
        policy, tests, reports, another = dependent_model(random, given=False, timed=False)
        evidence = make_evidence(policy, tests, reports)
        for number in range(20, 25):
            test, result, origin, _ = another()
            step = evidence.add(
                evidence.tests[test], Report(number, "", test, result, origin, origin), now=0
            )
            if step.likelihood_ratio > 1:
                supporting += 1
                assert step.applied_ratio >= 1 - 1e-12
    assert supporting > 300


def test_the_steps_multiply_out_to_the_posterior():
    for random in map(Random, SEEDS):
        policy, tests, reports, _ = dependent_model(random, 3)
        evidence = make_evidence(policy, tests)
        log_odds = evidence.weighing.log_odds
        for number, (test, result, origin, time) in enumerate(reports, start=1):
            step = evidence.add(
                evidence.tests[test], Report(number, "", test, result, origin, origin, time), now=0
            )
            log_odds += log(step.applied_ratio)
        assert log_odds == approx(evidence.weighing.log_odds, abs=1e-10)


@pytest.mark.parametrize("hypotheses", [2, 3, 7])
def test_independent_evidence_agrees_with_a_bayesian_network(hypotheses):
    for random in map(Random, range(30)):
        question, tables, tests = random_model(random, hypotheses, repeat_overlap=0)
        network = pyagrum.BayesNet()
        network.add(pyagrum.LabelizedVariable("truth", "", question["hypotheses"]))
        network.cpt("truth").fillWith(list(question["prior"]["probabilities"].values()))
        reports, seen = [], {}
        for origin in "abcdefg":
            test = random.choice(list(tables))
            network.add(pyagrum.LabelizedVariable(origin, "", list(tables[test])))
            network.addArc("truth", origin)
            for name in question["hypotheses"]:
                network.cpt(origin)[{"truth": name}] = [row[name] for row in tables[test].values()]
            seen[origin] = random.choice(list(tables[test]))
            reports.append((test, seen[origin], origin))
        expected = pyagrum.getPosterior(network, evs=seen, target="truth").tolist()
        found = make_evidence(make_policy(**question), tests, reports).assess()["probabilities"]
        assert list(found.values()) == approx(expected, rel=1e-9)


def test_enough_opposing_evidence_always_brings_a_case_back():
    test = make_test("t", ratios={"for": 1e12, "against": 1e-12}, repeat_overlap=0)
    supporting = [("t", "for", f"a{n}") for n in range(100)]
    sure = make_evidence(make_policy(), [test], supporting).assess()
    assert sure["probability"] == 1 and isfinite(sure["log_odds"])
    opposing = [("t", "against", f"b{n}") for n in range(100)]
    back = make_evidence(make_policy(), [test], supporting + opposing).assess()
    assert back["probability"] == approx(0.01)


def test_evidence_that_fits_every_hypothesis_equally_moves_nothing():
    question, _, _ = random_model(Random(1), 5)
    names = question["hypotheses"]
    flat = make_test("t", hypotheses=names, likelihoods={"r": dict.fromkeys(names, 0.3)})
    policy = make_policy(**question)
    assert (
        make_evidence(policy, [flat], [("t", "r", "a")]).weighing.posterior == policy.prior.vector
    )
