"""`deciban learn` on tables with several reports a case, and few outcomes or none."""

import json
from random import Random

import pytest
from pytest import approx

from tests.support.server import Server

SKILL = {"Ann": 0.95, "Bob": 0.9, "Cy": 0.9, "Dee": 0.55}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("origins") / "data", workers=1) as server:
        yield server


def learn(server, policy, rows, status=0):
    file = server.log.with_name("study.csv")
    file.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    done = server.run("learn", file, "--policy", policy, "--activate", status=status)
    return done if status else server.get(f"/v1/policies/{policy}")


def study():
    random, kinds = Random(1), ["good", "bent", "cracked"]
    for case in range(150):
        truth = random.choice(kinds)
        for source, skill in SKILL.items():
            wrong = random.choice([kind for kind in kinds if kind != truth])
            yield case, source, truth if random.random() < skill else wrong, truth


@pytest.mark.parametrize("known", [150, 2, 0])
def test_a_row_a_report_and_a_column_a_test_teach_the_same(served, known):
    rows = [(c, s, result, truth if c < known else "") for c, s, result, truth in study()]
    wide = learn(served, f"wide-{known}", [("case", "source", "look", "outcome"), *rows])
    by_report = [("Case", "Source", "Result", "Outcome", "Test"), *((*r, "look") for r in rows)]
    assert learn(served, f"long-{known}", by_report)["tests"] == wide["tests"]
    assert sorted(wide["hypotheses"]) == ["bent", "cracked", "good"]
    for source, skill in SKILL.items():
        own = wide["tests"]["look"]["origins"][source]["likelihoods"]
        assert sum(own[kind][kind] for kind in own) / 3 == approx(skill, abs=0.08)


def test_two_tests_in_two_populations_need_no_outcomes(served):
    """The counts and the estimates are Hui and Walter's (Biometrics, 1980)."""
    pairs = [(a, b) for a in ("positive", "negative") for b in ("positive", "negative")]
    counts = {"school": (14, 4, 9, 528), "sanatorium": (887, 31, 37, 367)}
    found = [
        (s, *p)
        for s, ns in counts.items()
        for p, n in zip(pairs, ns, strict=True)
        for _ in range(n)
    ]
    rows = [("case", "segment", "mantoux", "tine"), *((n, *row) for n, row in enumerate(found))]
    policy = learn(served, "tuberculosis", rows)
    rates = [t[rate] for rate in ("sensitivity", "specificity") for t in policy["tests"].values()]
    assert rates == approx([0.966, 0.969, 0.993, 0.984], abs=0.01)
    priors = [policy["segments"][segment]["probability"] for segment in counts]
    assert priors == approx([0.027, 0.717], abs=0.01)

    refusal = learn(served, "one-population", [(row[0], *row[2:]) for row in rows], status=1)
    assert "`segment`" in refusal.stderr


def test_rows_that_disagree_need_a_source(served):
    rows = [("case", "look", "outcome"), *((c, result, truth) for c, _, result, truth in study())]
    assert "`source` column" in learn(served, "nameless", rows, status=1).stderr


def test_the_scoreboard_is_a_command(served):
    learn(served, "parts", [("case", "source", "look", "outcome"), *study()])
    items = [
        {"case": f"p{c}", "policy": "parts", "source": s, "test": "look", "result": result}
        for c, s, result, _ in study()
    ]
    served.post("/v1/evidence/batch", {"items": items})
    shown = served.run("sources", "parts").stdout
    assert shown.index("dee") < shown.index("ann")
    assert "No case has an outcome" in shown
    assert json.loads(served.run("sources", "parts", "--json").stdout)["cases"] == 150


def inspections(cases, sources):
    random = Random(2)
    for case in range(cases):
        bad = random.random() < 0.3
        for sample, source in enumerate(sources):
            result = "positive" if bad == (random.random() < 0.85) else "negative"
            yield case, source, sample, result, "yes" if bad else "no"


def test_positive_is_never_guessed_to_mean_the_harmless_hypothesis(served):
    prior = {"probability": 0.7, "basis": "b"}
    hold = [{"action": "hold", "probability": 0.5, "hypothesis": "defective"}]
    served.put_policy("qc", hypotheses=["good", "defective"], prior=prior, thresholds=hold)
    rows = [("case", "source", "sample", "xray"), *(row[:4] for row in inspections(200, "abc"))]
    assert "what each result means" in learn(served, "qc", rows, status=1).stderr
    served.put_test("xray", detects="defective")
    learned = learn(served, "qc", rows)
    assert learned["prior"]["probability"] == approx(0.7, abs=0.08)


def test_retests_in_the_history_do_not_inflate_a_lone_report(served):
    header = "case", "source", "sample", "probe", "outcome"
    learn(served, "retested", [header, *inspections(600, "aaa")])
    asked = {"policy": "retested", "findings": {"probe": "positive"}, "source": "a"}
    assert served.post("/v1/evaluate", asked)["probability"] == approx(0.708, abs=0.05)
