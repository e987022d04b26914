"""The pages in a real browser, against a real server."""

import pytest

from tests.conftest import require
from tests.support import browser as browsers
from tests.support.api import POLICY
from tests.support.pages import case_page
from tests.support.server import Server, eventually


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    require(browsers.programs(), "Chromium and its driver")
    with Server(tmp_path_factory.mktemp("browser") / "data") as server:
        server.put_test()
        server.put_test("device")
        server.put_policy()
        yield server


@pytest.fixture(scope="module")
def browser(site):
    with browsers.chromium(site.url) as running:
        yield running


def test_a_reviewer_finds_a_case_sees_its_duplicate_retracts_and_decides(site, browser):
    case = "café 12/b"
    site.report("another")
    site.report(case, id="alert")
    site.report(case, id="resent")
    site.report(case, id="mistake", test="device", source="sdk")
    browser.log_in(site.with_role("reviewer").key)
    browser.type("id_prefix", "café")
    browser.press("Search")
    assert len(browser.all(".queue tbody tr")) == 1
    browser.press(case)
    assert (browser.text("#probability"), browser.text("#advice")) == ("76.6%", "block")
    assert "duplicate 1 copy" in browser.text(".copies") and "resent" in browser.text(".copies")
    bar, ghost = (browser.one(f".waterfall rect.{kind}").rect for kind in ("up", "ghost"))
    assert bar["width"] > 50 and ghost["width"] == pytest.approx(bar["width"], abs=3)

    browser.press("Retract", within=".reports tbody:nth-of-type(2)")
    browser.type("reason", "Another order's device")
    browser.press("Retract")
    assert (browser.text("#probability"), browser.text("#advice")) == ("15.4%", "review")

    browser.choose("action", "allow")
    browser.press("Record decision")
    assert "Give a reason" in browser.text("#decide")
    browser.type("reason", "The cardholder confirmed it")
    browser.press("Record decision")
    assert "against the advice to review" in browser.text("#decided")
    browser.choose("hypothesis", "no")
    browser.press("Record outcome")
    stored = site.case(case)
    assert (stored["decided"]["action"], stored["decided"]["actor"]) == ("allow", "reviewer")
    assert stored["outcome"] == "no"

    browser.press("As it stood", within=".timeline tbody tr:nth-child(4)")
    assert browser.text("#probability") == "76.6%"
    assert [line for line in browser.complaints() if "422" not in line] == []


def test_an_auditor_is_offered_no_change_and_cannot_make_one(site, browser):
    site.report("audited", id="r1")
    browser.log_in(site.with_role("auditor").key, case_page("audited"))
    assert browser.text("#probability") == "15.4%"
    assert not browser.all("main form") and "Retract" not in browser.text()
    # The one form that an auditor has, sent where a reviewer's would go.
    for path in "decision", "outcome", "evidence/r1/retraction":
        browser.driver.execute_script(
            "document.querySelector('.who').action = arguments[0]", f"/ui/cases/audited/{path}"
        )
        browser.press("Log out")
        assert "may not change cases" in browser.text()
    assert site.case("audited")["seq"] == 2
    site.delete("/v1/keys/auditor")
    browser.open(case_page("audited"))
    assert browser.text("h1") == "Log in"


def test_an_admin_sees_drift_and_activates_a_proposal(site, browser):
    site.put_test("echo")
    site.put_policy("learned", prior={"probability": 0.5, "basis": "a guess"})
    cases = [
        (f"p{n}", n % 2, "positive" if n % 2 ^ (n % 5 == 0) else "negative") for n in range(300)
    ]
    evidence = [
        {"case": case, "policy": "learned", "findings": {"device": said, "echo": said}}
        for case, _, said in cases
    ]
    site.post("/v1/evidence/batch", {"items": evidence})
    outcomes = [{"case": case, "hypothesis": ("no", "yes")[true]} for case, true, _ in cases]
    site.post("/v1/outcomes/batch", {"items": outcomes})
    browser.log_in(site.key, "/ui/health/learned")
    assert "off" in browser.text("#reliability table") and "drifting" in browser.text("#drift")
    assert "device and echo" in browser.text("#pairs")
    browser.press("Learn a proposal")
    assert "being fitted" in browser.text()
    # Nothing here reloads the page, so the verdict appears only if it refreshes by itself.
    eventually(lambda: browser.all("#verdict"), 90)
    assert browser.text("#verdict h2") == "Better than what is in force"
    browser.press("Activate")
    assert "version 2 of learned" in browser.text("[role=status]")
    assert site.get("/v1/policies/learned")["version"] == 2


def test_no_page_is_wider_than_a_phone_even_with_long_names(site, browser):
    long = "w" * 120
    echoes = [{"origins": [long, f"{long}2"], "reason": long}]
    site.put_test(long, ratios={long: 30}, echoes=echoes, origins={long: {"ratios": {long: 9}}})
    site.put_policy(long, thresholds=[{"action": long, "probability": 0.1}])
    for _ in range(2):
        site.report(long, policy=long, test=long, result=long, source=long)
    site.put(f"/v1/suspensions/{long}", {"origin": long, "test": long, "reason": long})
    own = {long: {"ratios": {long: 2}, "provenance": {"reference": long}}}
    draft = {"policies": {long: POLICY | {"tests": own}}, "reason": long}
    proposal = site.post("/v1/proposals", draft)["id"]
    browser.log_in(site.with_role("reviewer", long).key)
    browser.complaints()
    pages = "", "tests", "policies", "health", "audit", f"cases/{long}/evidence"
    proposals = "proposals", f"proposals/{proposal}"
    named = (f"{kind}/{long}" for kind in ("cases", "tests", "policies", "health"))
    sources = f"health/{long}/sources", f"health/{long}/sources/suspension"
    for path in *pages, *proposals, *named, *sources:
        browser.open(f"/ui/{path}")
        for width in 360, 910:
            browser.resize(width)
            assert browser.overflow() <= 0, (path, width)
    assert browser.complaints() == []


def test_on_paper_a_case_has_its_evidence_and_no_controls(site, browser):
    for number in range(6):
        site.report("printed", id=f"copy-{number}")
    browser.log_in(site.key, case_page("printed"))
    shown = "return document.querySelector(arguments[0]).checkVisibility()"
    assert not browser.driver.execute_script(shown, ".copies li")
    browser.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    try:
        assert browser.driver.execute_script(shown, ".copies li")
        assert not any(one.is_displayed() for one in browser.all("form, nav, .button"))
    finally:
        browser.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": ""})
