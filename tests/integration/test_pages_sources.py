"""The scoreboard's page, and origins, echoes and suspensions on the other pages."""

import pytest

from tests.integration.test_sources import CAREFUL, PRIOR, inspectors, store
from tests.support import learning
from tests.support.api import ADMIN_KEY, RATES, flags
from tests.support.pages import Visitor, case_page

pytestmark = learning.on_sqlite

BOARD = "/ui/health/fraud/sources"
MARKUP = "<i>x</i>"
POOR = {"sensitivity": 0.6, "specificity": 0.9}


@pytest.fixture
def visitor(ready):
    return Visitor(ready.app, ADMIN_KEY)


def with_a_careless_source_and_an_echo(api, labelled=True):
    api.put_policy(prior=PRIOR)
    panel = CAREFUL | {"di": 0.9, MARKUP: 0.2}
    store(api, 300, inspectors(panel, {"parrot": "ann"}), labelled)


def test_the_scoreboard_opens_with_alarms_and_shows_what_the_api_found(ready, visitor):
    with_a_careless_source_and_an_echo(ready)
    (link,) = visitor.get("/ui/health/fraud").links("sources")
    page, board = visitor.get(link), ready.get("/v1/policies/fraud/sources")
    assert page.html.index('id="alarms"') < page.html.index('id="origins"')
    assert len(board["alarms"]) == 2
    assert all(alarm["text"] in page.text("alarms") for alarm in board["alarms"])
    worst, (pair,) = board["items"][0], board["echoes"][0]["pairs"]
    shares = (
        "{:.0%} {:.0%} – {:.0%}".format(one["share"], *one["interval"])
        for one in (worst["accuracy"], worst["by_hypothesis"]["yes"])
    )
    assert f"{MARKUP} worse velocity 300 300 resolved {' '.join(shares)}" in page.text("origins")
    evidence = f"ann and parrot velocity 300 of 300 {pair['wrong_together']} "
    assert evidence in page.text("echoes")
    assert MARKUP not in page.html


def test_a_crowd_with_many_hypotheses_is_folded_and_shows_where_each_is_weakest(api):
    kinds = ["crack", "dent", "stain", "good"]
    rows = {said: {true: 0.7 if said == true else 0.1 for true in kinds} for said in kinds}
    api.put_test(hypotheses=kinds, likelihoods=rows)
    prior = {"probabilities": dict.fromkeys(kinds, 0.25), "basis": "even"}
    api.put_policy(hypotheses=kinds, prior=prior)
    about = {"policy": "fraud", "test": "velocity"}
    items = [
        {**about, "case": true, "source": f"w{n}", "result": "good" if true == "dent" else true}
        for true in kinds
        for n in range(25)
    ]
    api.post("/v1/evidence/batch", {"items": items})
    api.post("/v1/outcomes/batch", {"items": [{"case": k, "hypothesis": k} for k in kinds]})
    text = Visitor(api.app, ADMIN_KEY).get(BOARD).text("origins")
    assert "5 more origins" in text and text.count("dent 0%") == 25


@pytest.mark.parametrize("path", ["/ui/health/fraud", BOARD])
def test_an_all_clear_never_covers_what_was_not_checked(ready, visitor, path):
    ready.put_policy(prior=PRIOR)
    store(ready, 120, inspectors(CAREFUL))
    page = visitor.get(path)
    assert "Nothing in these cases" in page.text("clear") and 'id="unchecked"' not in page.html
    ready.report("late", source="newcomer")
    page = visitor.get(path)
    assert "not everything could be checked" in page.text("clear")
    assert "fewer than 30 cases" in page.text("unchecked")


def test_with_no_reports_there_is_no_all_clear_and_a_bad_day_is_named(visitor):
    page = visitor.get(BOARD)
    assert "no report to judge" in page.text() and 'id="clear"' not in page.html
    assert "Opened from:" in visitor.get(BOARD, 422, since="soon").text()
    visitor.get("/ui/health/none/sources", 404)


def test_a_reviewer_suspends_an_origin_and_lifts_it(ready):
    ready.report(source=MARKUP)
    visitor = Visitor(ready.app, ready.with_role("reviewer").key)
    form = visitor.get(visitor.get(BOARD).links("origin=")[0])
    scope = {name: form.value(name) for name in ("origin", "test")}
    assert scope == {"origin": MARKUP, "test": "velocity"}
    for _ in range(2):
        done = visitor.post(f"{BOARD}/suspension", reason=f"Stuck {MARKUP}", **scope)
    (made,) = ready.items("/v1/suspensions")
    page = visitor.get(done.headers["Location"])
    told = f"Reports of velocity with the origin {MARKUP} Stuck {MARKUP} {made['name']} reviewer"
    assert told in page.text("suspensions") and MARKUP not in page.html
    assert "suspended" in page.text("origins") and not page.links("origin=")
    assert flags(ready.report("c2", source=MARKUP)["reports"][0]) == ["suspended"]

    lifted = visitor.post(f"{BOARD}/lifting", name=page.value("name"))
    assert "There is none" in visitor.get(lifted.headers["Location"]).text("suspensions")
    assert ready.report("c3", source=MARKUP)["reports"][0]["status"] == "standing"
    assert "No suspension named" in visitor.post(f"{BOARD}/lifting", 404, name=made["name"]).text()


