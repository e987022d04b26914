"""The case page, and what a reviewer does on it."""

from html import unescape
from urllib.parse import parse_qs, urlsplit

import pytest

from deciban.storage.database import Unavailable
from tests.support.api import ADMIN_KEY
from tests.support.pages import Visitor, case_page

KINDS = ["crack", "stain", "good"]


@pytest.fixture
def visitor(ready):
    return Visitor(ready.app, ADMIN_KEY)


def test_a_copy_is_folded_under_its_original_and_drawn_as_a_ghost(ready, visitor):
    ready.report(id="first")
    ready.report(id="second", source="relay", origin="gateway")
    page = visitor.get(case_page())
    assert page.text("probability") == "15.4%" and page.text("advice") == "review"
    assert "1 copy not counted × 18 not × 324 15.4%" in page.text("waterfall")
    assert "review from 10% block from 70%" in page.text("waterfall")
    assert "about 585 would show this evidence, and 90 of those" in page.text("frequencies")
    reports = page.text("reports")
    assert reports.index("Report first") < reports.index("1 copy") < reports.index("From relay")


def test_the_timeline_says_what_is_sealed(ready, visitor):
    ready.report()
    assert visitor.get(case_page()).text("timeline").count("Not yet sealed") == 2
    ready.seal()
    assert visitor.get(case_page()).text("timeline").count("Sealed at") == 2


def test_a_step_is_shown_as_it_stood_and_cannot_be_changed(ready, visitor):
    ready.report(id="first")
    ready.retract("c1", "first")
    ready.report(id="later", result="negative")
    now, then = visitor.get(case_page()), visitor.get(case_page(), as_of=2)
    assert "velocity positive retracted" in now.text("reports")
    assert then.text("probability") == "15.4%" and "after entry 2 of 4" in then.text()
    assert "retracted" not in then.text("reports") and "later" not in then.text("reports")
    assert "Record decision" not in then.text() and not then.links("retraction")
    assert "has entries 1 to 4" in visitor.get(case_page(), 404, as_of=5).text()


def test_superseded_and_expired_reports_are_struck_out(ready, visitor):
    ready.put_test("door", latest_wins=True, expires_after=60)
    ready.report(test="door", id="old", observed_at=ready.time(-20))
    ready.report(test="door", id="new", observed_at=ready.time(-10), result="negative")
    assert "door positive superseded" in visitor.get(case_page()).text("reports")
    ready.wait(100)
    assert visitor.get(case_page()).text("reports").count("expired") == 2
    assert "expired" not in visitor.get(case_page(), as_of=3).text("reports")


def test_a_flood_of_copies_neither_lengthens_the_page_nor_hides_what_follows(ready, visitor):
    copy = {"policy": "fraud", "test": "velocity", "result": "positive", "source": "gateway"}
    for case, count in ("few", 30), ("many", 600):
        ready.post("/v1/evidence/batch", {"items": [{"case": case, **copy}] * count})
        ready.report(case, result="negative", id="dissent", source="lab")
    few, many = visitor.get(case_page("few")), visitor.get(case_page("many"))
    assert len(many.tags) <= len(few.tags) + 5
    assert "599 copies" in many.text("reports") and "Report dissent" in many.text("reports")
    assert "Entries 588 to 602 of 602" in many.text("timeline")
    assert "Opened" in visitor.get(many.links("upto")[-1]).text("timeline")


def test_many_findings_are_gathered_until_asked_for(ready, visitor):
    for number in range(21):
        ready.put_test(f"t{number}", ratios={"on": 1.1 + number / 100})
    ready.report(findings={f"t{number}": "on" for number in range(21)})
    short, whole = visitor.get(case_page()), visitor.get(case_page(), steps="all")
    assert "11 smaller findings" in short.text("waterfall")
    assert "11 more observations" in short.text("reports")
    assert "t0 on × 1.1" in whole.text("waterfall") and len(whole.links("retraction")) == 21


def test_with_many_hypotheses_the_whole_page_speaks_of_the_likeliest(ready, visitor):
    prior = {"probabilities": dict(zip(KINDS, [0.25, 0.25, 0.5], strict=True)), "basis": "yield"}
    ready.put_policy("plates", hypotheses=KINDS, prior=prior)
    dark = dict(zip(KINDS, [0.1, 0.9, 0.1], strict=True))
    ready.put_test("shade", hypotheses=KINDS, likelihoods={"dark": dark})
    ready.report(policy="plates", test="shade", result="dark")
    page = visitor.get(case_page())
    assert page.text("probability") == "75%" and "× 9" in page.text("reports")
    assert "75% allow from 25%, odds × 9" in page.text("timeline")
    assert visitor.get(case_page(), about="GOOD").text("probability") == "16.7%"
    visitor.get(case_page(), 422, about="dent")


@pytest.mark.parametrize("ratio", [1e-12, 1e12])
def test_overwhelming_evidence_is_drawn_without_claiming_certainty(ready, visitor, ratio):
    ready.put_test(ratios={"positive": ratio}, repeat_overlap=0)
    ready.put_policy(prior={"probability": 0.01, "low": 0.001, "basis": "a guess"})
    for origin in range(30):
        ready.report(origin=str(origin))
    for about, extreme in ("yes", ratio > 1), ("no", ratio < 1):
        page = visitor.get(case_page(), about=about)
        assert page.text("probability") == ("over 99.99%" if extreme else "under 0.0001%")


