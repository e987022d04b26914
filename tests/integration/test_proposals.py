from dataclasses import replace
from math import prod

import numpy as np
import pytest

from deciban.workers import proposals as worker
from tests.support.api import flags
from tests.support.learning import activate, as_table, declare, on_sqlite, propose, simulate, store

FEW = simulate(90, shared=0.25)
"""Too few for networks, so it fits at once."""
ALL_FIRE = dict.fromkeys(["t0", "t1", "t2"], "positive")


def counts_of(proposal, test):
    return proposal["drafts"]["policy"]["tests"][test]["counts"]


def test_a_table_founds_a_policy_but_only_once_activated(api):
    proposal = propose(api, "new", table=as_table(FEW))
    assert proposal["status"] == "ready"
    assert api.items("/v1/tests") == api.items("/v1/policies") == []
    assert activate(api, proposal)["policy_version"] == 1
    assert activate(api, proposal, status=200)["status"] == "activated"

    policy, test = api.get("/v1/policies/new"), api.get("/v1/tests/t0", policy="new")
    assert policy["prior"]["probability"] == pytest.approx(FEW.totals[0] / 90)
    assert [t["action"] for t in policy["thresholds"]] == ["review", "block"]
    assert any("'block' at 90%" in note for note in proposal["report"]["notes"])
    assert test["counts"]["positive"]["no"] == FEW.counts[0][0, 1]
    reported = proposal["report"]["tests"][0]["results"]["positive"]
    assert reported["interval"] == pytest.approx(test["results"]["positive"]["interval"])
    assert api.sql("SELECT request FROM proposals") == [(None,)]


@on_sqlite
def test_a_learned_policy_keeps_the_rules_of_weighing_and_replays_offline(api):
    api.put_test("extra")
    proposal = propose(api, table=as_table(simulate(200, shared=0.25)))
    assert proposal["drafts"]["policy"]["joint"]["layers"]
    activate(api, proposal)
    first, second, third = (reply := api.report(findings=ALL_FIRE))["reports"]
    case, prior = reply["case"], proposal["report"]["prior"]["probability"]
    assert first["applied_ratio"] == pytest.approx(first["likelihood_ratio"])
    assert third["applied_ratio"] < third["likelihood_ratio"]
    assert flags(second) == ["learned"]
    odds = prior / (1 - prior) * prod(report["applied_ratio"] for report in reply["reports"])
    assert case["probability"] == pytest.approx(odds / (1 + odds))
    assert case["range"][0] < case["probability"] < case["range"][1]

    assert api.report(test="t1")["case"]["probability"] == case["probability"]
    backwards = api.report("c2", findings=dict(reversed(ALL_FIRE.items())))["case"]
    assert backwards["probability"] == case["probability"]
    assert api.report(test="extra")["reports"][0]["applied_ratio"] == pytest.approx(18)
    api.verify()


def test_stored_outcomes_update_a_policy_and_keep_its_other_settings(api):
    declare(api, FEW, prior=0.01, on_conflict="hold")
    api.put_test("t0", repeat_overlap=0.5)
    store(api, FEW)
    proposal = propose(api)
    held_out = proposal["report"]["held_out"]
    assert held_out["proposed"]["log_loss"] < held_out["current"]["log_loss"]
    assert {row["share"] for row in proposal["labelling"]["actions"]} == {1}
    assert activate(api, proposal)["policy_version"] == 2
    assert api.get("/v1/policies/fraud")["on_conflict"] == "hold"
    assert api.get("/v1/tests/t0", policy="fraud")["repeat_overlap"] == 0.5
    assert api.case("c0")["policy_version"] == 1


def test_only_what_stood_before_the_outcome_is_learned_from(api):
    declare(api, FEW)
    store(api, FEW)
    api.put_test("chargeback")
    api.put_test("brief", expires_after=60)
    before = propose(api)
    for case in range(10):
        api.report(f"c{case}", findings={"chargeback": ("positive", "negative")[case % 2]})
        api.report(f"c{case}", findings={"t0": "positive"}, origin="again")
    assert propose(api)["drafts"] == before["drafts"]

    for case, result in ("yes", "positive"), ("no", "negative"):
        api.report(case, test="brief", result=result, observed_at=api.time())
        api.retract(case, api.report(case, test="t0")["reports"][0]["id"])
        api.wait(120)
        api.post(f"/v1/cases/{case}/outcome", {"hypothesis": case})
    after = propose(api)
    assert counts_of(after, "brief")["positive"] == {"yes": 1, "no": 0}
    assert counts_of(after, "t0") == counts_of(before, "t0")


