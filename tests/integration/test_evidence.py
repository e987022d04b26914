"""Posting evidence: flags, retries, batches and ids."""

from itertools import count

import pytest
from pytest import approx

from deciban.actions.trail.live_check import check_database
from deciban.audit.verifier import VerificationError
from deciban.schemas import limits
from deciban.storage.database import Unavailable
from tests.support.api import case_path, flags


def last_flags(api, **fields):
    return flags(api.report(**fields)["reports"][-1])


def test_names_match_whatever_their_case_form_or_spaces(ready):
    ready.report(source="Café Straße")
    other = {"policy": "FRAUD", "test": " Velocity", "result": "POSITIVE "}
    assert last_flags(ready, source="cafe\u0301 STRASSE\u00a0", **other) == ["duplicate"]


def test_the_source_defaults_to_the_key_and_the_origin_to_the_source(ready):
    body = {"policy": "fraud", "test": "velocity", "result": "positive"}
    (report,) = ready.with_role("reporter", "till").post("/v1/cases/c1/evidence", body)["reports"]
    assert (report["source"], report["origin"]) == ("till", "till")


def test_the_flag_goes_on_the_later_report_even_if_it_is_the_stronger(ready):
    ready.put_test("score", ratios={"mid": 3, "high": 12})
    ready.report(test="score", result="mid", id="weak")
    (strong,) = ready.report(test="score", result="high")["reports"]
    assert [(f["kind"], f["related"]) for f in strong["flags"]] == [("repeat", "weak")]
    assert strong["applied_ratio"] == approx(4)


def test_a_given_finding_that_arrives_second_still_replaces_the_ratio(ready):
    ready.put_test(
        "confirm", given=[{"test": "velocity", "result": "positive", "ratios": {"positive": 2}}]
    )
    ready.report(test="confirm")
    reply = ready.report()
    assert flags(reply["reports"][0]) == ["conditional"]
    assert reply["case"]["probability"] == approx(36 / 135)


def test_of_several_given_findings_the_ratio_nearest_one_applies(ready):
    ready.put_test("other")
    given = [
        {"test": "velocity", "result": "positive", "ratios": {"positive": 5}},
        {"test": "other", "result": "positive", "ratios": {"positive": 0.5}},
    ]
    ready.put_test("confirm", given=given)
    findings = dict.fromkeys(["velocity", "other", "confirm"], "positive")
    assert ready.report(findings=findings)["reports"][-1]["applied_ratio"] == approx(0.5)


def test_a_shared_source_is_flagged_unless_the_policy_speaks_for_it(ready):
    ready.put_test("geo")
    group = {"name": "g", "tests": ["velocity", "geo"], "overlap": 0, "reason": "measured"}
    ready.put_policy("grouped", groups=[group])
    ready.put_policy("relayed", independent_sources=["Gateway"])
    findings = {"velocity": "positive", "geo": "positive"}
    for policy, expected in ("fraud", ["shared_source"]), ("grouped", []), ("relayed", []):
        assert last_flags(ready, case=policy, policy=policy, findings=findings) == expected
        assert ready.case(policy)["probability"] == approx(0.765957447)


def test_a_source_that_only_brought_a_copy_is_still_a_common_source(ready):
    ready.put_test("geo")
    for source in "paper", "app":
        ready.report(source=source, origin="study")
    assert last_flags(ready, test="geo", source="app") == ["shared_source"]


def test_a_conflict_replaces_only_the_default_action(ready):
    ready.put_test("strong", ratios={"positive": 1000})
    ready.put_policy(on_conflict="hold")
    ready.report(origin="first")
    decision = ready.report(result="negative", origin="retest")["case"]["decision"]
    assert (decision["action"], decision["conflict"]) == ("hold", True)
    assert ready.report(test="strong")["case"]["decision"]["action"] == "block"


