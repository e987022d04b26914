import pytest
from pytest import approx

from deciban.actions.cases import admission
from deciban.actions.trail.live_check import check_database
from tests.support.api import case_path, flags

PATH = "/v1/suspensions/bad-feed"


def test_a_suspended_feed_is_recorded_as_retracted_until_that_is_lifted(ready):
    reviewer, body = ready.with_role("reviewer"), {"origin": "Feed", "reason": "It is stuck"}
    assert reviewer.put(PATH, body, status=201)["suspended_by"] == "reviewer"
    reviewer.put(PATH, body, status=200)
    for reply in ready.report(source="feed"), ready.report(source="relay", origin="feed"):
        (report,) = reply["reports"]
        assert (report["status"], flags(report)) == ("retracted", ["suspended"])
        assert reply["case"]["probability"] == approx(0.01)
    asked = {"findings": {"velocity": "positive"}, "source": "feed"}
    assert ready.post("/v1/evaluate", {"policy": "fraud", **asked})["probability"] == approx(0.01)
    batch = ready.post("/v1/evaluate/batch", {"policy": "fraud", "items": [asked]})
    assert batch["items"][0]["probability"] == approx(0.01)
    assert ready.report("c2", source="other")["reports"][0]["status"] == "standing"
    assert [one["name"] for one in ready.items("/v1/suspensions")] == ["bad-feed"]

    reviewer.delete(PATH, status=204)
    reviewer.delete(PATH, status=404)
    assert ready.report(source="feed")["case"]["probability"] == approx(18 / 117)
    assert [one["status"] for one in ready.evidence()] == ["retracted", "retracted", "standing"]
    ready.verify(ready.export(case="c1"))
    assert b"It is stuck" in b"".join(ready.export(format="csv"))
    ready.post(case_path("c1", "erasure"), {"reason": "Asked"})
    ready.verify()
    check_database(ready.service, ready.signing_key.verifier, None)


def test_a_report_must_match_all_that_a_suspension_names(ready):
    ready.put_test("other")
    ready.put(PATH, {"source": "feed", "test": "other", "reason": "r"})
    sent = ready.report(source="feed", findings={"velocity": "positive", "other": "positive"})
    assert [one["status"] for one in sent["reports"]] == ["standing", "retracted"]
    assert ready.report(source="another", test="other")["reports"][0]["status"] == "standing"
    ready.put(PATH, {"reason": "r"}, status=422)
    assert "velocity" in ready.put(PATH, {"test": "velocty", "reason": "r"}, status=422)["detail"]


def test_a_suspended_report_takes_no_room_in_a_full_case(ready, monkeypatch):
    monkeypatch.setattr(admission, "MOST_OBSERVATIONS", 1)
    monkeypatch.setattr(admission, "crowded_out", lambda *_: pytest.fail("It made room"))
    ready.put(PATH, {"source": "feed", "reason": "r"})
    ready.report()
    assert ready.report(source="feed")["reports"][0]["status"] == "retracted"
