"""A proposal's page: its verdict, its difference, and who may activate it."""

from dataclasses import replace

import pytest

from deciban.workers.proposals import fit
from tests.support import learning
from tests.support.api import ADMIN_KEY, POLICY, PROVENANCE, RATES
from tests.support.pages import Visitor

pytestmark = learning.on_sqlite

SOUND = POLICY | {"prior": {"probability": 0.3, "basis": "simulated"}}
SLEEPY = POLICY | {"prior": {"probability": 0.0001, "basis": "a hunch"}}


@pytest.fixture
def visitor(api):
    return Visitor(api.app, ADMIN_KEY)


@pytest.fixture
def require_approval():
    return False


@pytest.fixture
def settings(settings, require_approval):
    return replace(settings, require_approval=require_approval)


def write(api, reason="A new study", **configuration):
    return "/ui/proposals/" + api.post("/v1/proposals", {"reason": reason, **configuration})["id"]


def with_cases(api, policy=SOUND, **simulation):
    history = learning.simulate(200, **{"tests": 2, **simulation})
    learning.declare(api, history)
    api.put_policy(**policy)
    learning.store(api, history)


def offers_activation(page):
    return "Activate</button>" in page.html or "Activate anyway" in page.html


@pytest.mark.parametrize(
    ("in_force", "proposed", "words"),
    [
        (SLEEPY, SOUND, "Better than what is in force"),
        (SOUND, SLEEPY, "Worse than what is in force"),
        (SOUND, SOUND | {"on_conflict": "hold"}, "Not clearly different"),
    ],
)
def test_it_opens_with_a_verdict_and_the_decisions_changed(api, visitor, in_force, proposed, words):
    with_cases(api, in_force)
    path = write(api, policies={"fraud": proposed})
    page, changed = visitor.get(path), api.get(path.replace("ui", "v1", 1))["decisions_changed"]
    assert page.text("verdict").startswith(words)
    assert f"{changed} of 200 decisions would change" in page.text("verdict")
    assert ('class="primary"' in page.html) == (proposed is not SLEEPY)


def test_the_comparison_since_it_was_proposed_keeps_up(ready, visitor):
    ready.report("earlier")
    path = write(ready, policies={"fraud": SOUND})
    assert "no later case" in visitor.get(path).text()
    ready.report("later")
    whole, since = visitor.get(path).text().split("Since it was proposed")
    assert "2 of 2 decisions" in whole and "None of these cases has an outcome" in whole
    assert "1 of 1 decision" in since and "later review 15.4% block 88.5%" in since


def test_a_new_policy_is_listed_and_its_history_names_reason_and_people(ready, visitor):
    reason = "<b>New</b> `market`"
    path = write(ready.with_role("admin", "ann"), reason, policies={"refunds": POLICY})
    assert path in visitor.get(visitor.get("/ui/").links("proposals")[0]).links()
    page = visitor.get(path)
    assert page.text("verdict").startswith("Nothing to compare") and "<b>New" not in page.html
    assert reason in page.text("difference") and "A new policy refunds" in page.text()
    visitor.post(f"{path}/activation")
    done = visitor.get(path)
    assert "version 1 of refunds" in done.text() and "Approved by admin" in done.text()
    assert "review / probability not set 10%" in done.text() and not offers_activation(done)
    ready.seal()
    for shown in "/ui/policies/refunds", "/ui/audit":
        text = visitor.get(shown).text()
        assert reason in text and "roposed by ann and approved by admin" in text


def test_a_stale_proposal_says_why_and_offers_no_activation(ready, visitor):
    path = write(ready, policies={"fraud": SOUND})
    ready.put_policy(**SLEEPY)
    page = visitor.get(path)
    assert "version 1 when it was drawn up, and is now at version 2" in page.text("stale")
    assert not offers_activation(page)
    assert "has changed since" in visitor.post(f"{path}/activation", 409).text()


def test_retiring_and_a_backtest_that_cannot_run_are_told_as_such(ready, visitor):
    ready.report()
    assert "Retires the policy fraud" in (
        visitor.get(write(ready, retire={"policies": ["fraud"]})).text()
    )
    page = visitor.get(write(ready, policies={"fraud": POLICY | {"hypotheses": ["bad", "good"]}}))
    assert page.text("verdict").startswith("Nothing to compare")
    assert "must keep the policy's hypotheses" in page.text()


@pytest.mark.parametrize("require_approval", [True])
def test_with_approval_required_no_form_lets_one_person_publish(api):
    ann, bob = (api.with_role("admin", name) for name in ("ann", "bob"))
    tests = {"velocity": {**RATES, "provenance": PROVENANCE}}
    path = write(ann, tests=tests, policies={"fraud": POLICY})
    for key in ann.key, ann.with_role("admin", "ann-again").key:
        alone = Visitor(api.app, key)
        page = alone.get(path)
        assert "someone other than 'ann'" in page.text("activation") and not offers_activation(page)
        alone.post(f"{path}/activation", 403)
    assert api.items("/v1/policies") == []
    second = Visitor(api.app, bob.key)
    assert offers_activation(second.get(path))
    second.post(f"{path}/activation")

    history = learning.simulate(200, tests=1)
    learning.store(api, replace(history, tests=["velocity"]))
    learned = second.post("/ui/health/fraud/proposals").headers["Location"]
    fit(api.service, learned.rpartition("/")[2], 0)
    second.post(f"{learned}/activation", 403)
    assert api.get("/v1/policies/fraud")["version"] == 1


def test_a_learned_proposal_refreshes_until_fitted_and_claims_no_allowance(api, visitor):
    group = {"name": "feed", "tests": ["t0", "t1"], "overlap": 0.5, "reason": "one feed"}
    with_cases(api, SOUND | {"groups": [group]}, tests=3, shared=0.2)
    path = visitor.post("/ui/health/fraud/proposals", reason="Drift").headers["Location"]
    assert visitor.get(path).headers["Refresh"].endswith(f"url={path}")
    fit(api.service, path.rpartition("/")[2], 0)
    page = visitor.get(path)
    assert "Refresh" not in page.headers and "Drift" in page.text("difference")
    assert "t0 and t1" in page.text() and "Allowed for" not in page.html
    assert "Learned from 200 cases" in page.text("difference")
    assert "counts" not in page.text("difference")


def test_a_learned_proposal_that_is_worse_is_not_the_row_that_stands_out(api, visitor):
    with_cases(api)
    path = "/ui/proposals/" + learning.propose(api, prior=1e-6)["id"]
    learning.store(api, learning.simulate(200, tests=2, seed=2), prefix="later")
    page = visitor.get(path)
    assert page.text("verdict").startswith("Worse than what is in force")
    assert "This proposal" not in page.html.partition('class="chosen"')[2].partition("</tr>")[0]


def test_a_refused_fit_says_why(ready, visitor):
    page = visitor.get("/ui/proposals/" + learning.propose(ready)["id"])
    assert "nothing to activate" in page.text() and not offers_activation(page)