@on_sqlite
def test_silence_counts_as_the_result_that_the_policy_assumes(api):
    declare(api, FEW, tests={"t0": {"if_absent": "negative"}})
    codes = FEW.codes.copy()
    codes[codes[:, 0] == 1, 0] = -1
    store(api, replace(FEW, codes=codes))
    assert counts_of(propose(api), "t0")["negative"]["no"] == FEW.counts[0][1, 1]


@on_sqlite
def test_outcomes_of_allowed_cases_alone_are_refused(api):
    declare(api, FEW)
    store(api, FEW, labelled=lambda case: case["decision"]["action"] != "block")
    proposal = propose(api)
    assert (proposal["status"], proposal["drafts"]) == ("refused", None)
    assert "lopsided" in proposal["reason"] and "'block'" in proposal["reason"]
    assert {row["action"]: row["share"] for row in proposal["labelling"]["actions"]}["block"] == 0
    assert "lopsided" in activate(api, proposal, status=409)["detail"]


@on_sqlite
def test_a_table_whose_blank_outcomes_follow_a_finding_is_refused(api):
    blanked = replace(FEW, outcomes=np.where(FEW.codes[:, 0] == 0, -1, FEW.outcomes))
    assert "'t0' is 'positive'" in propose(api, table=as_table(blanked))["reason"]
    at_random = replace(FEW, outcomes=np.where(np.arange(90) % 3, FEW.outcomes, -1))
    assert propose(api, table=as_table(at_random))["report"]["cases"] == 60


@on_sqlite
def test_with_no_outcomes_it_says_that_there_is_too_little_data(ready):
    assert "Too little data" in propose(ready)["reason"]
    ready.post("/v1/policies/other/proposals", {}, status=404)


@on_sqlite
def test_a_stated_prior_replaces_the_tables_share(api):
    activate(api, propose(api, table=as_table(FEW), prior=0.002))
    assert api.post("/v1/evaluate", {"policy": "fraud"})["probability"] == pytest.approx(0.002)


@on_sqlite
def test_outcomes_that_the_policy_does_not_know_are_refused(ready):
    proposal = propose(ready, table=as_table(replace(FEW, hypotheses=["spam", "ham"])))
    assert "'spam', 'ham'" in proposal["reason"]


@on_sqlite
def test_a_test_that_some_outcome_never_met_is_still_learned(api):
    outcomes = np.where(np.arange(90) < 5, 2, FEW.outcomes)
    codes = FEW.codes.copy()
    codes[:5, 0] = -1
    history = replace(FEW, hypotheses=["crack", "good", "stain"], codes=codes, outcomes=outcomes)
    activate(api, propose(api, table=as_table(history)))
    reply = api.post("/v1/evaluate", {"policy": "fraud", "findings": {"t0": "positive"}})
    assert reply["probabilities"]["stain"] == pytest.approx(5 / 90, abs=0.01)


def test_learning_one_policy_never_changes_the_tests_of_another(api):
    declare(api, FEW, tests={"t3": {}})
    before = api.get("/v1/configuration")
    activate(api, propose(api, "other", table=as_table(FEW)))
    activate(
        api, propose(api, "third", table=as_table(replace(FEW, results=[("hot", "cold")] * 4)))
    )
    after = api.get("/v1/configuration")
    assert after["tests"] == before["tests"]
    assert after["policies"]["fraud"] == before["policies"]["fraud"]
    assert api.report(test="t0")["reports"][0]["applied_ratio"] == pytest.approx(18)
    assert api.report("c2", policy="third", test="t0", result="hot")["reports"][0]["own_test"]


@on_sqlite
def test_a_result_that_no_case_had_keeps_its_weight(api):
    declare(api, FEW)
    api.put_test("t0", ratios={"positive": 18, "negative": 0.1, "stolen": 500})
    activate(api, propose(api, table=as_table(FEW)))
    assert api.report(test="t0", result="stolen")["reports"][0]["applied_ratio"] == pytest.approx(
        500
    )


