"""Retraction, re-weighing, and the rules that depend on time or absence."""

from pytest import approx

from deciban.actions.cases import bulk
from deciban.actions.cases.expiry import expire_due
from tests.support.api import flags

GAUGE = {
    "ratios": {"out": 30, "ok": 0.2},
    "bins": [{"result": "out", "below": 9.9}, {"result": "ok", "below": 10.1}, {"result": "out"}],
}


def statuses(api):
    return [report["status"] for report in api.evidence()]


def test_retracting_an_original_leaves_its_copy_standing_unflagged(ready):
    for id_ in "abc":
        ready.report(id=id_)
    reply = ready.retract("c1", "a", status=201)
    assert (reply["copies_standing"], reply["case"]["probability"]) == (2, approx(2 / 13))
    assert "with_copies" in reply["message"]
    _, b, c = ready.evidence()
    assert (flags(b), c["flags"][0]["related"]) == ([], "b")
    assert ready.retract("c1", "a", status=200)["receipt"] == reply["receipt"]
    reply = ready.retract("c1", "c", with_copies=True)
    assert (reply["retracted"], reply["case"]["probability"]) == (["b", "c"], approx(0.01))
    assert ready.case()["flags"] == [] == flags(ready.report(sample="2")["reports"][0])
    ready.retract("c1", "nobody", status=404)
    assert ready.verify().cases == 1


def test_a_value_falls_into_its_bin(ready):
    ready.put_test("gauge", **GAUGE)
    for value, result in (9.89, "out"), (9.9, "ok"), (10, "ok"), (10.1, "out"):
        (report,) = ready.report(str(value), test="gauge", value=value)["reports"]
        assert (report["result"], report["value"]) == (result, value)
    assert ready.report(findings={"gauge": 10})["reports"][0]["result"] == "ok"
    assert "no `bins`" in ready.report(value=3, status=422)["detail"]
    assert ready.verify().cases == 5


def test_the_latest_state_stands_and_retracting_it_brings_back_the_one_before(ready):
    ready.put_test(latest_wins=True)
    assert ready.report(status=422)["errors"][0]["pointer"] == "/observed_at"
    ready.report(observed_at="2026-05-01T10:00:00Z")
    newer = ready.report(id="new", result="negative", observed_at="2026-05-01T13:00:00+02:00")
    assert (flags(newer["reports"][0]), newer["case"]["probability"]) == ([], approx(0.00106213489))
    (late,) = ready.report(observed_at="2026-05-01T10:30:00Z")["reports"]
    assert (late["status"], late["applied_ratio"]) == ("superseded", 1)
    assert statuses(ready) == ["superseded", "standing", "superseded"]
    assert ready.retract("c1", "new")["case"]["probability"] == approx(2 / 13)
    assert statuses(ready) == ["superseded", "retracted", "standing"]
    tie = ready.report(result="negative", observed_at="2026-05-01T10:30:00Z")
    assert tie["case"]["probability"] == approx(0.0187793427)  # both stand
    assert ready.verify().cases == 1


def test_an_absent_result_is_assumed_visibly(ready):
    ready.put_policy(tests={"velocity": {"if_absent": "negative"}})
    opened = ready.post("/v1/cases", {"id": "c1", "policy": "fraud"})
    assert (opened["assumed"], opened["probability"]) == (
        {"velocity": "negative"},
        approx(0.00106213489),
    )
    assert "taken as 'negative'" in ready.explanation()["text"]
    reply = ready.report(id="a")
    assert (reply["case"]["assumed"], reply["case"]["probability"]) == ({}, approx(2 / 13))
    assert flags(reply["reports"][0]) == []
    assert ready.retract("c1", "a")["assumed"] == "negative"
    assert ready.verify().cases == 1


