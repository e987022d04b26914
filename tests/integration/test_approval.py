"""Proposals written by hand, and a second person's approval."""

from dataclasses import replace

import numpy as np
import pytest

from deciban.api.resources import all_routes
from deciban.settings import Settings, SetupError
from tests.support.api import POLICY, PROVENANCE, RATES
from tests.support.learning import activate, as_table, declare, on_sqlite, propose, simulate, store

TEST = RATES | {"provenance": PROVENANCE}
HOLD = {"policies": {"fraud": POLICY | {"default_action": "hold"}}}


def write(api, configuration=HOLD, status=201):
    return api.post("/v1/proposals", {**configuration, "reason": "Q4 audit"}, status=status)


def approve(api, proposal, status=201):
    return api.post(f"/v1/proposals/{proposal['id']}/activation", status=status)


@pytest.fixture
def strict(ready):
    """Approval is required from version 2 of `fraud` on."""
    ready.put_policy(on_conflict="hold")
    ready.service.settings = replace(ready.service.settings, require_approval=True)
    return ready


def test_the_trail_names_who_proposed_who_approved_and_why(strict):
    ann, bob = strict.with_role("admin", "ann"), strict.with_role("admin", "bob")
    proposal = write(ann, HOLD | {"tests": {"velocity": TEST, "geo": TEST}})
    assert [change["name"] for change in proposal["changes"]] == ["geo", "fraud"]
    assert strict.get("/v1/policies/fraud")["version"] == 2
    done = approve(bob, proposal)
    assert (done["policy_version"], done["activated_by"]) == (3, "bob")
    assert approve(bob, proposal, status=200) == done == strict.items("/v1/proposals")[0]
    for path in "/v1/policies/fraud", "/v1/tests/geo":
        shown = strict.get(path)
        named = shown["proposed_by"], shown["published_by"], shown["reason"]
        assert named == ("ann", "bob", "Q4 audit")
    strict.seal()
    entries = [one["entry"] for one in strict.items("/v1/audit/search", actor="bob")]
    assert [(e["proposal"], e["proposed_by"]) for e in entries] == [(proposal["id"], "ann")] * 2
    strict.verify()


@on_sqlite
def test_no_route_lets_one_person_publish_alone(strict):
    strict.put_test("velocity", status=200)  # which changes nothing
    before = strict.get("/v1/configuration")
    learned = propose(strict, table=as_table(simulate(90)))["id"]
    written = write(strict, {"retire": {"policies": ["fraud"]}})["id"]
    attempts = {
        "publish_test": ("/v1/tests/geo", TEST),
        "publish_policy": ("/v1/policies/fraud", POLICY),
        "apply_configuration": ("/v1/configuration", HOLD),
        "roll_back_policy": ("/v1/policies/fraud/rollback", {"to": 1}),
        "retire_test": ("/v1/tests/velocity", None),
        "retire_policy": ("/v1/policies/fraud", None),
        "activate_proposal": (f"/v1/policies/fraud/proposals/{learned}/activation", None),
        "activate_any_proposal": (f"/v1/proposals/{written}/activation", None),
    }
    harmless = {
        "propose",
        "write_proposal",
        "delete_proposal",
        "delete_any_proposal",
        "run_backtest",
    }
    for route in all_routes():
        section, name = route.path.split("/")[2:3], route.view.__name__
        about_versions = set(section) & {"tests", "policies", "configuration", "proposals"}
        if about_versions and route.method != "GET" and name not in harmless:
            refusal = strict.call(route.method, *attempts.pop(name), status=403)
            assert "requires approval" in refusal["detail"]
    assert not attempts and strict.get("/v1/configuration") == before
    assert strict.post("/v1/configuration", HOLD, dry_run="true")["items"][0]["changed"]


def test_a_key_and_those_that_it_made_are_one_person(strict):
    ann, bob = strict.with_role("admin", "ann"), strict.with_role("admin", "bob")
    child, sibling = ann.with_role("admin", "child"), ann.with_role("admin", "sibling")
    grandchild = child.with_role("admin", "grandchild")
    proposal = write(child)
    for same in child, ann, grandchild, sibling, strict:
        approve(same, proposal, status=403)
    approve(bob.with_role("reviewer"), proposal, status=403)
    approve(bob, proposal)


