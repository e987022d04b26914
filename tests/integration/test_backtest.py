import pytest

from tests.support.api import POLICY, PROVENANCE
from tests.support.learning import activate, as_table, declare, on_sqlite, propose, simulate, store

PATH = "/v1/policies/fraud/backtest"
COSTS = {"allow": {"yes": 100, "no": 0}, "review": {"yes": 5, "no": 5}}


@pytest.fixture
def past(ready):
    """Three positives under review, and one negative allowed."""
    for case, result, outcome in (
        ("caught", "positive", "yes"),
        ("bothered", "positive", "no"),
        ("pending", "positive", None),
        ("missed", "negative", "yes"),
    ):
        ready.report(case, result=result)
        if outcome:
            ready.post(f"/v1/cases/{case}/outcome", {"hypothesis": outcome})
    return ready


def test_a_draft_policy_shows_its_changes_errors_and_cost_and_stores_nothing(past):
    entries = past.sql("SELECT count(*) FROM entries")
    draft = POLICY | {"thresholds": [{"action": "review", "probability": 0.2}]}
    found = past.post(PATH, {"policy": draft, "costs": COSTS})
    assert [change["case"] for change in found["changes"]] == ["pending", "bothered", "caught"]
    before, after = (
        (s["false_alarms"], s["misses"], s["cost"]) for s in (found["before"], found["after"])
    )
    assert (before, after) == ((1, 1, 110), (0, 2, 200))
    assert found["before"]["outcomes"]["review"] == {"yes": 1, "no": 1}
    assert past.sql("SELECT count(*) FROM entries") == entries


def test_a_draft_test_gives_what_publishing_and_reweighing_then_give(past):
    draft = {"sensitivity": 0.9, "specificity": 0.999, "provenance": PROVENANCE}
    found = past.post(PATH, {"tests": {"Velocity": draft}})
    assert found["after"]["cost"] is None
    past.put("/v1/tests/velocity", draft)
    past.post("/v1/reweighings", {"reason": "new study"})
    after = found["changes"][0]["after"]
    assert after == {
        "action": "block",
        "probability": pytest.approx(past.case("pending")["probability"]),
    }
    assert past.post(PATH, {})["changed"] == 0


@on_sqlite
def test_cases_that_a_draft_cannot_weigh_are_listed(past):
    found = past.post(
        PATH, {"tests": {"velocity": {"ratios": {"positive": 18}, "provenance": PROVENANCE}}}
    )
    assert (found["cases"], [skip["case"] for skip in found["skips"]]) == (3, ["missed"])


@pytest.mark.parametrize(
    ("body", "pointer"),
    [
        ({"policy": POLICY | {"hypotheses": ["a", "b"]}}, "/policy/hypotheses"),
        ({"policy": POLICY | {"tests": {"unknown": {"if_absent": "x"}}}}, "/tests/unknown"),
        ({"costs": COSTS | {"allow": {"fraud": 1, "no": 0}}}, "/costs/allow"),
        ({"policy": POLICY, "proposal": "x"}, "/proposal"),
    ],
)
@on_sqlite
def test_a_draft_that_makes_no_sense_is_refused(ready, body, pointer):
    assert ready.post(PATH, body, status=422)["errors"][0]["pointer"].endswith(pointer)


@on_sqlite
def test_a_proposal_can_be_tried_before_it_is_activated(api):
    history = simulate(90, shared=0.25)
    declare(api, history)
    store(api, history)
    found = api.post(PATH, {"proposal": propose(api, table=as_table(history))["id"]})
    assert found["after"]["log_loss"] < found["before"]["log_loss"]
    assert api.get("/v1/policies/fraud")["version"] == 1


def gauge(limit):
    bins = [{"result": "ok", "below": limit}, {"result": "out"}]
    return {"ratios": {"ok": 0.5, "out": 30}, "bins": bins, "provenance": PROVENANCE}


@on_sqlite
def test_stored_values_go_through_the_drafts_own_bins(ready):
    ready.put("/v1/tests/gauge", gauge(10))
    for value in 8, 9.5, 11:
        ready.report(f"at {value}", test="gauge", value=value)
    for draft in (
        {"tests": {"gauge": gauge(9)}},
        {"policy": POLICY | {"tests": {"gauge": gauge(9)}}},
    ):
        (change,) = ready.post(PATH, draft)["changes"]
        assert (change["case"], change["after"]["action"]) == ("at 9.5", "review")


@on_sqlite
def test_a_draft_means_what_applying_it_would(api):
    history = simulate(90, shared=0.25)
    api.put_policy()
    activate(api, propose(api, table=as_table(history)))
    store(api, history)
    written = POLICY | {"prior": api.get("/v1/policies/fraud")["prior"]}
    assert not api.post("/v1/configuration", {"policies": {"fraud": written}})["items"][0][
        "changed"
    ]
    found = api.post(PATH, {"policy": written})
    assert (found["cases"], found["changed"], found["after"]) == (90, 0, found["before"])
    for draft in {}, {"policy": written}:
        hidden = api.post(PATH, {"tests": {"t0": gauge(9)}, **draft}, status=422)
        assert "own test hides" in hidden["detail"]


@on_sqlite
def test_an_earlier_version_is_run_with_the_tests_that_it_had(past):
    past.put_test(specificity=0.5)
    past.put_policy(on_conflict="hold")
    past.post("/v1/reweighings", {"reason": "new study"})
    found = past.post(PATH, {"policy_version": 1})
    assert (found["changed"], found["after"]["actions"]) == (3, {"review": 3, "allow": 1})
    past.post(PATH, {"policy_version": 3}, status=422)