def test_after_an_expiry_the_case_the_lists_and_the_history_agree(ready):
    ready.put_test(expires_after=60)
    for case in "read", "listed", "written", "left":
        ready.report(
            case,
            observed_at=ready.time(
                -60 + {"read": 10, "listed": 20, "written": 30, "left": 40}[case]
            ),
        )
    ready.wait(11)
    assert ready.case("read")["probability"] == approx(0.01)
    ready.wait(10)
    assert [c["id"] for c in ready.items("/v1/cases", action="review")] == ["left", "written"]
    ready.wait(10)
    assert flags(ready.report("written", observed_at=ready.time())["reports"][0]) == []
    ready.wait(10)
    expire_due(ready.service)
    assert ready.sql("SELECT seq FROM cases WHERE id = 'left'") == [(3,)]
    for case in "read", "listed", "written", "left":
        step = ready.history(case)[2]
        assert (step["kind"], step["actor"], step["probability_after"]) == (
            "expired",
            "deciban",
            approx(0.01),
        )
        assert ready.evidence(case)[0]["status"] == "expired"
    assert ready.verify().cases == 4


def test_a_late_resend_cannot_pass_for_news(ready):
    ready.put_test(expires_after=60)
    reply = ready.report(observed_at=ready.time(-61))
    assert (reply["reports"][0]["status"], reply["case"]["probability"]) == (
        "expired",
        approx(0.01),
    )


def test_a_later_copy_outlives_its_original(ready):
    ready.put_test(expires_after=60)
    ready.report(id="old", observed_at=ready.time(-50))
    ready.report(observed_at=ready.time())
    ready.wait(20)
    assert (statuses(ready), flags(ready.evidence()[1])) == (["expired", "standing"], [])
    assert ready.case()["probability"] == approx(ready.case()["naive_probability"]) == 2 / 13
    assert ready.history()[-1]["report_ids"] == ["old"]
    assert ready.verify().cases == 1


def test_a_superseded_report_does_not_come_back_once_it_has_lapsed(ready):
    ready.put_test(expires_after=60, latest_wins=True)
    ready.report(observed_at=ready.time(-50))
    ready.report(id="new", observed_at=ready.time())
    ready.wait(20)
    assert ready.retract("c1", "new")["case"]["probability"] == approx(0.01)
    assert ready.verify().cases == 1


def test_an_expired_report_can_be_retracted_so_that_it_is_not_learned_from(ready):
    ready.put_test(expires_after=60)
    for case in "single", "bulk":
        ready.report(case, id="r", observed_at=ready.time())
        ready.post(f"/v1/cases/{case}/outcome", {"hypothesis": "no"})
    ready.report("late", observed_at=ready.time(-61))
    ready.wait(61)
    assert ready.get("/v1/policies/fraud/calibration")["tests"][0]["cases"] == 2
    assert ready.retract("single", "r", status=201)["case"]["probability"] == approx(0.01)
    assert ready.post("/v1/retractions", {"source": "gateway", "reason": "bad"})["reports"] == 2
    assert ready.get("/v1/policies/fraud/calibration")["tests"] == []
    for case in "single", "bulk", "late":
        assert ready.evidence(case)[0]["status"] == "retracted"
    kinds = [step["kind"] for step in ready.history("single")]
    assert kinds[-2:] == ["expired", "retracted"]
    assert '<span class="flag">expired' in ready.send("GET", "/ui/cases/single", as_of=4).text
    assert ready.verify().cases == 3


def test_a_time_in_the_future_cannot_silence_a_signal(ready):
    ready.put_test(latest_wins=True)
    assert "future" in ready.report(observed_at=ready.time(7200), status=422)["detail"]


def test_an_earlier_reading_of_a_state_is_no_copy_of_a_later_one(ready):
    ready.put_test(latest_wins=True)
    for id_, age in ("first", 300), ("last", 100):
        ready.report(id=id_, observed_at=ready.time(-age))
    assert ready.retract("c1", "first", with_copies=True)["retracted"] == ["first"]


