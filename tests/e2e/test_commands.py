"""The daily commands and the client against a real server."""

import re
from datetime import UTC, datetime

import pytest

from deciban.cli.demo.simulation import CARELESS, COPIED, COPIER
from deciban.client import Client, Problem
from deciban.learning.fitting import plain_document
from tests.support.commands import deciban, service  # noqa: F401
from tests.support.learning import simulate

# ruff: noqa: F811

CONFIGURATION = """\
policies:
  claims:
    prior: {probability: 1e-2, basis: Last year}
    default_action: pay
    tests: {late: {cost: 1}}
tests:
  late:
    counts: {yes: {yes: 9, no: 10}, no: {yes: 1, no: 90}}
    provenance: &audit {reference: Audit, measured_on: 2026-09-30}
    given: [{test: grade, result: "1", ratios: {yes: 2}}]
  grade:
    ratios: {1: 3, 010: 0.5}
    provenance: {<<: *audit, method: By hand}
"""


@pytest.fixture
def apply(deciban, tmp_path):
    def run(text, *options, **more):
        (tmp_path / "c.yaml").write_text(text, "utf-8-sig")
        return deciban("apply", tmp_path / "c.yaml", *options, **more)

    return run


@pytest.fixture
def client(service):
    with Client(service.url, service.key) as opened:
        yield opened


def test_apply_shows_the_difference_and_publishes_only_what_changed(apply, service):
    assert "Would publish 3 versions" in apply(CONFIGURATION, "--dry-run")
    service.get("/v1/tests/late", status=404)
    assert "Published 3 versions" in apply(CONFIGURATION)
    assert service.get("/v1/tests/late")["counts"]["no"] == {"yes": 1, "no": 90}
    assert service.get("/v1/tests/grade")["ratios"] == {"1": 3, "010": 0.5}
    assert "Nothing to publish" in apply(CONFIGURATION)
    output = apply(CONFIGURATION.replace("1e-2", "0.02"))
    assert "policy claims (version 1 -> 2)" in output
    assert re.findall(r"^  ([+-]) +(.*)", output, re.M) == [
        ("-", "probability: 0.01"),
        ("+", "probability: 0.02"),
    ]


def test_apply_keeps_a_learned_model_until_it_is_told_to_drop_it(apply, service):
    joint = plain_document(simulate(50))
    service.put_policy("learned", joint=joint)
    text = (
        "policies:\n  learned:\n    prior: {probability: 0.2, basis: b}\n    default_action: pay\n"
    )
    assert "Published 1 version" in apply(text)
    assert service.get("/v1/policies/learned")["joint"] == joint
    assert "- joint: learned model" in apply(text + "    joint: null\n")
    assert "joint" not in service.get("/v1/policies/learned")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("1e-2", "5", "line 3, policies.claims.prior.probability: Send a fraction"),
        ("{late: {c", "{lost: {c", "line 5, policies.claims.tests.lost: There is no test"),
        ("  grade:", "  late:", "line 11: 'late' is given twice"),
        ("tests:\n", "test:\n", "line 6, test: Unknown field"),
        ("  claims:", "  a/b:", "line 2, policies.a/b: Must not hold a slash"),
        ("    default", "\tdefault", "line 4: "),
        (CONFIGURATION, "", "must hold `tests:` or `policies:`"),
    ],
    ids=range(7),
)
def test_apply_names_the_line_of_a_fault_and_publishes_nothing(apply, service, old, new, cause):
    before = service.items("/v1/tests")
    faulty = CONFIGURATION.replace(old, new).replace("Audit", "Another audit")
    assert cause in apply(faulty, status=1)
    assert service.items("/v1/tests") == before


def test_a_case_is_reported_listed_shown_and_explained(deciban):
    report = "report", "a/b é", "velocity", "positive", "--policy", "fraud", "--source", "daily"
    assert "a/b é: review at 15.4%" in deciban(*report)
    assert "Multiplying every report would give 76.6%" in deciban(*report)
    assert "bore: out (10.5)" in deciban("report", "a/b é", "bore", "--value", "10.5")
    assert [case["id"] for case in deciban("cases", "--source", "daily", "--json")] == ["a/b é"]
    assert "duplicate" in deciban("cases", "--flag", "duplicate")
    assert len(deciban("show", "a/b é", "--json")["reports"]) == 3
    assert "15.4%" in deciban("explain", "a/b é", "--as-of", "2")
    assert "no case 'nothing'" in deciban("show", "nothing", status=1)


