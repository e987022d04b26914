"""Worked numbers, and figures from the literature, over HTTP."""

import csv
import json
from collections import Counter
from itertools import islice
from math import prod
from operator import eq
from statistics import mean

import pytest
from pytest import approx

from tests.support.api import flags

RETEST = {"repeat_overlap": 0}
SURE = {"sensitivity": 0.99, "specificity": 0.99, **RETEST}
HASTY = {"sensitivity": 0.99, "specificity": 0.7, **RETEST}
COUNTS = {"counts": {"positive": {"yes": 90, "no": 495}, "negative": {"yes": 10, "no": 9405}}}
AFTER_SCREEN = {"given": [{"test": "screen", "result": "positive", "ratios": {"positive": 2}}]}
REAGENT = {
    "groups": [
        {"name": "lot", "tests": ["screen", "confirm"], "overlap": 0.5, "reason": "one reagent"}
    ]
}
RESULTS = {"+": "positive", "-": "negative", "?": "inconclusive"}

# Reports are written result, source, then optionally @origin; a leading ! means `confirm`.
# name: (prior, fields of `screen`, reports, probability, flags on the last report, extras)
EXAMPLES = {
    "one positive": (0.01, {}, ["+lab"], 0.153846154, [], {"action": "wait"}),
    "rarer": (0.001, {}, ["+lab"], 0.017699115, [], {}),
    "commoner": (0.1, {}, ["+lab"], 0.666666667, [], {"action": "act"}),
    "even odds": (0.5, {}, ["+lab"], 0.947368421, [], {}),
    "one negative": (0.01, {}, ["-lab"], 0.00106213489, [], {}),
    "inconclusive": (0.01, {}, ["?lab"], 0.01, [], {}),
    "from counts": (0.01, COUNTS, ["+lab"], 0.153846154, [], {}),
    "two independent": (0.01, RETEST, ["+a", "+b"], 0.765957447, [], {}),
    "three independent": (0.001, RETEST, ["+a", "+b", "+c"], 0.853754941, [], {}),
    "then negative": (0.01, RETEST, ["+a", "-b"], 0.0187793427, ["conflict"], {}),
    "then positive": (0.01, RETEST, ["-b", "+a"], 0.0187793427, ["conflict"], {}),
    "sent twice": (0.01, RETEST, ["+lab", "+lab"], 0.153846154, ["duplicate"], {}),
    "spelt two ways": (0.01, RETEST, ["+Lab-A", "+ lab-a"], 0.153846154, ["duplicate"], {}),
    "one study": (0.01, RETEST, ["+paper@s7", "+app@s7"], 0.153846154, ["duplicate"], {}),
    "one bulletin": (0.01, RETEST, [f"+{n}@b" for n in range(10)], 0.153846154, ["duplicate"], {}),
    "a repeat": (0.01, {}, ["+a", "+b"], 0.153846154, ["repeat"], {}),
    "half a repeat": (0.01, {"repeat_overlap": 0.5}, ["+a", "+b"], 0.435471329, ["repeat"], {}),
    "two sources": (0.01, {}, ["+a", "!+b"], 0.765957447, [], {}),
    "one source": (0.01, {}, ["+a", "!+a"], 0.765957447, ["shared_source"], {}),
    "one reagent": (0.01, {}, ["+a", "!+b"], 0.435471329, ["shared_cause"], {"policy": REAGENT}),
    "given": (0.01, {}, ["+a", "!+b"], 0.266666667, ["conditional"], {"confirm": AFTER_SCREEN}),
    "on the threshold": (0.01, SURE, ["+a"], 0.5, [], {"action": "act"}),
    "99% twice": (0.01, SURE, ["+a", "+b"], 0.99, [], {}),
    "hasty": (0.01, HASTY, ["+a"], 0.0322580645, [], {}),
    "hasty negative": (0.01, HASTY, ["-a"], 0.000144279325, [], {}),
    "hasty twice": (0.01, HASTY, ["+a", "+b"], 0.0990990991, [], {}),
    "hasty disagrees": (0.01, HASTY, ["+a", "-b"], 0.000475963827, ["conflict"], {}),
    "better twice": (0.01, HASTY | {"specificity": 0.97}, ["+a", "+b"], 0.916666667, [], {}),
    "rare fault": (0.002, {"specificity": 0.99}, ["+camera"], 0.152801358, [], {}),
    "detector": (1 / 100_001, {"ratios": {"positive": 1000}}, ["+rules"], 0.0099009901, [], {}),
    "0.9 is reached": (
        0.5,
        {"ratios": {"positive": 9}},
        ["+a"],
        0.9,
        [],
        {"at": 0.9, "action": "act"},
    ),
}