def test_activating_never_overwrites_a_later_edit(api):
    declare(api, FEW)
    proposal = propose(api, table=as_table(FEW))
    api.put_policy(default_action="hold")
    assert "has changed" in activate(api, proposal, status=409)["detail"]
    assert api.get("/v1/policies/fraud")["default_action"] == "hold"


@on_sqlite
def test_activating_a_superseded_proposal_again_is_refused(api):
    first = propose(api, table=as_table(FEW))
    activate(api, first)
    activate(api, propose(api, table=as_table(FEW), prior=0.002))
    assert "roll the policy back" in activate(api, first, status=409)["detail"]


def test_proposals_are_listed_newest_first_and_can_be_deleted(ready):
    path = "/v1/policies/fraud/proposals"
    ids = [ready.post(path, {})["id"] for _ in range(3)]
    ready.delete(f"{path}/{ids[1]}", status=204)
    ready.get(f"{path}/{ids[1]}", status=404)
    assert [one["id"] for one in ready.items(path, limit=1)] == [ids[2], ids[0]]
    ready.post(f"{path}/{ids[0]}/activation", status=409)
    ready.with_role("reviewer").post(path, {}, status=403)


def test_a_fit_whose_worker_vanished_is_taken_up_again_and_given_up_in_the_end(ready):
    path = f"/v1/policies/fraud/proposals/{ready.post('/v1/policies/fraud/proposals', {})['id']}"
    lease_ends = ready.service.now() + worker.LEASE * 1_000_000
    ready.sql(f"UPDATE proposals SET status = 'running', attempts = 3, due_at = {lease_ends}")
    assert not worker.fit_next(ready.service)
    ready.wait(worker.LEASE + 1)
    assert worker.fit_next(ready.service)
    assert ready.get(path)["status"] == "failed"


@pytest.mark.parametrize("rows", ["0 1", "0 2" + " 0" * 88, "0,1", "", "0 -2"])
@on_sqlite
def test_a_malformed_table_is_refused_at_once(api, rows):
    table = as_table(FEW)
    table["tests"]["t1"]["rows"] = rows
    problem = api.post("/v1/policies/new/proposals", {"table": table}, status=422)
    assert problem["errors"][0]["pointer"] == "/table/tests/t1/rows"


def with_outcomes(*names, **request):
    """The first case alone gets any third name."""
    outcomes = FEW.outcomes.copy()
    outcomes[0] = len(names) - 1
    return {"table": as_table(replace(FEW, hypotheses=names, outcomes=outcomes)), **request}


@on_sqlite
def test_nothing_is_blocked_and_no_prior_is_placed_by_a_guess_at_what_is_meant(api):
    unnamed = propose(api, "a", **with_outcomes("legit", "fraud"))["drafts"]["policy"]
    assert {(t["action"], t["hypothesis"]) for t in unnamed["thresholds"]} == {
        ("legit", "legit"),
        ("fraud", "fraud"),
    }
    request = with_outcomes("legit", "fraud", prior=0.01)
    assert "--hypothesis" in propose(api, "a", **request)["reason"]
    assert "no outcome 'scam'" in propose(api, "a", **request, hypothesis="scam")["reason"]
    named = propose(api, "a", **request, hypothesis="Fraud")
    policy = named["drafts"]["policy"]
    assert (policy["hypotheses"][0], policy["prior"]["probability"]) == ("fraud", 0.01)
    assert policy["thresholds"][-1]["action"] == "block"
    activate(api, named)
    assert "already of 'fraud'" in propose(api, "a", **request, hypothesis="legit")["reason"]


@on_sqlite
@pytest.mark.parametrize(
    "names", [("yes", "no", "maybe"), ("1", "0", "23"), ("bad", "good", "godo"), ("bad", "NA")]
)
def test_a_stray_outcome_does_not_become_a_hypothesis(api, names):
    assert f"--blank '{names[-1]}'" in propose(api, "new", **with_outcomes(*names))["reason"]


@on_sqlite
def test_a_new_prior_leaves_the_default_action_of_costs_as_it_was(api):
    costs = {"ship": {"bad": 100, "good": 0}, "scrap": {"bad": 0, "good": 40}}
    api.put_policy(hypotheses=["bad", "good"], costs=costs, on_conflict="hold")
    activate(api, propose(api, **with_outcomes("bad", "good", prior=0.8)))
    assert api.get("/v1/policies/fraud")["default_action"] == "ship"
