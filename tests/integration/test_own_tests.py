"""Tests that a policy defines for itself."""

import json

import pytest
from pytest import approx

from deciban.actions.trail.live_check import check_database
from tests.support.api import PROVENANCE
from tests.support.learning import on_sqlite


def own(ratio, **fields):
    return {"ratios": {"positive": ratio, "negative": 0.5}, "provenance": PROVENANCE, **fields}


def given(test):
    return [{"test": test, "result": "positive", "ratios": {"positive": 2}}]


@pytest.fixture
def owner(ready):
    """Version 2 of `fraud` hides the shared `velocity`, and has a test that no other has."""
    ready.put_test("geo")
    ready.put_policy(tests={"velocity": own(4), "Late": own(3, if_absent="negative", cost=2)})
    return ready


def test_an_own_test_hides_the_shared_one_under_its_policy_alone(owner):
    owner.put_policy("other")
    (report,) = owner.report()["reports"]
    assert (report["likelihood_ratio"], report["own_test"], report["test_version"]) == (4, True, 2)
    (report,) = owner.report("c2", policy="other")["reports"]
    assert report["likelihood_ratio"] == 18 and "own_test" not in report
    owner.report("c2", policy="other", test="late", status=422)
    assert "'late'" in owner.report(test="lost", status=422)["detail"]


@on_sqlite
def test_own_tests_are_read_with_their_provenance_by_naming_the_policy(owner):
    assert "'fraud'" in owner.get("/v1/tests/late", status=404)["detail"]
    late = owner.get("/v1/tests/late", policy="fraud")
    assert (late["name"], late["policy"], late["provenance"]) == ("Late", "fraud", PROVENANCE)
    seen = owner.items("/v1/tests", policy="fraud", limit=1)
    assert [test["policy"] for test in seen] == [None, "fraud", "fraud"]
    assert [test["name"] for test in owner.items("/v1/tests")] == ["geo", "velocity"]
    assert owner.get("/v1/tests/late/explanation", policy="fraud")["prior"] == approx(0.01)
    owner.report()
    assert "Late" in [test["test"] for test in owner.explanation()["next_tests"]]


def test_a_case_with_own_tests_is_reweighed_exported_and_verified_even_once_erased(owner):
    for case in "c1", "erased":
        owner.report(case, findings={"velocity": "positive", "geo": "positive"})
    first = owner.case()
    assert first["log_odds"] == approx(owner.case("erased")["log_odds"])
    owner.put_policy(tests={"velocity": own(8), "late": own(3, if_absent="negative")})
    assert owner.report()["case"]["log_odds"] == first["log_odds"]
    for tests, ratio in (None, 8), ({"geo": own(9), "late": own(3)}, 18):
        if tests:
            owner.put_policy(tests=tests)
        owner.post("/v1/reweighings", {"reason": "new numbers", "test": "velocity"})
        weighed = {
            one["test"]: one["likelihood_ratio"] for one in owner.explanation()["observations"]
        }
        assert weighed["velocity"] == approx(ratio)
    assert owner.case(as_of=first["seq"])["log_odds"] == first["log_odds"]
    owner.post("/v1/cases/erased/erasure", {"reason": "asked"})
    assert (owner.verify().cases, owner.verify().erased) == (2, 1)
    check_database(owner.service, owner.signing_key.verifier, None)

    alone = owner.export(case="c1")
    assert owner.verify(alone).cases == 1
    entries = [json.loads(json.loads(line)["entry"]) for line in alone[1:-1]]
    assert [e["version"] for e in entries if e["kind"] == "policy_published"] == [2, 3, 4]


@on_sqlite
def test_own_tests_can_be_filtered_on_retracted_and_calibrated(owner):
    owner.report(test="late")
    assert [case["id"] for case in owner.items("/v1/cases", test="late")] == ["c1"]
    owner.post("/v1/cases/c1/outcome", {"hypothesis": "yes"})
    assert "Late" in [test["test"] for test in owner.get("/v1/policies/fraud/calibration")["tests"]]
    owner.put_policy()
    reweighed = owner.post("/v1/reweighings", {"reason": "simpler"})
    assert reweighed["skipped"] == 1 and "'late' is gone" in str(reweighed)
    assert owner.post("/v1/retractions", {"test": "late", "reason": "wrong"})["reports"] == 1
    assert owner.verify().cases == 1


@on_sqlite
@pytest.mark.parametrize(
    ("tests", "pointer"),
    [
        ({"a": {"ratios": {"hit": 2}}}, "/tests/a/provenance"),
        ({"a": own(0)}, "/tests/a/ratios/positive"),
        ({"a": own(2, if_absent="lost")}, "/tests/a/if_absent"),
        ({"a": own(2, given=given("lost"))}, "/tests/a/given/0/test"),
        ({"a": own(2, given=given("b")), "b": own(2, given=given("a"))}, "/tests"),
        ({"a": own(2, hypotheses=["spam", "ham"])}, "/tests/a"),
    ],
)
def test_an_own_test_is_checked_as_a_shared_one_is(ready, tests, pointer):
    assert ready.put_policy(tests=tests, status=422)["errors"][0]["pointer"] == pointer


@on_sqlite
def test_a_shared_test_keeps_what_an_own_test_is_given(ready):
    ready.put_policy(tests={"a": own(9, given=given("velocity"))})
    reply = ready.report(findings={"velocity": "positive", "a": "positive"})
    assert reply["reports"][1]["applied_ratio"] == approx(2)
    ready.put_test(ratios={"negative": 0.2}, status=422)
    ready.delete("/v1/tests/velocity", status=409)
