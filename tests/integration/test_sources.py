"""The scoreboard, the alarms that name a source, and learning from stored cases' origins."""

from random import Random

import pytest
from pytest import approx

from tests.support.learning import activate, on_sqlite, propose

PRIOR = {"probability": 0.3, "basis": "simulated"}
CAREFUL = dict.fromkeys(["ann", "bob", "cy"], 0.9)


def store(api, cases, reports, labelled=True):
    """`reports` takes the case's number, its truth and the dice, and gives fields by source."""
    random, items, outcomes = Random(1), [], []
    for number in range(cases):
        yes, about = random.random() < 0.3, {"case": f"c{number}", "policy": "fraud"}
        said = reports(number, yes, random).items()
        items += [{**about, "test": "velocity", "source": s, **fields} for s, fields in said]
        outcomes.append({"case": about["case"], "hypothesis": "yes" if yes else "no"})
    replies = api.post("/v1/evidence/batch", {"items": items})["items"]
    assert {reply["status"] for reply in replies} == {201}
    if labelled:
        api.post("/v1/outcomes/batch", {"items": outcomes})


def inspectors(sensitivities, copies=None):
    def reports(_, yes, random):
        fires = {s: random.random() < (own if yes else 0.05) for s, own in sensitivities.items()}
        fires |= {copy: fires[original] for copy, original in (copies or {}).items()}
        return {s: {"result": "positive" if hit else "negative"} for s, hit in fires.items()}

    return reports


def checked(api):
    return api.get("/v1/policies/fraud/calibration")


@pytest.fixture
def inspected(ready):
    ready.put_policy(prior=PRIOR)
    return ready


@on_sqlite
def test_three_inspectors_as_declared_raise_no_alarm_and_learn_their_true_ratio(inspected):
    inspected.put_test(repeat_overlap=0)
    store(inspected, 800, inspectors(CAREFUL))
    assert checked(inspected)["alarms"] == []
    activate(inspected, propose(inspected))
    asked = {"policy": "fraud", "findings": {"velocity": "negative"}, "source": "ann"}
    (one_pass,) = inspected.post("/v1/evaluate", asked)["reports"]
    assert 1 / one_pass["applied_ratio"] == approx(9.5, rel=0.35)


@pytest.mark.parametrize("labelled", [True, False])
def test_a_careless_inspector_and_an_echo_are_named_until_they_are_learned(inspected, labelled):
    store(inspected, 400, inspectors(CAREFUL | {"dee": 0.15}, {"mimic": "ann"}), labelled)
    board = inspected.get("/v1/policies/fraud/sources")
    assert [alarm["origins"] for alarm in board["alarms"]] == [["dee"], ["ann", "mimic"]]
    worst, (echo,) = board["items"][0], board["echoes"]
    low, high = worst["by_hypothesis"]["yes"]["interval"]
    assert (worst["origin"], worst["cases"], worst["worse"]) == ("dee", 400, True)
    assert low < 0.15 < high
    assert echo["pairs"][0]["wrong_together"] > 1.5 * echo["pairs"][0]["expected"]
    assert any("No case has an outcome" in one for one in board["unchecked"]) != labelled
    assert checked(inspected)["alarms"][0].startswith("'dee'")

    proposal = propose(inspected)
    assert proposal["report"]["model"] == "origins"
    assert (proposal["report"]["held_out"] or {}).get("verdict") == ("better" if labelled else None)
    activate(inspected, proposal)
    learned = inspected.get("/v1/tests/velocity", policy="fraud")
    assert learned["origins"]["dee"]["sensitivity"] == approx(0.15, abs=0.08)
    assert learned["echoes"][0]["origins"] == ["ann", "mimic"]
    assert inspected.get("/v1/policies/fraud/sources")["alarms"] == []
    assert (
        inspected.post("/v1/configuration", inspected.get("/v1/configuration"))["items"][-1][
            "changed"
        ]
        is False
    )


@on_sqlite
def test_a_gauge_that_is_stuck_within_tolerance_is_named(inspected):
    bins = [{"result": "in", "below": 13}, {"result": "out"}]
    inspected.put_test(ratios={"in": 0.5, "out": 20}, bins=bins)

    def gauges(number, _, random):
        stuck = 10.02 if number >= 100 else round(random.gauss(10, 1), 2)
        return {"left": {"value": stuck}, "right": {"value": round(random.gauss(10, 1), 2)}}

    store(inspected, 700, gauges, labelled=False)
    first = checked(inspected)["alarms"][0]
    assert first == "'left' on 'velocity' has read 10.02 for its last 600 cases. It may be stuck."