def test_suspending_one_origin_on_two_tests_keeps_both(ready, visitor):
    ready.put_test("proxy")
    for test in "velocity", "proxy":
        visitor.post(f"{BOARD}/suspension", origin="ann", test=test, reason="Stuck")
    assert {one["test"] for one in ready.items("/v1/suspensions")} == {"velocity", "proxy"}


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ({"origin": "ann"}, "Reason: This is needed."),
        ({"reason": "Stuck"}, "Say which reports"),
        ({"reason": "Stuck", "test": "velocty"}, "velocty"),
    ],
)
def test_a_refused_suspension_comes_back_as_it_was_typed(ready, visitor, typed, words):
    page = visitor.post(f"{BOARD}/suspension", 422, **typed)
    assert words in page.text() and all(value in page.html for value in typed.values())
    assert ready.items("/v1/suspensions") == []


def test_an_auditor_sees_suspensions_and_is_offered_no_change(ready):
    ready.report()
    ready.put("/v1/suspensions/feed", {"source": "gateway", "reason": "It loops"})
    page = Visitor(ready.app, ready.with_role("auditor").key).get(BOARD)
    assert "Reports from the source gateway It loops" in page.text("suspensions")
    assert not page.links("/suspension") and "/lifting" not in page.html


@pytest.mark.parametrize("labelled", [True, False])
def test_a_proposal_shows_the_origins_and_echoes_that_it_learned(ready, visitor, labelled):
    with_a_careless_source_and_an_echo(ready, labelled)
    page = visitor.get(f"/ui/proposals/{learning.propose(ready)['id']}")
    assert f"{MARKUP} worse" in page.text("origins") and MARKUP not in page.html
    assert "ann and parrot" in page.text("echoes") and "with no intervals" in page.text()
    assert ("Log loss" if labelled else "inferred from agreement") in page.text("held-out")
    assert ("too narrow" in page.text("origins")) != labelled


def test_a_test_shows_its_origins_echoes_and_damping(ready, visitor):
    assert 'id="origins"' not in visitor.get("/ui/tests/velocity").html
    ready.put_test(
        origins={"ann": RATES, MARKUP: POOR, "partial": {"ratios": {"positive": 100}}},
        echoes=[{"origins": ["ann", MARKUP], "reason": "One sheet"}],
        damping={"scale": 0.9, "overlap": 0.5, "caps": {"yes": 80, "no": 40}},
    )
    page = visitor.get("/ui/tests/velocity")
    assert f"{MARKUP} × 6 ÷ 2.25 ann × 18 ÷ 9.5 partial × 100 ÷ 9.5" in page.text("origins")
    assert f"ann and {MARKUP} One sheet" in page.text("echoes") and MARKUP not in page.html
    assert "60% of its weight if two report, and 30% if five do" in page.text()
    assert "× 80 for yes × 40 for no" in page.text()


def test_hundreds_of_origins_are_summarised_and_can_be_searched(ready, visitor):
    ready.put_test(origins={f"W{n}.": {"ratios": {"positive": n}} for n in range(1, 301)})
    text = visitor.get("/ui/tests/velocity").text("origins")
    assert "W12. × 12 ÷ 9.5 276 more origins in between W289." in text
    text = visitor.get("/ui/tests/velocity", origin="w150").text("origins")
    assert "W150. × 150" in text and "W1." not in text
    assert "No origin’s name" in visitor.get("/ui/tests/velocity", origin="zed").text("origins")


def test_a_case_and_the_trail_say_what_origins_echoes_and_suspensions_did(ready, visitor):
    ready.put_test(
        origins={MARKUP: POOR},
        echoes=[{"origins": ["ann", "parrot"], "reason": "One sheet"}],
        damping={"scale": 1, "overlap": 0.5},
    )
    ready.put("/v1/suspensions/gauge", {"origin": "stuck", "reason": MARKUP})
    for source in "ann", "parrot", MARKUP, "stuck":
        ready.report(source=source)
    ready.delete("/v1/suspensions/gauge")
    page = visitor.get(case_page())
    for words in (
        f"× 6 by the record of {MARKUP}, where the usual is × 18; damped",
        "an echo of another origin, counted once",
    ):
        assert words in page.text("waterfall")
    assert "positive echo" in page.text("reports") and "retracted suspended" in page.text("reports")
    assert MARKUP not in page.html
    assert visitor.get("/ui/", flag="echo").links(case_page())

    ready.seal()
    trail = visitor.get("/ui/audit")
    assert f"origin stuck are recorded as retracted from here on. {MARKUP} gauge" in trail.text()
    assert "Suspension lifted New reports count again." in trail.text()
    assert "(suspended, so not counted)" in trail.text() and MARKUP not in trail.html
    (made,) = ready.items("/v1/audit/search", kind="suspended")
    assert made["before"] is None and made["after"]["origin"] == "stuck"
