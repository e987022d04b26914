"""Opening, deciding, resolving, listing and reading cases."""

from math import prod

from pytest import approx

SEGMENTS = {"new-account": {"probability": 0.1, "basis": "first month"}}
FAULTS = {
    "hypotheses": ["crack", "stain", "good"],
    "prior": {"probabilities": {"crack": 0.1, "stain": 0.2, "good": 0.7}, "basis": "last year"},
    "default_action": "ship",
    "thresholds": [
        {"action": "clean", "probability": 0.5, "hypothesis": "stain"},
        {"action": "scrap", "probability": 0.6},
    ],
}
DARK = {"dark": {"crack": 0.2, "stain": 0.9, "good": 0.05}}


def test_a_case_opens_with_its_segments_prior_and_a_retry_is_harmless(ready):
    ready.put_policy(segments=SEGMENTS)
    body = {"id": "c1", "policy": "fraud", "segment": "New-Account", "details": {"amount": 9}}
    opened = ready.post("/v1/cases", body, status=201)
    assert (opened["probability"], opened["details"]) == (approx(0.1), {"amount": 9})
    assert ready.post("/v1/cases", body, status=200) == opened
    ready.post("/v1/cases", body | {"details": {}}, status=409)
    problem = ready.post("/v1/cases", body | {"id": "c2", "segment": "old"}, status=422)
    assert "'new-account'" in problem["detail"]
    assert ready.report("c3", segment="new-account")["case"]["probability"] == approx(2 / 3)
    assert ready.verify().cases == 2


def test_the_highest_threshold_wins_in_whatever_order_they_are_listed(ready):
    listed = [{"action": "block", "probability": 0.15}, {"action": "review", "probability": 0.1}]
    version = ready.put_policy(thresholds=listed)["version"]
    assert ready.put_policy(thresholds=listed[::-1], status=200)["version"] == version
    assert ready.report()["case"]["decision"]["action"] == "block"


def test_costs_turn_the_action_where_expected_costs_cross(ready):
    costs = {
        "allow": {"yes": 100, "no": 0},
        "block": {"yes": 0, "no": 25},
        "waste": {"yes": 99, "no": 99},
    }
    policy = ready.put_policy(costs=costs)
    assert policy["thresholds"] == [{"action": "block", "probability": 0.2}]
    for prior, action in (0.1999, "allow"), (0.2, "block"):
        body = {"policy": "fraud", "prior": {"probability": prior, "basis": "b"}}
        assert ready.post("/v1/evaluate", body)["decision"]["action"] == action


def test_many_hypotheses_work_through_every_call(ready):
    ready.put_test("camera", hypotheses=["good", "crack", "stain"], likelihoods=DARK)
    ready.put_policy("plates", **FAULTS)
    reply = ready.report(policy="plates", test="camera", result="dark")
    expected = {"crack": 0.02 / 0.235, "stain": 0.18 / 0.235, "good": 0.035 / 0.235}
    assert reply["case"]["probabilities"] == approx(expected)
    assert reply["case"]["decision"].items() >= {"action": "clean", "hypothesis": "stain"}.items()
    assert reply["reports"][0]["applied_ratio"] == approx(reply["reports"][0]["likelihood_ratio"])
    assert ready.explanation()["frequencies"] == {"crack": 200, "stain": 1800, "good": 350}
    # A yes-or-no test speaks for the first hypothesis against the rest.
    assert ready.report(policy="plates")["case"]["probability"] == approx(0.36 / 0.575)
    assert ready.post("/v1/cases/c1/outcome", {"hypothesis": "Crack"})["outcome"] == "crack"
    assert "must match" in ready.report("c2", test="camera", result="dark", status=422)["detail"]
    assert ready.verify().cases == 1