def test_a_report_that_comes_back_brings_its_source_with_it(ready):
    ready.put_test(latest_wins=True)
    ready.put_test("geo")
    for source, age in ("one", 300), ("two", 100):
        ready.report(id=source, source=source, origin="meter", observed_at=ready.time(-age))
    ready.retract("c1", "two")
    assert flags(ready.report(test="geo", source="one")["reports"][0]) == ["shared_source"]


def test_a_case_loses_a_flag_that_none_of_its_reports_has_any_more(ready):
    ready.put_test("geo", ratios={"far": 3, "abroad": 9})
    ready.report(findings={"velocity": "positive", "geo": "far"})
    assert ready.case()["flags"] == ["shared_source"]
    ready.report(test="geo", result="abroad", source="atlas")
    assert ready.case()["flags"] == ["repeat"]


def test_a_bulk_retraction_previews_acts_and_can_be_run_again(ready, monkeypatch):
    monkeypatch.setattr(bulk, "_CHUNK", 2)
    for day in range(1, 8):
        ready.report(f"c{day}", source="Gauge-7", observed_at=f"2026-03-0{day}T00:00:00Z")
    ready.report("c3", source="gauge-8")
    ready.report("other", source="gauge-8")
    week = {
        "source": "gauge-7",
        "observed_from": "2026-03-02T00:00:00Z",
        "observed_to": "2026-03-07T00:00:00Z",
    }
    preview = ready.post("/v1/retractions", week | {"reason": "drift", "dry_run": True})
    assert (preview["cases"], preview["reports"], preview["complete"]) == (5, 5, True)
    assert [change["case"] for change in preview["changes"]] == ["c6", "c5", "c4", "c2"]
    assert len(ready.items("/v1/cases", action="review")) == 8
    assert ready.post("/v1/retractions", week | {"reason": "drift"}) == preview | {"dry_run": False}
    assert len(ready.items("/v1/cases", action="review")) == 4
    assert ready.post("/v1/retractions", week | {"reason": "drift"})["cases"] == 0
    assert ready.post("/v1/retractions", {"origin": "GAUGE-8", "reason": "too"})["cases"] == 2
    ready.post("/v1/retractions", {"reason": "everything"}, status=422)
    assert ready.verify().cases == 8


def test_a_case_keeps_its_versions_until_it_is_reweighed(ready):
    ready.put_test("geo")
    ready.report(id="a")
    ready.report("unrelated", test="geo")
    ready.put_test(ratios={"positive": 3}, status=201)
    ready.put_policy(independent_sources=["gateway"], status=201)
    assert ready.report()["reports"][0]["test_version"] == 1
    assert ready.report("new")["reports"][0]["likelihood_ratio"] == 3
    body = {"test": "velocity", "reason": "revised"}
    (change,) = ready.post("/v1/reweighings", body | {"dry_run": True})["changes"]
    assert (change["before"]["action"], change["after"]["action"]) == ("review", "allow")
    assert ready.case()["policy_version"] == 1
    assert [ready.post("/v1/reweighings", body)["cases"] for _ in range(2)] == [1, 0]
    assert (ready.case()["policy_version"], ready.case()["probability"]) == (2, approx(3 / 102))
    assert ready.history()[-1]["tests"] == {"velocity": 2}
    assert flags(ready.report(test="geo")["reports"][0]) == []
    assert ready.case("unrelated")["policy_version"] == 1
    assert ready.post("/v1/reweighings", {"test": "geo", "reason": "unchanged"})["cases"] == 0
    assert ready.verify().cases == 3


def test_a_case_that_cannot_move_is_skipped_with_the_reason(ready):
    ready.report(result="negative")
    ready.put_test(ratios={"positive": 3})
    reply = ready.post("/v1/reweighings", {"reason": "revised"})
    assert (reply["cases"], reply["skipped"]) == (0, 1)
    assert "no longer has 'negative'" in reply["skipped_examples"][0]["reason"]