@on_sqlite
@pytest.mark.parametrize("drifts", [True, False])
def test_a_drifting_source_of_a_test_with_if_absent_is_named(inspected, drifts):
    inspected.put_test("always")
    inspected.put_policy(prior=PRIOR, tests={"velocity": {"if_absent": "negative"}})

    def feeds(number, yes, random):
        rates = {"steady": 0.15, "noisy": 0.5 if drifts and number >= 500 else 0.15}
        fired = {s: {"result": "positive"} for s, rate in rates.items() if random.random() < rate}
        return {"gateway": {"test": "always", "result": "inconclusive"}, **fired}

    store(inspected, 700, feeds, labelled=False)
    board = inspected.get("/v1/policies/fraud/sources")
    assert [alarm["origins"] for alarm in board["alarms"]] == [["noisy"]] * drifts
    assert any("only for drift" in one for one in board["unchecked"])


@on_sqlite
@pytest.mark.parametrize(("sources", "named"), [("abc", ["c"]), ("ab", []), ("a", [])])
def test_the_sources_of_a_test_with_only_ratios_are_compared(inspected, sources, named):
    inspected.put_test(ratios={"high": 9, "middle": 2, "low": 0.4})

    def one_of(number, _, random):
        source = sources[number % len(sources)]
        weights = (5, 2, 3) if source == "c" else (1, 2, 7)
        return {source: {"result": random.choices(["high", "middle", "low"], weights)[0]}}

    store(inspected, 450, one_of, labelled=False)
    found = checked(inspected)
    assert [alarm.split("'")[1] for alarm in found["alarms"]] == named
    assert any("no other origin" in one for one in found["unchecked"]) == (sources == "a")


def test_a_policy_with_no_cases_has_an_empty_scoreboard(ready):
    board = ready.get("/v1/policies/fraud/sources")
    assert (board["cases"], board["items"], board["alarms"]) == (0, [], [])


@on_sqlite
def test_a_change_in_the_mix_of_segments_accuses_no_source(inspected):
    inspected.put_test(ratios={"high": 9, "middle": 2, "low": 0.4})
    segments = {name: {"probability": p, "basis": "b"} for name, p in (("a", 0.05), ("b", 0.6))}
    inspected.put_policy(segments=segments)

    def lab(number, _, random):
        segment = "b" if random.random() < (0.9 if number >= 400 else 0.1) else "a"
        high = random.random() < segments[segment]["probability"]
        return {"lab": {"result": "high" if high else "low", "segment": segment}}

    store(inspected, 800, lab, labelled=False)
    assert checked(inspected)["alarms"] == []


@on_sqlite
def test_a_count_that_is_rightly_always_zero_is_not_stuck(inspected):
    inspected.put_test(bins=[{"result": "negative", "below": 0.5}, {"result": "positive"}])
    store(inspected, 300, lambda *_: {"counter": {"value": 0}}, labelled=False)
    assert inspected.get("/v1/policies/fraud/sources")["alarms"] == []


@on_sqlite
def test_a_copy_among_three_is_not_taken_for_two_perfect_origins(inspected):
    store(inspected, 400, inspectors({"ann": 0.8, "bob": 0.8}, {"mimic": "ann"}), labelled=False)
    assert "'ann', 'mimic' hardly ever differ" in propose(inspected)["reason"].replace(" and", ",")
    assert "hardly ever differ" in inspected.get("/v1/policies/fraud/sources")["unchecked"][0]


@on_sqlite
def test_relearning_keeps_what_is_known_of_origins_that_have_not_been_heard_since(inspected):
    store(inspected, 300, inspectors(CAREFUL | {"dee": 0.15}, {"mimic": "ann"}))
    activate(inspected, propose(inspected))
    before = inspected.get("/v1/tests/velocity", policy="fraud")
    for source in "dee", "mimic":
        inspected.post("/v1/retractions", {"source": source, "reason": "Left"})
    activate(inspected, propose(inspected))
    after = inspected.get("/v1/tests/velocity", policy="fraud")
    assert (after["origins"]["dee"], after["echoes"]) == (
        before["origins"]["dee"],
        before["echoes"],
    )