def check_example(api, name, tests, policy, evidence, expect):
    api.put_policy("p")  # drops the last example's groups, which may not sit beside a `given`
    for test, document in tests.items():
        api.put_test(test, **document)
    api.put_policy("p", **policy)
    stored = [api.report(name, policy="p", **report) for report in evidence][-1]
    evaluated = api.post("/v1/evaluate", {"policy": "p", "evidence": evidence})
    (batched,) = api.post("/v1/evaluate/batch", {"policy": "p", "items": [{"evidence": evidence}]})[
        "items"
    ]
    assert batched["probability"] == approx(expect["probability"], rel=1e-8), name
    for case, reports in (stored["case"], stored["reports"]), (evaluated, evaluated["reports"]):
        assert case["probability"] == approx(expect["probability"], rel=1e-8), name
        assert expect.get("flags_on_last_report") in (None, flags(reports[-1])), name
        assert expect.get("action") in (None, case["decision"]["action"]), name


def test_the_worked_examples(api):
    for name, (prior, screen, reports, probability, last_flags, extras) in EXAMPLES.items():
        evidence = []
        for code in reports:
            source, _, origin = code.lstrip("!")[1:].partition("@")
            report = {"test": "confirm" if code[0] == "!" else "screen", "source": source}
            report["result"] = RESULTS[code.lstrip("!")[0]]
            evidence.append(report | ({"origin": origin} if origin else {}))
        policy = {
            "prior": {"probability": prior, "basis": "worked example"},
            "default_action": "wait",
            "thresholds": [{"action": "act", "probability": extras.get("at", 0.5)}],
            **extras.get("policy", {}),
        }
        tests = {"screen": screen, "confirm": extras.get("confirm", {})}
        expect = {"probability": probability, "flags_on_last_report": last_flags, **extras}
        check_example(api, name, tests, policy, evidence, expect)
    assert api.verify().cases == len(EXAMPLES)


def said(result, *sources, test="look", **fields):
    return [{"test": test, "result": result, "source": source, **fields} for source in sources]


def retests(result, source, count):
    return [one for n in range(count) for one in said(result, source, sample=str(n + 2))]


EVEN = {"look": {"specificity": 0.9}}
CAMERAS = {f"cam{n}": {"specificity": 0.9} for n in range(5)}
LAMP = {"groups": [{"name": "light", "tests": list(CAMERAS), "overlap": 1, "reason": "one lamp"}]}
NINE = list("abcdefghi")
# name: (prior, tests, more of the policy, evidence, probability)
DISAGREEMENTS = {
    "nine to one": (0.3, EVEN, {}, said("positive", *NINE) + said("negative", "z"), 0.751343526),
    "one to nine": (0.3, EVEN, {}, said("negative", *NINE) + said("positive", "z"), 0.0573033006),
    "three to one": (
        0.04,
        {"look": {}},
        {},
        said("positive", *"abc") + said("negative", "d"),
        0.261514319,
    ),
    "a strong hit": (
        0.01,
        {"look": {"ratios": {"hit": 500, "miss": 0.9}}},
        {},
        said("miss", *NINE) + said("hit", "z"),
        0.661781568,
    ),
    "retests": (
        0.04,
        {"look": {}},
        {},
        said("positive", "rig") + retests("negative", "rig", 3),
        0.0731707317,
    ),
    "repeating oneself": (0.3, EVEN, {}, retests("negative", "a", 9) + said("positive", "b"), 0.3),
    "two labs": (
        0.04,
        {"look": {}},
        {"independent_sources": ["a", "b"]},
        said("positive", *"ab"),
        0.931034483,
    ),
    "a real retest": (
        0.01,
        {"look": RETEST},
        {},
        said("positive", "a") + retests("positive", "a", 1),
        0.765957447,
    ),
    "four cameras to one": (
        0.3,
        CAMERAS,
        LAMP,
        [
            one
            for test in CAMERAS
            for one in said("negative" if test == "cam0" else "positive", test, test=test)
        ],
        0.690107212,
    ),
}


