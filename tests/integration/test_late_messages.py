"""Nothing is undone by a message that comes late, twice, or from someone who may not say it."""

import time
from dataclasses import replace
from ipaddress import ip_network

import pytest
from pytest import approx
from structlog.testing import capture_logs

from deciban.actions.trail.live_check import check_database
from tests.support.api import PROVENANCE, RATES, flags

BINS = [{"result": "out", "below": 9.9}, {"result": "ok", "below": 10.1}, {"result": "out"}]
GAUGE = {"ratios": {"out": 18, "ok": 0.5}, "bins": BINS}
NOON = "2026-01-01T12:00:00Z"


@pytest.fixture(autouse=True)
def replays_before_and_after_erasure(ready):
    yield
    ready.seal()
    check_database(ready.service, ready.signing_key.verifier, None)
    for case in ready.items("/v1/cases"):
        ready.post(f"/v1/cases/{case['id']}/erasure", {"reason": "asked"})
    ready.verify()


def only(reply):
    (report,) = reply["reports"]
    return report["status"], flags(report)


def test_another_value_is_a_repeat_and_the_same_value_a_copy(ready):
    ready.put_test("gauge", **GAUGE, repeat_overlap=0)
    said = [only(ready.report(test="gauge", value=value))[1] for value in (9.5, 10.6, 10.6, 9.5)]
    assert said == [[], ["repeat"], ["duplicate"], ["duplicate"]]
    assert only(ready.report(test="gauge", result="out"))[1] == ["duplicate"]
    assert ready.case()["probability"] == approx(2 / 13)


def test_different_states_at_one_time_are_a_conflict(ready):
    ready.put_test("state", ratios={"failed": 18, "passed": 0.5}, latest_wins=True)
    ready.put_policy(on_conflict="hold")
    ready.report(test="state", result="passed", observed_at=NOON)
    both = ready.report(test="state", result="failed", observed_at=NOON)
    assert "conflict" in only(both)[1] and both["case"]["decision"]["action"] == "hold"
    later = ready.report(test="state", result="passed", observed_at="2026-01-01T13:00:00Z")
    assert later["case"]["decision"]["action"] == "allow"


@pytest.mark.parametrize("in_bulk", [False, True])
def test_a_withdrawn_observation_stays_withdrawn(ready, in_bulk):
    ready.put_test("gauge", **GAUGE)
    first = {"test": "gauge", "value": 9.5, "source": "rig"}
    relayed = first | {"source": "bus", "origin": "Rig"}
    ready.report(id="a", **first)
    ready.report(id="b", **relayed)
    if in_bulk:
        assert ready.post("/v1/retractions", {"source": "rig", "reason": "r"})["reports"] == 2
    else:
        assert ready.retract("c1", "b", with_copies=True)["retracted"] == ["a", "b"]
    for copy in (
        relayed,
        relayed | {"observed_at": NOON},
        {"test": "gauge", "result": "out", "source": "rig"},
    ):
        again = ready.report(**copy)
        assert only(again) == ("retracted", ["withdrawn"])
        assert again["reports"][0]["flags"][0]["related"] == "a"
        assert again["case"]["probability"] == approx(0.01)
    assert {report["status"] for report in ready.evidence()} == {"retracted"}
    for new in {"sample": "2"}, {"value": 9.4}, {"observed_at": ready.time(1)}:
        assert only(ready.report(**first | new))[0] == "standing"


def test_withdrawing_one_reading_leaves_the_others(ready):
    ready.put_test("gauge", **GAUGE)
    for id_, fields in {"a": {}, "b": {"value": 10.6}, "c": {"sample": "2"}}.items():
        ready.report(**{"id": id_, "test": "gauge", "value": 9.5, **fields})
    assert ready.retract("c1", "a", with_copies=True)["retracted"] == ["a"]


def test_retracting_a_relay_in_bulk_leaves_the_original(ready):
    ready.report(source="bus", origin="gateway")
    ready.report()
    assert ready.post("/v1/retractions", {"source": "bus", "reason": "r"})["reports"] == 1
    assert only(ready.report()) == ("standing", ["duplicate"])


def test_a_report_retracted_alone_can_be_withdrawn_afterwards(ready):
    ready.report(id="a")
    ready.retract("c1", "a")
    ready.retract("c1", "a", with_copies=True, status=201)
    ready.retract("c1", "a", with_copies=True, status=200)
    assert only(ready.report()) == ("retracted", ["withdrawn"])


def test_going_back_to_a_corrected_outcome_needs_a_reason(ready):
    ready.report()
    path = "/v1/cases/c1/outcome"
    ready.post(path, {"hypothesis": "yes"})
    ready.post(path, {"hypothesis": "no"})
    assert ready.post(path, {"hypothesis": "yes"}, status=409)["errors"][0]["pointer"] == "/reason"
    ready.post(path, {"hypothesis": "yes", "reason": "the bank reopened it"}, status=201)
    assert ready.history()[-1]["reason"] == "the bank reopened it"
    ready.report("c2")
    items = [{"case": "c2", "hypothesis": name} for name in ("yes", "no", "yes")]
    replies = ready.post("/v1/outcomes/batch", {"items": items})["items"]
    assert [reply["status"] for reply in replies] == [201, 201, 409]


