"""The properties that always hold, on random models."""

from math import isfinite, log
from random import Random

import pyagrum
import pytest
from pytest import approx

from deciban.weighing.observations import Report
from deciban.weighing.rules import RULES
from tests.support.models import make_evidence, make_policy, make_test, random_model

SEEDS = range(300)
RATIOS = [0.05, 0.5, 0.5, 1, 2, 2, 18]  # with repeats, so that strengths tie


each_kind_of_model = pytest.mark.parametrize(
    ("hypotheses", "rules"), [(2, RULES[1]), (4, RULES[1]), *((n, RULES[2]) for n in (2, 3, 7))]
)


def dependent_model(random, hypotheses=2, given=True, timed=True):
    """Five tests with every kind of declared dependence, and some reports of them."""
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
        if "ratios" in fields:
            fields["detects"] = "h0"
        fields["latest_wins"] = timed and random.random() < 0.3
        tests.append(make_test(name, **fields))
        results[name] = [*table, "inconclusive"]
    group = {"name": "g", "tests": ["t0", "t1", "t2"], "overlap": random.random(), "reason": "r"}
    policy = make_policy(
        **question, groups=[group], on_conflict="hold", independent_sources=["d", "e"]
    )

    def report():
        test = random.choice(list(results))
        who = random.choice("abcde"), random.randint(1, 3)
        sample, value = random.choice([None, 1, 2]), random.choice([None, None, 1, 2])
        return test, random.choice(results[test]), *who, sample, value

    return policy, tests, [report() for _ in range(random.choice([6, 12, 24]))], report


@each_kind_of_model
def test_the_order_of_arrival_never_changes_the_result(hypotheses, rules):
    for random in map(Random, SEEDS):
        policy, tests, reports, _ = dependent_model(random, hypotheses)
        first = make_evidence(policy, tests, reports, rules).assess()
        random.shuffle(reports)
        second = make_evidence(policy, tests, reports, rules).assess()
        assert (second.pop("range") or []) == approx(first.pop("range") or [], rel=1e-12)
        assert second == first


@each_kind_of_model
def test_a_copy_never_changes_the_result(hypotheses, rules):
    for random in map(Random, SEEDS):
        policy, tests, reports, _ = dependent_model(random, hypotheses)
        once = make_evidence(policy, tests, reports, rules).weighing.posterior
        copied = make_evidence(policy, tests, reports + random.choices(reports, k=5), rules)
        assert copied.weighing.posterior == once


@each_kind_of_model
def test_retracting_a_report_gives_what_never_sending_it_gives(hypotheses, rules):
    for random in map(Random, SEEDS):
        policy, tests, reports, _ = dependent_model(random, hypotheses)
        evidence = make_evidence(policy, tests, reports, rules)
        test, _, gone, *_ = reports.pop(random.randrange(len(reports)))
        left = [
            Report(number, "", name, result, origin, origin, *more)
            for number, (name, result, origin, *more) in enumerate(reports, start=1)
            if (name, origin) == (test, gone)
        ]
        evidence.restate(test, {gone}, left)
        never = make_evidence(policy, tests, reports, rules)
        assert evidence.weighing.posterior == never.weighing.posterior


def test_a_supporting_report_never_lowers_the_probability():
    supporting = 0
    for random in map(Random, SEEDS):
        policy, tests, reports, another = dependent_model(random, given=False, timed=False)
        evidence = make_evidence(policy, tests, reports)
        for number in range(50, 55):
            test, result, origin, *more = another()
            step = evidence.add(
                evidence.tests[test], Report(number, "", test, result, origin, origin, *more), now=0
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
        for number, (test, result, origin, *more) in enumerate(reports, start=1):
            step = evidence.add(
                evidence.tests[test], Report(number, "", test, result, origin, origin, *more), now=0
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


@pytest.mark.parametrize("hypotheses", [2, 3, 7])
def test_origins_point_where_independent_ones_would_and_never_weigh_more(hypotheses):
    """With several hypotheses, that holds of a test whose results each point a way of their own."""
    for random in map(Random, SEEDS):
        names = [f"h{index}" for index in range(hypotheses)]
        table = {r: {h: 0.5 if h == r else 0.5 / hypotheses for h in names} for r in names}
        table = {
            r: {h: rate * random.uniform(0.9, 1) for h, rate in row.items()}
            for r, row in table.items()
        }
        prior = {"probabilities": dict.fromkeys(names, 1 / hypotheses), "basis": "even"}
        policy = make_policy(hypotheses=names, prior=prior)
        reports = [("t", random.choice(names), f"origin {n}") for n in range(random.randint(1, 15))]

        def weight(overlap, table=table, names=names, policy=policy, reports=reports):
            test = make_test("t", hypotheses=names, likelihoods=table, repeat_overlap=overlap)
            return make_evidence(policy, [test], reports).weighing.tallies["t"].totals[0]

        discounted, in_full = weight(random.random()), weight(0)
        assert discounted.direction == in_full.direction
        assert discounted.strength <= in_full.strength + 1e-9


@pytest.mark.parametrize("hypotheses", [2, 3, 7])
def test_an_empty_cell_never_favours_the_hypothesis_that_it_is_under(hypotheses):
    for random in map(Random, SEEDS):
        names = [f"h{index}" for index in range(hypotheses)]
        sizes = {name: random.choice([3, 20, 4000]) for name in names}
        counts = {
            r: {h: random.choice([0, random.randint(1, sizes[h])]) for h in names} for r in "abc"
        }
        counts["rest"] = sizes
        results = make_test("t", hypotheses=names, counts=counts).results
        for result, row in counts.items():
            rates = dict(zip(names, results[result].rates, strict=True))
            lowest = min([rates[h] for h in names if row[h]] or rates.values())
            assert all(rates[h] <= lowest for h in names if not row[h])
        totals = [sum(results[r].rates[at] for r in counts) for at in range(hypotheses)]
        assert totals == approx([1] * hypotheses)


def test_a_case_has_exactly_the_kinds_of_flag_that_its_reports_have():
    for random in map(Random, SEEDS):
        evidence = make_evidence(*dependent_model(random)[:3])
        standing = evidence.standing()
        kinds = {flag.kind for one in standing for flag in evidence.flags(one, one.number)}
        assert evidence.flag_kinds() == kinds | {"duplicate" for one in standing if one.reports > 1}
