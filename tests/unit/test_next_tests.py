from math import log2
from random import Random

import pytest
from pytest import approx

from deciban.explaining.next_tests import next_tests
from tests.support.api import RATES
from tests.support.models import make_evidence, make_policy, make_test, random_model


def enumerated(belief, table, costs):
    """Information and saving, by summing over every hypothesis and result."""
    joint = {(h, r): belief[h] * table[r][h] for h in belief for r in table}
    chance = {r: sum(joint[h, r] for h in belief) for r in table}
    information = sum(p * log2(p / belief[h] / chance[r]) for (h, r), p in joint.items())
    now = min(sum(belief[h] * row[h] for h in belief) for row in costs.values())
    later = sum(
        min(sum(joint[h, r] * row[h] for h in belief) for row in costs.values()) for r in table
    )
    return information, now - later


@pytest.mark.parametrize("hypotheses", [2, 3, 6])
def test_values_agree_with_enumeration_on_random_models(hypotheses):
    for random in map(Random, range(40)):
        question, tables, tests = random_model(random, hypotheses, repeat_overlap=0)
        names = question["hypotheses"]
        costs = {action: {h: random.uniform(0, 100) for h in names} for action in "xyz"}
        prices = {name: {"cost": random.random()} for name in tables}
        evidence = make_evidence(
            make_policy(**question, costs=costs, tests=prices), tests, [("t0", "r1", "a")]
        )
        belief = {
            h: p * tables["t0"]["r1"][h] for h, p in question["prior"]["probabilities"].items()
        }
        belief = {h: p / sum(belief.values()) for h, p in belief.items()}

        ranked = next_tests(evidence, evidence.tests.values())
        for found in ranked:
            information, saving = enumerated(belief, tables[found["test"]], costs)
            assert found["expected_information"] == approx(information, abs=1e-9)
            assert found["value"] == approx(saving - prices[found["test"]]["cost"], abs=1e-9)
        assert [t["value"] for t in ranked] == sorted((t["value"] for t in ranked), reverse=True)


@pytest.mark.parametrize("overlap", [1, 0.5, 0])
def test_a_test_is_worth_less_the_more_it_overlaps_what_is_known(overlap):
    tests = [make_test(name, **RATES) for name in ("seen", "sibling", "fresh")]
    group = {"name": "g", "tests": ["seen", "sibling"], "overlap": overlap, "reason": "one reagent"}
    evidence = make_evidence(make_policy(groups=[group]), tests, [("seen", "positive", "a")])
    ranked = {t["test"]: t for t in next_tests(evidence, evidence.tests.values())}
    share = ranked["sibling"]["value"] / ranked["fresh"]["value"]
    assert {1: share == 0, 0.5: 0.1 < share < 0.9, 0: share == approx(1)}[overlap]
    assert ranked["seen"]["only_repeats"]
    assert next(iter(ranked)) == "fresh"


def test_a_mere_repeat_ranks_below_a_test_that_costs_too_much():
    tests = [make_test(name, **RATES) for name in ("seen", "dear")]
    costs = {"allow": {"yes": 100, "no": 0}, "block": {"yes": 0, "no": 25}}
    policy = make_policy(costs=costs, tests={"dear": {"cost": 1000}})
    evidence = make_evidence(policy, tests, [("seen", "positive", "a")])
    assert [t["test"] for t in next_tests(evidence, evidence.tests.values())] == ["dear", "seen"]


def test_two_ratios_imply_the_rates_and_one_does_not():
    tests = [
        make_test("rates", **RATES),
        make_test("pair", ratios={"positive": 18, "negative": 0.1 / 0.95}),
        make_test("lone", ratios={"positive": 18}),
    ]
    evidence = make_evidence(make_policy(), tests)
    found = {t["test"]: t for t in next_tests(evidence, evidence.tests.values())}
    assert found["pair"]["value"] == approx(found["rates"]["value"])
    assert found["lone"]["value"] is None and found["lone"]["could_change_action"]


def test_a_test_whose_result_is_only_assumed_is_worth_what_it_would_be_unassumed():
    test, assuming = make_test("t", **RATES), make_policy(tests={"t": {"if_absent": "negative"}})
    assumed, plain = (
        next_tests(make_evidence(p, [test]), [test])[0] for p in (assuming, make_policy())
    )
    assert assumed["value"] == approx(plain["value"]) and assumed["could_change_action"]


def test_a_new_reading_of_a_state_replaces_the_last():
    test = make_test("t", **RATES, latest_wins=True)
    (found,) = next_tests(make_evidence(make_policy(), [test], [("t", "positive", "a", 1)]), [test])
    assert found["results"]["negative"]["probability"] == approx(0.00106213489)
    assert found["only_repeats"] and found["could_change_action"]