def test_many_hypotheses_with_costs_take_the_cheapest_action(ready):
    ready.put_test("camera", hypotheses=FAULTS["hypotheses"], likelihoods=DARK)
    rows = {"ship": (50, 10, 0), "clean": (52, 2, 2), "scrap": (20, 20, 20)}
    costs = {a: dict(zip(FAULTS["hypotheses"], row, strict=True)) for a, row in rows.items()}
    ready.put_policy(hypotheses=FAULTS["hypotheses"], prior=FAULTS["prior"], costs=costs)
    assert ready.report(test="camera", result="dark")["case"]["decision"]["action"] == "clean"
    turn = ready.explanation()["break_even_priors"]["scrap"]
    for first, action in (turn * 0.999, "clean"), (turn * 1.001, "scrap"):
        prior = {"crack": first, "stain": (1 - first) * 2 / 9, "good": (1 - first) * 7 / 9}
        body = {"policy": "fraud", "prior": {"probabilities": prior, "basis": "b"}}
        found = ready.post("/v1/evaluate", body | {"findings": {"camera": "dark"}})
        assert found["decision"]["action"] == action


def test_yes_and_no_match_by_name_when_a_policy_lists_no_first(ready):
    ready.put_policy(hypotheses=["no", "yes"], prior={"probability": 0.99, "basis": "b"})
    assert ready.report()["case"]["probabilities"]["yes"] == approx(2 / 13)


def test_a_decision_needs_the_current_seq_and_a_reason_to_depart(ready):
    ready.report()
    path = "/v1/cases/c1/decision"
    assert "at seq 2" in ready.post(path, {"action": "review", "seq": 1}, status=409)["detail"]
    assert (
        ready.post(path, {"action": "allow", "seq": 2}, status=422)["errors"][0]["pointer"]
        == "/reason"
    )
    taken = {"action": "Allow", "seq": 2, "reason": "cardholder confirmed", "by": "night desk"}
    first = ready.post(path, taken, status=201)
    ready.report(result="negative")
    assert ready.post(path, taken, status=200) == first
    case = ready.case()
    assert (case["status"], case["decided"]["action"]) == ("decided", "allow")
    assert (case["decided"]["advice"], case["decision"]["action"]) == ("review", "allow")


def test_an_outcome_is_recorded_once_and_can_be_corrected(ready):
    ready.report()
    items = [
        {"case": c, "hypothesis": h}
        for c, h in [("c1", "yes"), ("c1", "yes"), ("c2", "no"), ("c1", "?")]
    ]
    replies = ready.post("/v1/outcomes/batch", {"items": items})["items"]
    assert [reply["status"] for reply in replies] == [201, 200, 404, 422]
    ready.post("/v1/cases/c1/outcome", {"hypothesis": "no"}, status=201)
    assert (ready.case()["status"], ready.case()["outcome"]) == ("resolved", "no")
    assert [step.get("hypothesis") for step in ready.history()] == [None, None, "yes", "no"]


def test_history_chains_and_multiplies_out_across_pages(ready):
    for result, origin in ("positive", "a"), ("negative", "b"), ("positive", "a"):
        receipt = ready.report(
            result=result, origin=origin, id=f"{origin}{len(ready.items('/v1/cases'))}"
        )["receipt"]
    ready.retract("c1", "b1")
    steps = ready.history(limit=2)
    assert steps == ready.history()
    assert steps[3]["hash"] == receipt["hash"]
    assert [s["previous"] for s in steps[1:]] == [s["hash"] for s in steps[:-1]]
    assert [s["probability_before"] for s in steps[1:]] == [
        s["probability_after"] for s in steps[:-1]
    ]
    assert prod(step["applied_ratio"] for step in steps[1:]) == approx(18)
    assert steps[-1]["thresholds"][0] == {"action": "review", "probability": 0.1}
    assert (steps[-1]["actor"], steps[-1]["reason"]) == ("admin", "sent in error")
    assert [r["status"] for r in ready.evidence(limit=1)] == ["standing", "retracted", "standing"]