def test_a_slow_put_does_not_revert_a_newer_one(ready):
    path, read = (
        "/v1/tests/velocity",
        {"If-Match": ready.send("GET", "/v1/tests/velocity").headers["ETag"]},
    )
    slow, newer = ({**RATES, "provenance": PROVENANCE, "sensitivity": s} for s in (0.7, 0.8))
    assert ready.send("PUT", path, newer, headers=read).headers["ETag"] == '"2"'
    ready.put(path, newer, headers=read, status=200)  # its own retry
    ready.put(path, slow, headers=read, status=412)
    ready.put(path, slow, headers={"If-None-Match": "*"}, status=412)
    ready.put("/v1/tests/new", slow, headers=read, status=412)
    ready.put("/v1/tests/new", slow, headers={"If-None-Match": "*"}, status=201)
    assert ready.get(path)["sensitivity"] == 0.8

    file = {"tests": {"velocity": slow}}
    shown = {"If-Match": ready.post("/v1/configuration", file, dry_run="true")["etag"]}
    ready.put_test("unrelated")
    ready.put_test(sensitivity=0.6)
    ready.post("/v1/configuration", file, headers=shown, status=412)
    shown = {"If-Match": ready.post("/v1/configuration", file, dry_run="true")["etag"]}
    ready.put_test("unrelated", sensitivity=0.6)
    assert ready.post("/v1/configuration", file, headers=shown)["items"][0]["version"] == 4


def test_nothing_is_stored_under_an_erased_id_until_an_admin_allows_it(ready):
    ready.report("ada@example.org", id="a")
    path = "/v1/cases/ada@example.org/erasure"
    token = ready.post(path, {"reason": "asked"})["token"]
    ready.report("ada@example.org", id="a", status=410)
    ready.post("/v1/cases", {"id": "ada@example.org", "policy": "fraud"}, status=410)
    report = {"policy": "fraud", "test": "velocity", "result": "positive"}
    items = [{"case": case, **report} for case in ("ada@example.org", *map(str, range(60)))]
    replies = ready.post("/v1/evidence/batch", {"items": items})["items"]
    assert [reply["status"] for reply in replies] == [410] + [201] * 60
    assert "example" not in str(ready.sql("SELECT * FROM erasures"))
    ready.with_role("reviewer").delete(path, status=403)
    ready.delete(path, status=204)
    ready.delete(path, status=404)
    ready.report("ada@example.org", id="a", status=201)
    ready.seal()
    assert ready.items("/v1/audit/search", kind="erasure_lifted")[0]["entry"]["token"] == token


def test_a_limited_key_may_copy_a_state_but_not_supersede_it(ready):
    ready.put_test("state", latest_wins=True)
    vendor = ready.with_role("reporter", "vendor", sources=["feed"])
    theirs = {"test": "state", "source": "feed", "origin": "gateway"}
    vendor.report(**theirs, result="negative", observed_at=ready.time(60), status=403)
    ready.report(test="state", observed_at=NOON)
    assert only(vendor.report(**theirs, observed_at=NOON))[1] == ["duplicate"]
    assert only(vendor.report(**theirs, observed_at="2025-01-01T00:00:00Z"))[0] == "superseded"
    for when in NOON, ready.time():
        vendor.report(**theirs, result="negative", observed_at=when, status=403)
    assert ready.case()["decision"]["action"] == "review"
    vendor.report("c2", test="state", source="feed", observed_at=NOON, status=201)


def test_a_case_written_while_the_clock_was_ahead_is_judged_by_the_real_time(ready):
    ready.put_test("brief", expires_after=600)
    ready.service.settings = replace(
        ready.service.settings, webhook_allow=(ip_network("127.0.0.1"),)
    )
    ready.post("/v1/webhooks", {"url": "http://127.0.0.1:1/"})  # nothing delivers in this test
    ready.wait(7200)
    ready.report(result="negative")
    ready.wait(-7200)
    fresh = ready.report(test="brief", observed_at=ready.time(), sample="1")
    assert only(fresh)[0] == "standing"
    ready.retract("c1", ready.evidence()[0]["id"])
    assert ready.case()["decision"]["action"] == "review"
    assert ready.sql("SELECT max(due_at) FROM outbox")[0][0] <= ready.service.now()


def test_a_brief_jump_of_the_clock_expires_nothing_and_is_logged(ready, monkeypatch):
    ready.put_test("brief", expires_after=600)
    ready.report(test="brief", observed_at=ready.time())
    real, steady = time.time_ns, time.monotonic_ns
    with monkeypatch.context() as patch, capture_logs() as logged:
        patch.setattr(time, "time_ns", lambda: real() + 7200 * 10**9)
        assert ready.case()["decision"]["action"] == "review"
        assert [line["seconds"] for line in logged if line["event"] == "clock_jumped"] == [7200]
        patch.setattr(time, "monotonic_ns", lambda: steady() + 31 * 10**9)
        assert ready.case()["decision"]["action"] == "allow"  # it lasted, so it is believed


def test_every_finding_sent_under_the_longest_id_can_be_retracted(ready):
    ready.put_test("proxy")
    reply = ready.report(id="x" * 200, findings={"velocity": "positive", "proxy": "positive"})
    ready.retract("c1", reply["reports"][1]["id"], status=201)