def test_a_refused_decision_keeps_what_was_typed(ready, visitor):
    ready.report()
    path, form = case_page("c1", "decision"), {"action": "allow", "seq": "2", "by": "night shift"}
    page = visitor.post(path, 422, **form)
    assert "Give a reason" in page.text("decide") and page.value("by") == "night shift"
    assert [a["value"] for _, a in page.tags if "checked" in a] == ["allow"]
    ready.report()
    page = visitor.post(path, 409, **form, reason="Known\r\ncustomer")
    assert "Known customer" in page.text("decide") and page.value("seq") == "3"
    assert ready.case()["decided"] is None
    visitor.post(path, **form | {"seq": "3"}, reason="Known\r\ncustomer")
    assert ready.case()["decided"]["reason"] == "Known\ncustomer"
    assert "against the advice to review" in visitor.get(case_page()).text()


def test_retracting_one_copy_says_that_the_finding_still_counts(ready, visitor):
    for report in "abc":
        ready.report(id=report)
    path = case_page("c1", "evidence", "a", "retraction")
    assert "2 other reports" in visitor.get(path).text()
    assert "Reason: This is needed." in visitor.post(path, 422, reason=" ").text()
    done = visitor.post(path, reason="Wrong order", with_copies="false")
    assert "still counts through its copies" in visitor.get(done.headers["Location"]).text()
    visitor.post(case_page("c1", "evidence", "b", "retraction"), reason="No", with_copies="true")
    assert visitor.get(case_page()).text("probability") == "1%"


def test_a_reporter_retracts_only_its_own_reports_and_is_led_nowhere_forbidden(ready):
    reporter = ready.with_role("reporter")
    ready.report(id="theirs")
    reporter.report(id="mine", source="lab")
    visitor = Visitor(ready.app, reporter.key)
    page = visitor.get(case_page())
    assert page.links("retraction") == ["/ui/cases/c1/evidence/mine/retraction"]
    for link in page.links("/ui/"):
        visitor.get(link)
    visitor.post(case_page("c1", "evidence", "theirs", "retraction"), 403, reason="Not mine")


@pytest.mark.parametrize("case", ["a/b c/é", "/lead//trail/", "50% ?x=1#y&z", "evidence", "a\\b"])
def test_any_id_works_in_links_forms_and_logins(ready, case):
    ready.report(case, id="r/1 é")
    visitor = Visitor(ready.app)
    asked = urlsplit(visitor.get(case_page(case), 303, as_of=2).headers["Location"])
    back = visitor.log_in(ADMIN_KEY, 303, next=parse_qs(asked.query)["next"][0])
    assert f"Case {case} open" in visitor.get(back.headers["Location"]).text()
    page = visitor.get(visitor.get("/ui/").links("/ui/cases/")[0])
    visitor.post(page.links("retraction")[0], reason="Sent in error")
    outcome = next(a["action"] for _, a in page.tags if a.get("id") == "resolve")
    visitor.post(outcome, hypothesis="no")
    assert [step["kind"] for step in ready.history(case)][2:] == ["retracted", "resolved"]


def test_users_text_stays_text_on_every_page(api):
    text = "'\"><marquee x=1>{{7*7}}"
    prior = {"probability": 0.01, "basis": text}
    provenance = {"reference": text, "url": "javascript:alert(1)"}
    api.put_test(text, ratios={text: 30}, provenance={"reference": "first"})
    api.put_test(text, ratios={text: 20}, provenance=provenance)
    thresholds = [{"action": "<marquee>", "probability": 0.1}]
    api.put_policy(hypotheses=[text, "no"], prior=prior, thresholds=thresholds)
    reviewer = api.with_role("reviewer", text)
    reviewer.post("/v1/cases", {"id": text, "policy": "fraud", "details": {text: [text]}})
    for report in text, "copy":
        reviewer.report(text, id=report, test=text, result=text, source=text, details={text: text})
    visitor = Visitor(api.app, reviewer.key)
    visitor.post(case_page(text, "decision"), action=text, seq="3", reason=text, by=text)
    visitor.post(case_page(text, "outcome"), hypothesis=text)
    api.seal()
    seen, waiting = set(), {"/ui/?status=all", case_page(text, "evidence")}
    while waiting:
        seen.add(path := waiting.pop())
        page = visitor.open("GET", path, follow_redirects=True)
        assert page.status == 200 and text in unescape(page.html), path
        assert not any(tag == "marquee" or "style" in a for tag, a in page.tags), path
        assert not page.links("javascript"), path
        links = {link.partition("#")[0] for link in page.links("/ui/")}
        waiting |= {link for link in links - seen if "audit/" not in link}
    assert len(seen) > 15


def test_failures_are_pages(ready, visitor, monkeypatch):
    ready.report()
    ready.post("/v1/cases/c1/erasure", {"reason": "asked"})
    for path, status in (case_page(), 404), ("/ui/nowhere", 404), ("/ui/cases/a%00", 422):
        page = visitor.get(path, status)
        assert page.headers["Content-Type"].startswith("text/html") and "Log out" in page.text()
    ready.seal()
    assert "An erased case" in visitor.get("/ui/audit").text()

    def unavailable():
        raise Unavailable("The database is busy.")

    monkeypatch.setattr(ready.service.database, "read", unavailable)
    page = visitor.get(case_page(), 503)
    assert "The database is busy." in page.text() and page.headers["Retry-After"] == "1"