def test_a_case_and_its_explanation_can_be_read_as_they_stood(ready):
    before = ready.time(-1)
    ready.report(id="a")
    then, explained = ready.case(), ready.explanation()
    ready.wait(60)
    ready.report()
    ready.retract("c1", "a", with_copies=True)
    ready.post("/v1/cases/c1/outcome", {"hypothesis": "no"})
    for as_of in 2, ready.time(-30):
        assert ready.case(as_of=as_of) == then
        assert ready.explanation(as_of=as_of) == explained
    assert ready.case(as_of=ready.time(30)) == ready.case()
    for as_of, status in (before, 404), (9, 404), (0, 422), ("2026-01-01T00:00", 422):
        ready.case(as_of=as_of, status=status)


def test_lists_filter_and_page(ready):
    ready.put_test("geo", ratios={"far": 500})
    ready.put_policy("other")
    ready.report("low", result="negative")
    ready.report("twice")
    ready.report("twice")
    ready.wait(60)
    ready.report("high", test="geo", result="far", source="Atlas")
    ready.report("elsewhere", policy="other", result="inconclusive")
    ready.post("/v1/cases/low/outcome", {"hypothesis": "no"})

    def found(**query):
        return [case["id"] for case in ready.items("/v1/cases", limit=1, **query)]

    assert found() == ["elsewhere", "high", "twice", "low"]
    assert found(order="probability") == ["high", "twice", "elsewhere", "low"]
    assert found(policy="Other") == found(id_prefix="el") == ["elsewhere"]
    assert found(action="REVIEW") == found(flag="duplicate") == ["twice"]
    assert found(status="resolved") == found(max_probability=0.005) == ["low"]
    assert found(test="geo") == found(source="atlas") == found(min_probability=0.5) == ["high"]
    assert found(test="velocity", source="gateway", status="open") == ["elsewhere", "twice"]
    assert found(since=ready.time(-30)) == ["elsewhere", "high"]
    assert found(until=ready.time(-30), test="velocity", order="probability") == ["twice", "low"]


def test_an_explanation_says_why_in_words_and_numbers(ready):
    ready.put_test("confirm")
    ready.put_policy(prior={"probability": 0.01, "low": 0.001, "high": 0.1, "basis": "chargebacks"})
    ready.report("another", test="confirm")
    ready.report(id="a")
    ready.report()
    found = ready.explanation()
    assert found["frequencies"] == {"yes": 90, "no": 495}
    assert ready.explanation(population=100_000)["frequencies"] == {"yes": 900, "no": 4950}
    assert found["break_even_priors"]["review"] == approx(1 / 163)
    assert [one["report"] for one in found["hangs_on"]] == ["a"]
    assert [test["test"] for test in found["next_tests"]] == ["confirm", "velocity"]
    for words in (
        "chargebacks",
        "by 18",
        "duplicate",
        "585 look like this",
        "10% threshold",
        "'confirm'",
    ):
        assert words in found["text"]
    body = {"policy": "fraud", "evidence": [{"test": "velocity", "result": "positive"}] * 2}
    assert ready.post("/v1/evaluate/explanation", body)["text"] == found["text"]


def test_an_explanation_admits_what_it_cannot_know_or_change(ready):
    ready.put_test("rule", ratios={"hit": 1e6})
    ready.report(test="rule", result="hit")
    found = ready.explanation()
    assert (found["population_of"], found["frequencies"]) == (
        "cases_like_this",
        {"yes": 9999, "no": 1},
    )
    assert not found["could_change_action"]
    assert "No single further result could change the action." in found["text"]


def test_a_test_is_explained_at_a_prior(ready):
    found = ready.get("/v1/tests/velocity/explanation", prior=0.001, threshold=0.8)
    assert found["results"]["positive"]["decibans"] == approx(12.553, abs=1e-3)
    assert found["positive_predictive_value"] == approx(0.017699115)
    assert found["negative_predictive_value"] == approx(0.94905 / 0.94915)
    assert found["positives_needed"] == 3
    assert found["results"]["negative"]["independent_needed"] is None


def test_an_explanation_speaks_of_the_hypothesis_that_decided(ready):
    ready.put_policy(**FAULTS | {"thresholds": [{"action": "scrap", "probability": 0.04}]})
    ready.report(result="negative", id="a")
    ready.report()
    assert "The chance of 'crack' is now 17.4%" in ready.explanation()["text"]
