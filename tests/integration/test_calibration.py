import pytest

from tests.support.learning import declare, on_sqlite, simulate, store

PATH = "/v1/policies/fraud/calibration"
GROUP = {"name": "reagent", "tests": ["t0", "t1", "t2"], "reason": "one reagent"}


def unlabelled(case):
    return False


@on_sqlite
def test_a_sound_model_raises_no_alarm(api):
    history = simulate(1000)
    declare(api, history)
    store(api, history)
    found = api.get(PATH)
    assert (found["alarms"], found["scored"], found["truncated"]) == ([], 1000, False)
    assert sum(band["cases"] for band in found["reliability"]) == 1000
    cases = api.items("/v1/cases", limit=1000)
    errors = [(case["probability"] - (case["outcome"] == "yes")) ** 2 for case in cases]
    assert found["brier"] == pytest.approx(sum(errors) / 1000)
    positive = found["tests"][0]["results"]["positive"]
    assert positive["declared_ratio"] == pytest.approx(18)
    assert positive["interval"][0] < 18 < positive["interval"][1]
    assert positive["observed_rates"]["yes"] == pytest.approx(0.9, abs=0.05)


@on_sqlite
def test_a_shared_failure_mode_shows_until_a_group_allows_for_it(api):
    history = simulate(800, shared=0.15)
    declare(api, history)
    store(api, history)
    found = api.get(PATH)
    assert sorted(pair["tests"] for pair in found["pairs"]) == [
        ["t0", "t1"],
        ["t0", "t2"],
        ["t1", "t2"],
    ]
    assert [test["test"] for test in found["tests"] if test["alarm"]] == ["t0", "t1", "t2"]
    assert any(band["alarm"] for band in found["reliability"])
    for overlap, pairs in (0.05, 3), (0.9, 0):
        api.put_policy(groups=[GROUP | {"overlap": overlap}])
        assert len(api.get(PATH)["pairs"]) == pairs


@on_sqlite
def test_a_drifting_gauge_shows_without_any_outcomes(api):
    sound = simulate(600, tests=1, prior=0.01)
    declare(api, sound, prior=0.01)
    store(api, sound, unlabelled, "a", "gauge-a")
    store(api, sound, unlabelled, "b", "gauge-b")
    store(api, simulate(100, 1, 0.01, false_positive=0.3), unlabelled, "late", "gauge-b")
    found = api.get(PATH)
    drifted, steady = found["result_rates"]
    assert (drifted["source"], drifted["alarm"], steady["alarm"]) == ("gauge-b", True, False)
    assert drifted["results"]["positive"]["predicted"] == pytest.approx(0.0585)
    assert drifted["results"]["positive"]["recent"] > 0.15
    assert (found["brier"], len(found["alarms"])) == (None, 1)


@on_sqlite
def test_signals_that_report_only_when_they_fire_do_not_look_like_drift(api):
    api.put_test()
    api.put_test("blocklist", ratios={"hit": 40})
    api.put_policy(tests={"velocity": {"if_absent": "negative"}})
    items = [
        {"case": f"c{n}", "policy": "fraud", "findings": {"blocklist": "hit"}} for n in range(200)
    ]
    for item in items[:12]:
        item["findings"]["velocity"] = "positive"
    api.post("/v1/evidence/batch", {"items": items})
    (row,) = api.get(PATH)["result_rates"]
    assert (row["source"], row["results"]["positive"]["observed"], row["alarm"]) == (
        None,
        0.06,
        False,
    )


def test_evidence_after_the_outcome_does_not_flatter_the_score(ready):
    ready.report()
    ready.post("/v1/cases/c1/outcome", {"hypothesis": "yes"})
    ready.put_test("chargeback", ratios={"positive": 1000})
    ready.report(test="chargeback")
    found = ready.get(PATH)
    assert found["brier"] == pytest.approx((1 - 0.1538) ** 2, abs=1e-3)
    assert found["labelling"]["actions"][0]["action"] == "review"


def test_old_outcomes_are_found_behind_newer_cases_without_any(api):
    history = simulate(30)
    declare(api, history)
    store(api, history, prefix="old")
    store(api, history, unlabelled, "new")
    found = api.get(PATH, limit=20)
    assert (found["cases"], found["scored"], found["truncated"]) == (20, 20, True)
    assert api.get(PATH, since=api.time(60))["cases"] == 0


@on_sqlite
def test_a_relay_that_passes_on_only_positives_does_not_look_like_drift(ready):
    for source in "gateway", "alert-bus":
        ready.report(source=source, origin="gateway")
    assert [row["source"] for row in ready.get(PATH)["result_rates"]] == ["gateway"]
