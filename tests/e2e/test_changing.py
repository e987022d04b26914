"""Changing policies by command: promoting, proposing, approving and rolling back."""

import json
import re

import numpy as np
import pytest
from click.testing import CliRunner

from deciban.cli.main import main
from deciban.client import Client, Problem
from tests.support.answers import answers
from tests.support.api import POLICY
from tests.support.commands import deciban, service  # noqa: F401
from tests.support.learning import as_table, findings, simulate
from tests.support.server import Server, eventually

# ruff: noqa: F811

MISREAD = ["yes", "no", "010", "1e3", "null", "~", "2026-01-31", "<<", "a: b #c", "né", "1_000"]
LATE = """\
tests:
  {name}-late: {{ratios: {{hit: {ratio}}}, provenance: {{reference: Audit}}}}
policies:
  {name}:
    prior: {{probability: 0.1, basis: Last year}}
    default_action: pay
    thresholds: [{{action: check, probability: {threshold}}}]
"""


@pytest.fixture
def file(tmp_path):
    def write(text):
        (tmp_path / "c.yaml").write_text(text, "utf-8")
        return tmp_path / "c.yaml"

    return write


def learn(service, policy, history):
    path = f"/v1/policies/{policy}/proposals"
    id_ = service.post(path, {"table": as_table(history)})["id"]
    eventually(lambda: service.get(f"{path}/{id_}")["status"] == "ready", 120)
    return id_


def test_the_configuration_of_one_server_gives_an_empty_one_the_same_answers(
    deciban, service, file, tmp_path
):
    history = simulate(200, tests=6, shared=0.25)
    id_ = learn(service, "learned", history)
    shown = deciban("activate", id_)
    assert "Adds 6 tests of its own" in shown and "Activated as version 1 of 'learned'" in shown
    assert len(shown.splitlines()) < 30
    service.put_test("010", ratios={name: 10.0**-n for n, name in enumerate(MISREAD)})
    prior = {"probability": 1e-06, "basis": "two\nlines\u2028 and a 'quote' "}
    service.put_policy("null", prior=prior, tests={"010": {"if_absent": "null"}})
    service.put_policy("1e3", costs={"on": {"yes": 1e15, "no": 0}, "off": {"yes": 0, "no": 2.5}})

    text = deciban("config")
    assert service.get("/v1/policies/learned")["joint"]["layers"] and len(text.splitlines()) < 200
    assert "Nothing to publish" in deciban("apply", file(text))
    with Server(tmp_path / "empty", workers=1) as empty:
        deciban("apply", file(text), DECIBAN_URL=empty.url)
        assert deciban("config", "--json", DECIBAN_URL=empty.url) == deciban("config", "--json")
        odd = [{"010": name} for name in MISREAD]
        cases = [findings(history, n) for n in range(50)]
        for policy, asked in ("learned", cases), ("null", odd), ("1e3", odd):
            assert answers(empty, policy, asked) == answers(service, policy, asked)

    assert "Nothing to publish" in deciban("apply", file(json.dumps(deciban("config", "--json"))))
    count = service.get("/v1/policies/learned")["tests"]["t0"]["counts"]["positive"]["yes"]
    edited = text.replace(f"{{'yes': {count},", "{'yes': 7777,", 1)
    assert re.search(r"\+ +t0: .*7777", deciban("apply", file(edited), "--dry-run"))


def test_a_change_is_published_with_its_reason_rolled_back_and_retired(deciban, service, file):
    deciban("apply", file(LATE.format(name="claims", ratio=9, threshold=0.4)))
    old = answers(service, "claims", hit := [{"claims-late": "hit"}])
    deciban("apply", file(LATE.format(name="claims", ratio=2, threshold=0.6)), "--reason", "Audit")
    assert service.get("/v1/tests/claims-late")["reason"] == "Audit"

    shown = deciban("rollback", "claims", "--to", 1, "--dry-run")
    assert "claims-late: was version 1, now version 2" in shown
    assert re.search(r"\+ +- \{action: check, probability: 0.4\}", shown)
    assert "as version 3" in deciban("rollback", "claims", "--to", 1, "--reason", "Too lax")
    assert answers(service, "claims", hit) == old
    assert "Nothing to publish" in deciban("rollback", "claims", "--to", 1)
    assert deciban("rollback", "claims", "--to", 1, "--current-tests", "--json")["version"] == 4
    assert "versions 1 to 4" in deciban("rollback", "claims", "--to", 9, status=1)

    retiring = file("retire:\n  policies: [claims]\n  tests: [claims-late]\n")
    shown = deciban("apply", retiring)
    assert "policy claims (retire)" in shown and "Retired 2 versions" in shown
    assert "Nothing to publish" in deciban("apply", retiring)
    assert "as version 5" in deciban("rollback", "claims", "--to", 1)
    assert answers(service, "claims", hit) == old


