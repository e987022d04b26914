"""Differences between versions, a policy's own tests, and what is retired."""

import pytest

from deciban.ui.differences import differences
from tests.support.api import ADMIN_KEY, POLICY
from tests.support.learning import on_sqlite
from tests.support.pages import Visitor


@pytest.fixture
def visitor(api):
    return Visitor(api.app, ADMIN_KEY)


def own(ratio, **fields):
    return {"ratios": {"positive": ratio}, "provenance": {"reference": "Our own trial"}, **fields}


def changed(before, after):
    hypotheses = {"hypotheses": ["yes", "no"]}
    return [one[:3] for one in differences(hypotheses | before, hypotheses | after)]


@pytest.mark.parametrize(
    ("field", "kept", "added", "expected"),
    [
        (
            "thresholds",
            POLICY["thresholds"],
            {"action": "review", "hypothesis": "no", "probability": 0.9995},
            ("thresholds / review for no / probability", None, "99.95%"),
        ),
        (
            "groups",
            [{"name": "lens", "overlap": 0.5}],
            {"name": "feed", "overlap": 1},
            ("groups / feed / overlap", None, "1"),
        ),
        (
            "bins",
            [{"result": "mid", "below": 5}, {"result": "high"}],
            {"result": "low", "below": 1499.85},
            ("bins / low / below", None, "1,499.85"),
        ),
        (
            "given",
            [{"test": "a", "result": "hit", "ratios": {"low": 2}}],
            {"test": "a", "result": "miss", "ratios": {"low": 0.5}},
            ("given / a is miss / ratios / low", None, "0.5"),
        ),
        (
            "echoes",
            [{"origins": ["wire", "outlet"]}],
            {"origins": ["blog", "mirror"]},
            ("echoes / blog / origins", None, "blog, mirror"),
        ),
    ],
)
def test_inserting_an_item_changes_no_other(field, kept, added, expected):
    assert changed({field: kept}, {field: [added, *kept]}) == [expected]


def test_numbers_read_as_people_say_them_and_never_alike():
    before = {"expires_after": 5_400, "sensitivity": 1 / 3}
    assert changed(before, {"expires_after": 7_776_000, "sensitivity": 1 / 3 + 1e-4}) == [
        ("expires_after", "1 hour 30 minutes", "90 days"),
        ("sensitivity", "33.33%", "33.34%"),
    ]


def test_a_long_map_is_summarised():
    origins = {f"bench-{number}": {"sensitivity": 0.6} for number in range(1_000)}
    *listed, (_, _, rest) = changed({}, {"origins": origins})
    assert listed[0] == ("origins / bench-0 / sensitivity", None, "60%")
    assert rest.startswith(f"{1_000 - len(listed)} more added") and len(listed) < 10


@on_sqlite
def test_an_own_test_is_shown_with_its_provenance_wherever_tests_are(ready, visitor):
    ready.put_policy(tests={"velocity": own(5, expires_after=7_200)})
    ready.report(observed_at=ready.time())
    ready.post("/v1/cases/c1/outcome", {"hypothesis": "yes"})
    link = "/ui/tests/velocity?policy=fraud&version=2"
    for path in "/ui/tests", "/ui/policies/fraud", "/ui/health/fraud":
        page = visitor.get(path)
        assert link in page.links() and "Our own trial" in page.text(), path
    policy = visitor.get("/ui/policies/fraud")
    assert "Our own trial" in policy.text("what-if")
    assert "tests / velocity not set positive × 5; Our own trial" in policy.text("versions")
    test = visitor.get(link).text()
    assert "A test of the policy fraud" in test and "2 hours after" in test
    assert "positive 4.81%" in test and "The first" in test
    assert "Our own trial" not in visitor.get("/ui/tests/velocity").text()


@on_sqlite
def test_a_history_counts_a_tests_origins(ready, visitor):
    origins = {f"bench-{number}": {"ratios": {"positive": 2}} for number in range(50)}
    ready.put_policy(tests={"camera": own(5, origins=origins)})
    ready.put_policy(tests={"camera": own(5)})
    history = visitor.get("/ui/policies/fraud").text("versions")
    assert "50 origins; Our own trial" in history and "44 more removed" in history


@on_sqlite
def test_a_report_links_to_the_test_and_version_that_weighed_it(ready, visitor):
    ready.report("shared")
    ready.put_policy(tests={"velocity": own(5)})
    ready.report("own")
    ready.put_policy(tests={"velocity": own(7)})
    assert "ratios / positive 5 7" in visitor.get("/ui/tests/velocity", policy="fraud").text()
    ready.put_policy()
    for case, words in ("shared", "worked example"), ("own", "positive no interval 5 "):
        for path in f"/ui/cases/{case}", f"/ui/cases/{case}/evidence":
            links = {link for link in visitor.get(path).links("/ui/tests/") if "version" in link}
            assert len(links) == 1 and words in visitor.get(links.pop()).text()
    ready.put_policy(tests={"velocity": own(9)})
    ready.post("/v1/reweighings", {"policy": "fraud", "reason": "A new trial"})
    page = visitor.get("/ui/cases/shared")
    assert "/ui/tests/velocity?policy=fraud&version=5" in page.links()
    assert "velocity (its own)" in page.text("timeline")


@on_sqlite
def test_what_is_retired_still_opens_and_says_so(ready, visitor):
    ready.put_policy(tests={"camera": own(5)})
    ready.report(findings={"velocity": "positive", "camera": "positive"})
    ready.post("/v1/policies/fraud/rollback", {"to": 1, "reason": "Too eager"})
    ready.delete("/v1/policies/fraud", reason="Replaced")
    ready.delete("/v1/tests/velocity")
    ready.seal()
    case, audit = visitor.get("/ui/cases/c1"), visitor.get("/ui/audit")
    assert "Policy fraud retired" in case.text() and "velocity retired" in case.text()
    for words in "Policy retired Replaced", "Test retired", "rollback to version 1 Too eager":
        assert words in audit.text()
    links = {link for page in (case, audit) for link in page.links("version=")}
    for link in *links, "/ui/policies/fraud", "/ui/tests/velocity":
        page = visitor.get(link)
        assert "is retired" in page.text() and "What if" not in page.text(), link
        assert "retired" in visitor.get(page.links("_retired")[0].partition("#")[0]).text()
    assert visitor.get("/ui/", policy="fraud").links("/ui/cases/c1")