def test_origins_that_disagree(api):
    for name, (prior, tests, more, evidence, probability) in DISAGREEMENTS.items():
        policy = {"prior": {"probability": prior, "basis": "worked example"}, **more}
        check_example(api, name, tests, policy, evidence, {"probability": probability})
        explained = api.explanation(name)
        odds = prior / (1 - prior) * prod(one["counted_ratio"] for one in explained["observations"])
        assert odds / (1 + odds) == approx(probability), name
        api.post(f"/v1/cases/{name}/erasure", {"reason": "asked"})
    assert api.verify().erased == len(DISAGREEMENTS)


def test_one_pooled_test_is_right_about_four_cases_in_five_of_real_ratings(ready, shared):
    accuracies = []
    for table in sorted((shared / "data/sources").glob("*.csv")):
        with table.open() as file:
            rows = list(csv.DictReader(file))
        known = [row for row in rows if not int(row["case"]) % 2 and row["outcome"]]
        outcomes = Counter({row["case"]: row["outcome"] for row in known}.values())
        cells, names = Counter((row["result"], row["outcome"]) for row in known), sorted(outcomes)
        counts = {r: {h: cells[r, h] for h in names} for r in {row["result"] for row in rows}}
        ready.put_test(table.stem, hypotheses=names, counts=counts)
        prior = {
            "probabilities": {h: outcomes[h] / outcomes.total() for h in names},
            "basis": "half",
        }
        ready.put_policy(table.stem, hypotheses=names, prior=prior)
        scored, truth = {}, {}
        for row in rows:
            if int(row["case"]) % 2 and row["outcome"]:
                scored.setdefault(row["case"], []).extend(
                    said(row["result"], row["source"], test=table.stem)
                )
                truth[row["case"]] = row["outcome"]
        items = [{"evidence": evidence} for evidence in scored.values()]
        replies = ready.post("/v1/evaluate/batch", {"policy": table.stem, "items": items})["items"]
        guesses = [max(names, key=reply["probabilities"].get) for reply in replies]
        accuracies.append(mean(map(eq, guesses, truth.values())))
    print(accuracies, mean(accuracies))
    assert len(accuracies) == 9 and mean(accuracies) >= 0.8


@pytest.mark.parametrize("file", ["examples.json", "examples-rules-2.json"])
def test_the_examples_that_come_with_the_design(api, shared, file):
    for example in json.loads((shared / file).read_text()):
        check_example(api, **example)


def two_by_two(api, tp, fp, fn, tn, **_):
    counts = {"positive": {"yes": tp, "no": fp}, "negative": {"yes": fn, "no": tn}}
    api.put_test("study", counts=counts)
    results = api.get("/v1/tests/study/explanation")["results"]
    found = {}
    for rate, ratio, result, truth in (
        ("se", "lr_pos", "positive", "yes"),
        ("sp", "lr_neg", "negative", "no"),
    ):
        shown = results[result]
        found[rate], found[ratio] = shown["rates"][truth], shown["likelihood_ratio"]
        found[f"{rate}_lo"], found[f"{rate}_hi"] = shown["rate_intervals"][truth]
        found[f"{ratio}_lo"], found[f"{ratio}_hi"] = shown["interval"]
    return found