@on_sqlite
@pytest.mark.parametrize("name", ["bob", "admin"])
def test_taking_over_the_name_of_a_revoked_key_makes_no_second_person(strict, name):
    ann = strict.with_role("admin", "ann")
    strict.with_role("admin", "bob")
    proposal = write(ann)
    ann.delete(f"/v1/keys/{name}")
    namesake = ann.with_role("admin", name)
    for same in namesake, namesake.with_role("admin", "other"):
        approve(same, proposal, status=403)


def test_the_setting_is_true_or_false(monkeypatch):
    monkeypatch.setenv("DECIBAN_REQUIRE_APPROVAL", "True")
    assert Settings.from_environment().require_approval
    monkeypatch.setenv("DECIBAN_REQUIRE_APPROVAL", "yes please")
    with pytest.raises(SetupError):
        Settings.from_environment()


@on_sqlite
def test_a_proposal_is_checked_when_it_is_written_and_again_when_it_is_activated(ready):
    ready.post("/v1/proposals", HOLD, status=422)
    assert "nothing to propose" in write(ready, {"policies": {"fraud": POLICY}}, 422)["detail"]
    needs_geo = {"policies": {"new": POLICY | {"tests": {"geo": {}}}}}
    assert write(ready, needs_geo, 422)["errors"][0]["pointer"] == "/policies/new/tests/geo"
    ready.put_test("geo")
    founding, holding = write(ready, needs_geo), write(ready)
    assert (founding["verdict"], founding["comparisons"], holding["stale"]) == (None, [], False)
    ready.delete("/v1/tests/geo")
    assert "'geo'" in approve(ready, founding, status=422)["detail"]
    ready.put_policy(on_conflict="hold")
    assert ready.get(f"/v1/proposals/{holding['id']}")["stale"]
    approve(ready, holding, status=409)
    ready.delete(f"/v1/proposals/{holding['id']}")
    assert [one["id"] for one in ready.items("/v1/proposals")] == [founding["id"]]


def test_a_proposal_has_a_verdict_and_is_watched_on_the_cases_that_follow(api):
    history = simulate(150)
    declare(api, history)
    store(api, history)
    backwards = {"tests": {"t0": TEST | {"sensitivity": 0.05, "specificity": 0.1}}}
    proposal = write(api, backwards)
    (comparison,) = proposal["comparisons"]
    assert (proposal["verdict"], comparison["since_proposed"]["cases"]) == ("worse", 0)
    assert proposal["decisions_changed"] == comparison["backtest"]["changed"] > 0
    store(api, simulate(20, seed=2), prefix="later")
    (comparison,) = api.get(f"/v1/proposals/{proposal['id']}")["comparisons"]
    assert (comparison["backtest"]["cases"], comparison["since_proposed"]["cases"]) == (170, 20)

    approve(api, proposal)
    # The cases stay on the good numbers, but the comparison is with those in force.
    assert write(api, {"tests": {"t0": TEST}})["verdict"] == "better"
    reworded = api.get("/v1/tests/t1") | {"provenance": {"reference": "the same study"}}
    same = write(api, {"tests": {"t1": reworded}})
    assert (same["verdict"], same["decisions_changed"]) == ("unclear", 0)


@on_sqlite
def test_learning_the_same_cases_again_is_not_taken_for_worse(api):
    random = np.random.default_rng(0)
    codes = random.integers(0, 12, (90, 1)).astype(np.int16)
    noise = replace(simulate(90, tests=1), results=[list("abcdefghijkl")], codes=codes)
    activate(api, propose(api, table=as_table(noise)))
    store(api, noise)
    again = propose(api)
    assert again["report"]["held_out"]["verdict"] == "worse"
    assert api.get(f"/v1/proposals/{again['id']}")["verdict"] == "unclear"