def test_users_text_is_neither_markup_nor_a_terminal_escape(deciban, client):
    seq = client.report("[/red]:cat:", "velocity", "positive", policy="fraud")["receipt"]["seq"]
    client.decide("[/red]:cat:", "allow", seq, reason="known \x1b[2Jbuyer")
    output = deciban("show", "[/red]:cat:")
    assert "[/red]:cat:" in output
    assert "[/red]:cat:" in deciban("cases")
    assert r"known \x1b[2Jbuyer" in output


def test_a_key_works_from_when_it_is_made_until_it_is_revoked(deciban):
    key = deciban("keys", "create", "rig", "--role", "reporter", "--source", "lab").split()[-1]
    assert re.search(r"rig +reporter +lab", deciban("keys", "list"))
    deciban("cases", key=key)
    assert "role is reporter" in deciban("keys", "list", key=key, status=1)
    deciban("keys", "revoke", "rig")
    assert "revoked" in deciban("cases", key=key, status=1)


def test_the_demo_narrates_a_duplicate_and_adds_nothing_the_second_time(deciban, service):
    story = deciban("demo")
    assert "Flagged duplicate" in story
    assert "Odds x 1: 15.4%, so review.\nMultiplying every report would give 76.6%." in story
    cases = service.items("/v1/cases", id_prefix="demo-")
    for suggestion in re.findall(r"^  deciban (.*)", story, re.M):
        assert "demo-" in deciban(*suggestion.split())
    assert {case["decision"]["action"] for case in cases} == {
        *("allow", "review", "block"),
        *("ship", "inspect", "scrap"),
    }
    assert deciban("demo") == story
    assert service.items("/v1/cases", id_prefix="demo-") == cases


def test_the_demo_finds_its_careless_source_and_its_echo_and_accuses_nobody_else(deciban, service):
    story, board = deciban("demo"), service.get("/v1/policies/demo-welds/sources")
    assert [alarm["origins"] for alarm in board["alarms"]] == [[CARELESS], [COPIED, COPIER]]
    assert all(alarm["text"] in story for alarm in board["alarms"])
    (page,) = re.findall(r"/ui/health/\S+", story)
    assert service.send("GET", page).status == 200


def test_the_client_reaches_each_call_of_the_api(client):
    assert client.put_test("own", {"ratios": {"hit": 9}, "provenance": {"reference": "r"}})
    policy = {"prior": {"probability": 0.5, "basis": "b"}, "default_action": "allow"}
    assert client.put_policy("own", policy, dry_run=True)["changed"]
    assert client.put_policy("own", policy)["version"] == client.policy("own")["version"] == 1
    assert client.test("own") in client.tests()
    assert client.policy("own") in client.policies()
    assert client.open_case("own/1", "own")["probability"] == 0.5

    now = datetime.now(UTC)
    reply = client.report_findings("own/1", {"own": "hit"}, source="lab", observed_at=now)
    assert reply["case"]["probability"] == pytest.approx(0.9)
    assert client.case("own/1", as_of=now)["probability"] == 0.5
    assert client.evaluate("own", findings={"own": "hit"})["probability"] == pytest.approx(0.9)
    assert len(client.evaluate_batch("own", [{"findings": {}}] * 2500)) == 2500
    items = [{"case": "own/1", "test": test, "result": "hit"} for test in ("own", "unknown")]
    assert [item["status"] for item in client.report_batch(items)] == [201, 422]

    client.retract("own/1", reply["reports"][0]["id"], "wrong case")
    assert client.retract_matching("bad rule", test="own")["reports"] == 1
    assert client.reweigh("new versions", policy="own", dry_run=True)["changes"] == []
    assert [report["status"] for report in client.evidence("own/1")] == ["retracted"] * 2
    assert client.outcome("own/1", "no")["outcome"] == "no"
    assert [step["seq"] for step in client.history("own/1")] == [1, 2, 3, 4, 5, 6]
    with pytest.raises(Problem) as raised:
        client.decide("own/1", "allow", seq=1)
    assert raised.value.status == 409