def test_counts_give_the_ratio_and_intervals_in_the_manual_of_epir(api):
    found = two_by_two(api, tp=670, fp=202, fn=74, tn=640)
    published = {"lr_pos": 3.75, "lr_pos_lo": 3.32, "lr_pos_hi": 4.24, "se_lo": 0.88, "sp_hi": 0.79}
    assert {name: round(found[name], 2) for name in published} == published


def test_an_empty_cell_adds_a_half_to_every_cell(api):
    assert two_by_two(api, tp=20, fp=0, fn=5, tn=30)["lr_pos"] == approx((20.5 / 26) / (0.5 / 31))


def test_every_published_figure_is_reproduced(api, shared):
    published = json.loads((shared / "data/published.json").read_text())

    def check(study, found):
        for name, value in study["expected"].items():
            assert found[name] == approx(value, abs=study["tolerance"][name]), (study["id"], name)
        for name, value in study["recomputed"].items():
            assert found[name] == approx(value, abs=1e-7), (study["id"], name)

    for study in published["two_by_two"]:
        check(study, two_by_two(api, **study["inputs"]))
    for study in published["multilevel_lr"]:
        counts = {row.pop("level"): row for row in study["inputs"]["levels"]}
        found = {}
        for level, shown in api.put_test("levels", counts=counts)["results"].items():
            found[f"lr_{level}"] = shown["likelihood_ratio"]
            found[f"lr_{level}_lo"], found[f"lr_{level}_hi"] = shown["interval"]
        check(study, found)
    for study in published["single_update"]:
        given = study["inputs"]
        api.put_test("kit", sensitivity=given["se"], specificity=given["sp"])
        results = api.get("/v1/tests/kit/explanation", prior=given["prior"])["results"]
        check(study, {f"after_{name}": shown["probability"] for name, shown in results.items()})
    for study in published["thresholds"]:
        given = study["inputs"]
        api.put_test("kit", sensitivity=given["se"], specificity=given["sp"])
        api.put_policy(costs={"wait": {"yes": 3, "no": 0}, "treat": {"yes": 0, "no": 1}})
        shown = api.get("/v1/tests/kit/explanation", policy="fraud")
        found = {"treatment_threshold": shown["threshold"]}
        found["lr_pos"] = shown["results"]["positive"]["likelihood_ratio"]
        found["test_threshold"], found["test_treatment_threshold"] = shown["worth_testing_between"]
        check(study, found)


def test_spambase_matches_a_direct_calculation_and_a_second_posting_moves_nothing(api, shared):
    with (shared / "data/spambase.csv").open() as file:
        rows = list(csv.DictReader(file))
    tests, sizes = list(rows[0])[2:], Counter(row["outcome"] for row in rows)
    ratios = {}
    for test in tests:
        cells = Counter((row[test], row["outcome"]) for row in rows)
        counts = {r: {h: cells[r, h] for h in sizes} for r in {row[test] for row in rows}}
        assert all(all(row.values()) for row in counts.values())
        api.put_test(test, counts=counts)
        ratios[test] = {
            r: c["yes"] / sizes["yes"] * sizes["no"] / c["no"] for r, c in counts.items()
        }
    api.put_policy(prior={"probability": sizes["yes"] / len(rows), "basis": "the file"})
    items = [
        {"case": row["case"], "policy": "fraud", "findings": {test: row[test] for test in tests}}
        for row in islice(rows, 500)
    ]
    first, second = (api.post("/v1/evidence/batch", {"items": items})["items"] for _ in range(2))
    for row, once, twice in zip(rows, first, second, strict=False):
        odds = sizes["yes"] / sizes["no"] * prod(ratios[test][row[test]] for test in tests)
        assert once["case"]["probability"] == approx(odds / (1 + odds), rel=1e-9)
        assert twice["case"]["log_odds"] == once["case"]["log_odds"]
        assert [flags(report) for report in twice["reports"]] == [["duplicate"]] * 57
