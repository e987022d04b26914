"""A test or a policy that is stated in the obvious way gives the right answer, or is refused."""

import pytest
from pytest import approx

GOOD_FIRST = {
    "hypotheses": ["good", "defective"],
    "prior": {"probability": 0.96, "basis": "worked example"},
}
BY_THRESHOLD = {
    "default_action": "ship",
    "thresholds": [{"action": "scrap", "probability": 0.4, "hypothesis": "defective"}],
}
COSTS = {"ship": {"defective": 100, "good": 0}, "scrap": {"defective": 0, "good": 40}}


def test_a_result_never_seen_among_the_bad_does_not_favour_them(api):
    counts = {"odd": {"yes": 0, "no": 9}, "usual": {"yes": 20, "no": 3900}}
    results = api.put_test(counts=counts)["results"]
    assert [results[name]["likelihood_ratio"] for name in counts] == approx([1, 1])


@pytest.mark.parametrize("actions", [BY_THRESHOLD, {"costs": COSTS}])
def test_a_test_must_say_what_it_detects_where_the_harmless_hypothesis_is_first(api, actions):
    api.put_test()
    api.put_policy(**GOOD_FIRST, **actions)
    assert "`detects`" in api.report(status=422)["detail"]
    api.put_policy(**GOOD_FIRST, **actions, tests={"velocity": {}}, status=422)
    api.put_test(detects="Defective")
    case = api.report()["case"]
    assert case["probabilities"]["defective"] == approx(0.72 / 1.68)
    assert case["decision"]["action"] == "scrap"


def test_a_test_may_detect_one_of_several_hypotheses(api):
    api.put_test(detects="stain")
    prior = {"probabilities": {"good": 0.8, "crack": 0.1, "stain": 0.1}, "basis": "worked example"}
    api.put_policy(hypotheses=["good", "crack", "stain"], prior=prior)
    reply = api.report()
    assert reply["case"]["probabilities"] == approx(
        {"good": 8 / 27, "crack": 1 / 27, "stain": 2 / 3}
    )
    assert reply["reports"][0]["likelihood_ratio"] == approx(2 / 19)
    api.put_policy("other", hypotheses=["spam", "ham"])
    assert "'stain'" in api.report("c2", policy="other", status=422)["detail"]


def test_a_case_is_held_until_a_required_test_is_conclusive(ready):
    ready.put_test("leak")
    ready.put_policy(tests={"leak": {"required": True}}, status=422)
    ready.put_policy(tests={"leak": {"required": True}}, on_incomplete="hold")
    held = ready.report(result="negative")["case"]["decision"]
    assert (held["action"], held["incomplete"]) == ("hold", ["leak"])
    assert "requires a conclusive result of 'leak'" in ready.explanation()["text"]
    assert ready.report(test="leak", result="inconclusive")["case"]["decision"] == held
    assert (
        ready.report(id="a", test="leak", result="negative")["case"]["decision"]["action"]
        == "allow"
    )
    assert ready.retract("c1", "a")["case"]["decision"] == held
    assert ready.report("c2")["case"]["decision"]["action"] == "review"
    assert ready.verify().cases == 2


def test_a_test_that_cannot_change_the_action_saves_nothing(api):
    api.put_test("leak", detects="defective", repeat_overlap=0.5)
    costs = COSTS | {"hold": {"defective": 10, "good": 6}}
    api.put_policy(**GOOD_FIRST, costs=costs, on_conflict="hold")
    for sample, result in enumerate(["positive", "negative"]):
        api.report(test="leak", result=result, sample=str(sample))
    (leak,) = api.explanation()["next_tests"]
    assert (leak["could_change_action"], leak["expected_saving"]) == (False, 0)


def test_another_origin_is_worth_asking_while_they_disagree(ready):
    for source, result in zip("abc", ["positive", "positive", "negative"], strict=True):
        ready.report(source=source, result=result)
        (velocity,) = ready.explanation()["next_tests"]
        assert velocity["only_repeats"] == (result == "positive")
    assert "Origins disagree about 'velocity'" in ready.explanation()["text"]


def test_next_tests_come_from_those_used_under_the_policy(ready):
    ready.put_test("proxy")
    ready.put_test("leak")
    ready.put_policy("quality")
    ready.report("unit", policy="quality", test="leak")
    ready.report("other", test="proxy")
    ready.report()
    assert {test["test"] for test in ready.explanation()["next_tests"]} == {"proxy", "velocity"}