def test_findings_are_applied_all_or_nothing_with_one_entry(ready):
    ready.put_test("geo")
    problem = ready.report(findings={"velocity": "positive", "geo": "maybe"}, status=422)
    assert problem["errors"][0]["pointer"] == "/findings/geo"
    ready.case(status=404)
    reply = ready.report(findings={"velocity": "positive", "geo": "negative"}, id="e")
    assert [report["id"] for report in reply["reports"]] == ["e", "e~2"]
    assert reply["receipt"]["seq"] == 2


def test_a_retry_gets_the_first_reply_and_writes_nothing(ready):
    first = ready.report(id="a", details={"x": 1, "y": 2}, status=201)
    ready.report(result="negative")
    assert ready.report(id="a", details={"y": 2, "x": 1}, status=200) == first
    assert "other content" in ready.report(id="a", result="negative", status=422)["detail"]
    assert ready.case()["seq"] == 3


def test_an_idempotency_key_is_an_id(ready):
    body = {"policy": "fraud", "findings": {"velocity": "positive"}}
    path, headers = "/v1/cases/c1/evidence", {"Idempotency-Key": '"k-1"'}
    first = ready.post(path, body, headers=headers, status=201)
    assert ready.post(path, body | {"id": "k-1"}, status=200) == first
    ready.post(path, body | {"id": "k-2"}, headers=headers, status=422)


def test_a_report_for_another_policy_or_no_case_is_refused(ready):
    ready.put_policy("other")
    ready.report()
    ready.report(policy="other", status=409)
    bare = {"test": "velocity", "result": "positive"}
    assert "send `policy`" in ready.post("/v1/cases/c2/evidence", bare, status=404)["detail"]


def test_ids_are_the_callers_own(ready):
    for id_ in (
        "Order 7/2026 é",
        "/a//b/",
        "evidence",
        "100%?#",
        "a/evidence2",
        "history/x",
        " pad ",
    ):
        assert ready.report(id_, id=id_)["case"]["id"] == ready.case(id_)["id"] == id_
        assert ready.retract(id_, id_)["retracted"] == [id_]
        assert len(ready.history(id_)) == 3
    for id_ in "a/history", "a/evidence/b", "..", "a/./b":
        ready.post("/v1/cases", {"id": id_, "policy": "fraud"}, status=422)
    assert "shadow" in ready.report("a/history", status=422)["detail"]


def test_each_item_of_a_batch_has_its_own_status_and_a_resend_changes_nothing(ready):
    good = {"policy": "fraud", "test": "velocity", "result": "positive"}
    items = [
        {"case": "a", "id": "1", **good},
        {"case": "b", "id": "1", **good, "result": "maybe"},
        "nonsense",
        {"case": "a", "id": "2", **good},
        {"case": "a", "id": "1", **good},
        {"case": "c", "policy": "fraud"},
    ]
    first, again = (ready.post("/v1/evidence/batch", {"items": items})["items"] for _ in range(2))
    assert [item["status"] for item in first] == [201, 422, 422, 201, 200, 422]
    assert [item["status"] for item in again] == [200, 422, 422, 200, 200, 422]
    assert flags(first[3]["reports"][0]) == ["duplicate"]
    assert again[3] == first[3] | {"status": 200}
    assert [(case["id"], case["seq"]) for case in ready.items("/v1/cases")] == [("a", 3)]


def test_a_full_batch_is_answered_in_order(ready):
    items = [
        {
            "case": f"c{n % 3000}",
            "policy": "fraud",
            "id": str(n),
            "test": "velocity",
            "result": "positive",
        }
        for n in range(limits.BATCH_ITEMS)
    ]
    replies = ready.post("/v1/evidence/batch", {"items": items})["items"]
    assert [reply["reports"][0]["id"] for reply in replies] == [item["id"] for item in items]
    assert replies[-1]["receipt"]["seq"] == 5
    assert (
        "10,000" in ready.post("/v1/evidence/batch", {"items": [*items, {}]}, status=422)["detail"]
    )