def test_with_approval_required_every_command_needs_a_second_person(file, tmp_path):
    with Server(tmp_path / "strict", workers=1, DECIBAN_REQUIRE_APPROVAL="true") as server:
        keys = {name: server.with_role("admin", name).key for name in ("ann", "bob")}

        def run(person, *arguments, status=0):
            env = {"DECIBAN_URL": server.url, "DECIBAN_API_KEY": keys[person]}
            done = CliRunner(env=env, catch_exceptions=False).invoke(main, [*map(str, arguments)])
            assert done.exit_code == status, done.output
            return done.output

        def needs_bob(*command):
            assert "requires approval" in run("ann", *command, status=1)
            id_ = run("ann", *command, "--propose", "--reason", "Audit").split()[-1]
            assert re.search(rf"{id_} +pay +ready +ann", run("bob", "proposals"))
            shown = run("bob", "proposals", id_)
            assert "other than 'ann'" in run("ann", "activate", id_, status=1)
            assert "Activated as version" in run("bob", "activate", id_)
            return shown

        needs_bob("apply", file(LATE.format(name="pay", ratio=9, threshold=0.4)))
        old = answers(server, "pay", hit := [{"pay-late": "hit"}])
        server.report(policy="pay", findings=hit[0])
        laxer = file(LATE.format(name="pay", ratio=2, threshold=0.6))
        assert "--reason" in run("ann", "apply", laxer, "--propose", status=2)
        shown = needs_bob("apply", laxer)
        assert "Not clearly different from what is in force. 1 decision would change." in shown
        assert "policy pay (version 1 -> 2)" in shown and "Backtest of 'pay': 1 case" in shown
        assert "Roll back to version 1: Audit" in needs_bob("rollback", "pay", "--to", 1)
        assert answers(server, "pay", hit) == old
        assert "requires approval" in run("ann", "demo", status=1)
        id_ = learn(server.with_key(keys["ann"]), "new", simulate(90))
        command = "learn", "--policy", "new", "--proposal", id_, "--activate"
        assert "requires approval" in run("ann", *command, status=1)


def test_two_policies_learn_their_own_bins_from_columns_of_one_name(deciban, service, tmp_path):
    random = np.random.default_rng(0)
    for policy, usual in ("young", 25), ("old", 60):
        bad = random.random(90) < 0.4
        rows = (f"c{n},{int(b)},{random.normal(usual - 6 * b, 2):.1f}" for n, b in enumerate(bad))
        (tmp_path / "t.csv").write_text("\n".join(["case,outcome,years", *rows]))
        deciban("learn", tmp_path / "t.csv", "--policy", policy, "--activate")
    for policy, usual in ("young", 25), ("old", 60):
        low, high = answers(service, policy, [{"years": usual - 8}, {"years": usual + 2}])
        assert low["probability"] > 0.7 > 0.3 > high["probability"]
    service.get("/v1/tests/years", status=404)


def test_the_client_proposes_rolls_back_and_retires(service):
    with Client(service.url, service.key) as client:
        client.put_policy("mine", POLICY)
        id_ = client.propose({"policies": {"mine": POLICY | {"default_action": "hold"}}}, "r")["id"]
        assert next(client.proposals())["id"] == client.proposal(id_)["id"] == id_
        assert client.activate(id_)["policy_version"] == 2
        (first,) = client.evaluate_batch("mine", [{}], policy_version=1)
        assert first["decision"]["action"] == "allow"
        with pytest.raises(Problem, match="since you read"):
            client.rollback("mine", 1, base=1)
        assert client.rollback("mine", 1, reason="undo")["version"] == 3
        client.put_test("copy", client.test("velocity", "mine"))
        client.retire_test("copy")
        client.retire_policy("mine", "done")
        left = client.configuration()
        assert "mine" not in left["policies"] and "copy" not in left["tests"]
