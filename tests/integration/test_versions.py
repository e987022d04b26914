"""Tests and policies, in immutable versions."""

from pytest import approx


def given(test):
    return [{"test": test, "result": "positive", "ratios": {"positive": 2}}]


def test_only_changed_content_makes_a_new_version(api):
    first = api.put_test("Velocity", status=201)
    assert first["results"]["positive"]["likelihood_ratio"] == 18
    assert first["results"]["negative"]["likelihood_ratio"] == approx(0.1 / 0.95)
    assert api.put_test("velocity", repeat_overlap=1, status=200) == first
    second = api.put_test("VELOCITY", specificity=0.99, status=201)
    assert (second["name"], second["version"]) == ("Velocity", 2)
    assert api.items("/v1/tests/velocity/versions", limit=1) == [first, second]
    assert api.get("/v1/tests/velocity/versions/1") == first
    api.get("/v1/tests/velocity/versions/3", status=404)
    api.put_test("weight kg/m")
    assert [t["name"] for t in api.items("/v1/tests", limit=1)] == ["Velocity", "weight kg/m"]


def test_a_dry_run_shows_the_difference_and_stores_nothing(ready):
    body = {"ratios": {"hit": 2}, "provenance": {"reference": "r"}}
    found = ready.put("/v1/tests/velocity", body, dry_run="true")
    assert (found["changed"], found["before"]["sensitivity"]) == (True, 0.9)
    assert ready.get("/v1/tests/velocity")["version"] == 1


def test_a_cycle_of_givens_is_refused(ready):
    ready.put_test("b", given=given("velocity"))
    ready.put_test("c", given=given("b"))
    assert "cycle" in ready.put_test(given=given("c"), status=422)["detail"]
    assert "cycle" in ready.put_test("d", given=given("d"), status=422)["detail"]


def test_a_group_never_holds_a_test_with_its_given_whichever_comes_first(ready):
    groups = [{"name": "g", "tests": ["velocity", "b"], "overlap": 0.5, "reason": "r"}]
    assert "no test 'b'" in ready.put_policy(groups=groups, status=422)["detail"]
    ready.put_test("b", given=given("velocity"))
    assert "twice" in ready.put_policy(groups=groups, status=422)["detail"]
    ready.put_test("b")
    ready.put_policy(groups=groups)
    assert "twice" in ready.put_test("b", given=given("velocity"), status=422)["detail"]


def test_a_test_cannot_drop_a_result_that_others_rely_on(ready):
    ready.put_policy(tests={"velocity": {"if_absent": "negative"}})
    assert "if_absent" in ready.put_test(ratios={"positive": 2}, status=422)["detail"]
    ready.put_test("b", given=given("velocity"))
    assert "`given` of 'b'" in ready.put_test(ratios={"negative": 0.2}, status=422)["detail"]


def test_a_dependence_that_was_turned_round_is_counted_once(ready):
    ready.put_test("geo")
    ready.put_test(given=given("geo"))
    ready.report()
    ready.put_test()
    ready.put_test("geo", given=given("velocity"))
    reply = ready.report(test="geo")
    assert (reply["reports"][0]["test_version"], reply["case"]["probability"]) == (
        1,
        approx(4 / 15),
    )
    assert ready.verify().cases == 1


def test_a_dependence_that_moved_from_a_group_to_a_given_is_counted_once(ready):
    ready.put_test("geo")
    group = {"name": "g", "tests": ["velocity", "geo"], "overlap": 0.5, "reason": "one feed"}
    ready.put_policy(groups=[group])
    ready.report()
    ready.put_policy()
    ready.put_test("geo", given=given("velocity"))
    assert ready.report(test="geo")["reports"][0]["applied_ratio"] == approx(18**0.5)
