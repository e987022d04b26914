"""Going back to an earlier version, and retiring."""

import pytest

from deciban.actions.trail.live_check import check_database
from tests.support.answers import answers
from tests.support.api import POLICY
from tests.support.learning import (
    activate,
    as_table,
    declare,
    findings,
    on_sqlite,
    propose,
    simulate,
)

PATH = "/v1/policies/fraud/rollback"
ALERT = [{"velocity": "positive"}]


def test_every_version_rolled_back_to_gives_exactly_its_old_answers(api):
    history = simulate(90, shared=0.25)
    cases, then = [findings(history, n) for n in range(30)], []
    for change in (
        lambda: declare(api, history),
        lambda: activate(api, propose(api, table=as_table(history))),
        lambda: activate(api, propose(api, table=as_table(simulate(80, seed=2)))),
        lambda: (api.put_test("t0", specificity=0.6), api.put_policy()),
    ):
        change()
        then.append(answers(api, "fraud", cases))
    api.put_test("t1", specificity=0.7)
    api.delete("/v1/tests/t2")
    assert len(set(map(str, then))) == 4
    for version in 1, 2, 4, 3, 1:
        assert answers(api, "fraud", cases, policy_version=version) == then[version - 1]
        made = api.post(PATH, {"to": version}, status=201)
        assert answers(api, "fraud", cases) == then[version - 1]
        then.append(then[version - 1])
        assert made["version"] == len(then)
    api.report(findings=cases[0])
    assert api.verify().cases == 1


@on_sqlite
def test_a_rollback_names_the_shared_tests_that_changed_and_leaves_them_to_others(ready):
    old = answers(ready, "fraud", ALERT)
    ready.put_policy("other")
    ready.put_test(specificity=0.5)
    new = answers(ready, "other", ALERT)
    shown = ready.post(PATH, {"to": 1}, dry_run="true", status=200)
    assert shown["changed_tests"] == [{"test": "velocity", "was": 1, "now": 2}]
    assert answers(ready, "fraud", ALERT) == new

    ready.post(PATH, {"to": 1, "reason": "The study was flawed"}, status=201)
    ready.post(PATH, {"to": 1}, status=200)
    assert (answers(ready, "fraud", ALERT), answers(ready, "other", ALERT)) == (old, new)
    ready.seal()
    found = ready.items("/v1/audit/search", kind="policy_published", policy="fraud")
    (entry,) = (one["entry"] for one in found if one["entry"]["version"] == 2)
    assert (entry["rollback_to"], entry["reason"]) == (1, "The study was flawed")

    ready.post(PATH, {"to": 1, "current_tests": True}, status=201)
    assert answers(ready, "fraud", ALERT) == new


@on_sqlite
def test_a_rollback_that_copies_one_test_still_suggests_the_others(ready):
    ready.put_test("geo")
    ready.report(test="geo")
    ready.put_test(specificity=0.5)
    ready.post(PATH, {"to": 1}, status=201)
    ready.report("c2")
    assert "geo" in [test["test"] for test in ready.explanation("c2")["next_tests"]]


@on_sqlite
def test_a_rollback_needs_a_version_and_does_not_land_on_a_newer_one(ready):
    ready.put_policy(default_action="hold")
    assert "versions 1 to 2" in ready.post(PATH, {"to": 3}, status=422)["detail"]
    ready.post("/v1/policies/lost/rollback", {"to": 1}, status=404)
    etag = ready.send("POST", PATH, {"to": 1}, dry_run="true").headers["ETag"]
    ready.put_policy(default_action="wait")
    ready.post(PATH, {"to": 1}, headers={"If-Match": etag}, status=412)


def test_a_retired_policy_opens_no_case_but_its_cases_and_versions_carry_on(ready):
    ready.report()
    for _ in range(2):
        ready.delete("/v1/policies/fraud", reason="Replaced", status=204)
    assert "retired" in ready.report("c2", status=422)["detail"]
    ready.post("/v1/evaluate", {"policy": "fraud"}, status=422)
    assert ready.items("/v1/policies") == []
    ready.report(origin="lab", status=201)
    ready.post("/v1/cases/c1/outcome", {"hypothesis": "no"})
    assert ready.explanation()["text"] and len(ready.items("/v1/cases", policy="fraud")) == 1
    assert len(ready.items("/v1/policies/fraud/versions")) == 1
    ready.seal()
    (retired,) = ready.items("/v1/audit/search", kind="policy_retired")
    assert retired["entry"]["reason"] == "Replaced"

    assert "ETag" not in ready.send("POST", PATH, {"to": 1}, dry_run="true").headers
    assert ready.post(PATH, {"to": 1}, status=201)["version"] == 2
    ready.report("c2", status=201)
    assert ready.verify().cases == 2
    check_database(ready.service, ready.signing_key.verifier, None)
    assert "Replaced" in ready.send("GET", "/v1/audit/export", format="csv").text


def test_a_retired_test_is_taken_up_by_no_further_case(ready):
    ready.report()
    review = ready.post("/v1/proposals", {"retire": {"tests": ["velocity"]}, "reason": "Unused"})
    assert review["comparisons"][0]["backtest"]["skipped"] == 1
    ready.put_policy(tests={"velocity": {"cost": 1}})
    assert "'fraud'" in ready.delete("/v1/tests/velocity", status=409)["detail"]
    ready.post(
        "/v1/configuration", {"policies": {"fraud": POLICY}, "retire": {"tests": ["velocity"]}}
    )
    assert "retired" in ready.report("c2", status=422)["detail"]
    assert ready.get("/v1/configuration")["tests"] == {}
    assert ready.post("/v1/reweighings", {"reason": "new policy"})["skipped"] == 0
    assert ready.post("/v1/policies/fraud/backtest", {})["cases"] == 1
    assert ready.report()["case"]["probability"] == pytest.approx(2 / 13)
    assert ready.verify(ready.export(case="c1")).cases == 1
    assert ready.put_test(status=201)["version"] == 2


@on_sqlite
def test_only_what_exists_is_retired(ready):
    ready.delete("/v1/tests/lost", status=404)
    ready.post("/v1/configuration", {"retire": {"policies": ["lost"]}}, status=422)
    both = {"policies": {"fraud": POLICY}, "retire": {"policies": ["Fraud"]}}
    assert "not both" in ready.post("/v1/configuration", both, status=422)["detail"]
