"""The queue, tests, policies, model health and the audit page."""

import pytest

from tests.support.api import ADMIN_KEY
from tests.support.pages import Visitor


@pytest.fixture
def visitor(api):
    return Visitor(api.app, ADMIN_KEY)


def listed(page):
    return [link.rpartition("/")[2] for link in page.links("/ui/cases/")]


def test_empty_pages_say_what_to_do_first(visitor):
    for path in "/ui/", "/ui/tests", "/ui/policies", "/ui/health":
        assert "deciban demo" in visitor.get(path).text()


def test_the_queue_puts_the_likeliest_open_case_first_and_filters(ready, visitor):
    for case in "high", "high", "done":
        ready.report(case)
    ready.report("low", result="negative")
    ready.post("/v1/cases/done/outcome", {"hypothesis": "no"})
    today = ready.case("low")["opened_at"][:10]
    assert listed(visitor.get("/ui/")) == ["high", "low"]
    assert listed(visitor.get("/ui/", order="newest", policy="")) == ["low", "high"]
    assert listed(visitor.get("/ui/", flag="duplicate")) == ["high"]
    assert listed(visitor.get("/ui/", max_probability=" 15 %")) == ["low"]
    assert listed(visitor.get("/ui/", id_prefix="do")) == ["done"]
    assert "low" in listed(visitor.get("/ui/", since=today, until=today))
    assert "No open case matches" in visitor.get("/ui/", source="nobody").text()
    first = visitor.get("/ui/", limit=1)
    assert listed(visitor.get("/ui/" + first.links("cursor")[0])) == ["low"]
    refused = visitor.get("/ui/", 422, min_probability="150")
    assert "from 0 to 100" in refused.text() and refused.value("min_probability") == "150"


def test_a_test_shows_its_intervals_its_changes_and_what_it_can_do(ready, visitor):
    counts = {"positive": {"yes": 90, "no": 495}, "negative": {"YES": 10, "no": 9405}}
    ready.put_test(counts=counts)
    page = visitor.get("/ui/tests/velocity", policy="fraud")
    assert "positive interval 16.2 to 20.1 18 +12.6" in page.text()
    assert "sensitivity 90% removed" in page.text("versions")
    assert "positive 15.4% 1 independent result" in page.text()
    assert "earlier version" in visitor.get("/ui/tests/velocity", version=1).text()
    assert visitor.get("/ui/tests/velocity", 422, prior="100").value("prior") == "100"
    visitor.get("/ui/tests/velocity", 404, version=3)


def test_every_optional_part_of_a_test_and_a_policy_is_shown(ready, visitor):
    bins = [{"result": "negative", "below": 9.9}, {"result": "positive"}]
    given = [{"test": "velocity", "result": "positive", "ratios": {"positive": 2}}]
    ready.put_test("gauge", bins=bins, given=given, latest_wins=True, expires_after=60)
    ready.put_test("camera")
    ready.put_policy(
        costs={"allow": {"yes": 100, "no": 0}, "block": {"yes": 0, "no": 25}},
        segments={"new": {"probability": 0.05, "high": 0.2, "basis": "new accounts"}},
        groups=[{"name": "lens", "tests": ["gauge", "camera"], "overlap": 0.5, "reason": "dust"}],
        tests={"camera": {"cost": 2, "if_absent": "negative"}},
        on_conflict="hold",
    )
    test, policy = visitor.get("/ui/tests/gauge").text(), visitor.get("/ui/policies/fraud").text()
    assert "Values below 9.9 negative" in test and "velocity positive: positive × 2" in test
    for words in "block 20% or more", "new accounts 5% up to 20%", "lens dust", "camera 2 negative":
        assert words in policy
    assert "by least expected cost" in visitor.get("/ui/policies").text()
    ready.report(test="gauge", value=10, observed_at=ready.time(), segment="new")
    case = visitor.get("/ui/cases/c1")
    assert "camera negative assumed" in case.text("waterfall") and "Expected cost" in case.text()


def test_listing_a_test_counts_as_a_difference_between_versions(ready, visitor):
    ready.put_policy(tests={"velocity": {}})
    assert "tests / velocity not set listed" in visitor.get("/ui/policies/fraud").text("versions")


def test_what_if_weighs_findings_and_stores_nothing(ready, visitor):
    form = {"finding:velocity": "positive"}
    assert visitor.post("/ui/policies/fraud", 200, **form).text("probability") == "15.4%"
    page = visitor.post("/ui/policies/fraud", 200, prior="10", **form)
    assert page.text("probability") == "66.7%"
    assert [a["value"] for _, a in page.tags if "selected" in a] == ["positive"]
    assert "percentage" in visitor.post("/ui/policies/fraud", 422, prior="1,5").text("what-if")
    assert ready.items("/v1/cases") == []


def test_the_audit_page_searches_and_its_export_verifies(ready, visitor):
    ready.report()
    ready.report("c2")
    ready.put_test(sensitivity=0.8)
    ready.seal()
    page = visitor.get("/ui/audit")
    assert "sensitivity 90% 80%" in page.text()
    assert str(ready.signing_key.verifier) in page.text("checkpoint")
    assert listed(visitor.get("/ui/audit", case="c2")) == ["c2?as_of=2", "c2?as_of=1"]
    assert visitor.get("/ui/audit", 404, case="c3").value("case") == "c3"
    assert (
        visitor.get("/ui/audit/checkpoint").html == ready.send("GET", "/v1/audit/checkpoint").text
    )
    export = visitor.get(visitor.get("/ui/cases/c1").links("export")[0]).html.encode()
    assert export.splitlines(keepends=True) == ready.export(case="c1")
    ready.verify(export.splitlines(keepends=True))