def test_a_case_stays_small_however_many_outlets_quote_one_bulletin(ready):
    copy = {
        "case": "c1",
        "policy": "fraud",
        "test": "velocity",
        "result": "positive",
        "origin": "wire",
    }
    ready.post("/v1/evidence/batch", {"items": [copy | {"source": f"s{n}"} for n in range(2000)]})
    assert ready.sql("SELECT length(state) FROM cases")[0][0] < 2000
    assert ready.case()["probability"] == approx(2 / 13)
    ready.post(case_path("c1", "erasure"), {"reason": "asked"})
    assert ready.verify().erased == 1


def test_a_full_case_makes_room_and_keeps_its_rare_findings(ready, monkeypatch):
    for module in "cases.room", "actions.cases.admission":
        monkeypatch.setattr(f"deciban.{module}.MOST_OBSERVATIONS", 60)
    ready.put_test("chargeback", ratios={"yes": 900})
    ready.report(id="rare", sample="0")
    usual = {"case": "c1", "test": "velocity", "result": "negative", "source": "gateway"}
    items = [usual | {"id": str(n), "sample": str(n)} for n in range(1, 120)]
    assert {
        one["status"] for one in ready.post("/v1/evidence/batch", {"items": items})["items"]
    } == {201}
    ready.report(**items[-1] | {"id": "copy"})
    assert ready.report(test="chargeback", result="yes")["case"]["decision"]["action"] == "block"
    standing = [one["id"] for one in ready.evidence() if one["status"] == "standing"]
    assert standing[:-2] == ["rare", *map(str, range(103, 120))]
    ready.seal()
    check_database(ready.service, ready.signing_key.verifier, None)
    ready.post(case_path("c1", "erasure"), {"reason": "asked"})
    assert ready.verify().erased == 1


def test_evaluating_stores_nothing_and_agrees_with_a_case(ready):
    body = {"findings": {"velocity": "positive"}, "prior": {"probability": 0.1, "basis": "own"}}
    alone = ready.post("/v1/evaluate", {"policy": "fraud", **body})
    items = [body, {"findings": {"nope": "positive"}}, {"findings": {}}]
    batch = ready.post("/v1/evaluate/batch", {"policy": "fraud", "items": items})["items"]
    assert alone["probability"] == batch[0]["probability"] == approx(2 / 3)
    assert (batch[1]["status"], batch[2]["probability"]) == (422, approx(0.01))
    assert ready.items("/v1/cases") == []
    ready.post("/v1/cases", {"id": "c1", "policy": "fraud", "prior": body["prior"]})
    assert ready.report()["case"]["probability"] == alone["probability"]


def test_a_batch_cut_short_by_the_database_says_which_items_were_not_stored(ready, monkeypatch):
    write, writes = ready.service.database.write, count()

    def failing_after_one(work):
        if next(writes):
            raise Unavailable("Gone.")
        return write(work)

    monkeypatch.setattr(ready.service.database, "write", failing_after_one)
    report = {"policy": "fraud", "test": "velocity", "result": "positive"}
    body = {"items": [{"case": f"c{n}", **report} for n in range(502)]}
    statuses = [item["status"] for item in ready.post("/v1/evidence/batch", body)["items"]]
    assert statuses == [201] * 500 + [503] * 2
    ready.post("/v1/evidence/batch", body, status=503)


def test_a_flag_that_a_copy_brings_about_is_on_the_case_too(ready):
    ready.put_test("c")
    ready.put_test("d")
    ready.report(test="c", source="t")
    ready.report(test="d", source="s", origin="p")
    ready.report(test="d", source="t", origin="p")
    assert flags(ready.evidence()[1]) == ["shared_source"]
    assert ready.case()["flags"] == ["duplicate", "shared_source"]
    assert [case["id"] for case in ready.items("/v1/cases", flag="shared_source")] == ["c1"]
    ready.sql("UPDATE cases SET flags = 1")
    ready.seal()
    with pytest.raises(VerificationError, match="/flags"):
        check_database(ready.service, ready.signing_key.verifier, None)
