"""A test that knows its origins: their own accuracy, their echoes and their damping."""

from itertools import permutations
from math import log, prod
from random import Random

import pytest
from pytest import approx

from deciban.weighing.observations import Report
from tests.support.api import PROVENANCE, case_path, flags
from tests.support.learning import on_sqlite
from tests.support.models import make_evidence, make_policy, make_test

ORIGINS = {"Bench-3": {"sensitivity": 0.6, "specificity": 0.95}, "2": {"ratios": {"positive": 3}}}
ECHOES = [{"origins": ["wire", "outlet-1", "outlet-2"], "reason": "They reprint the wire"}]


def ratio(assessment):
    return assessment["probability"] / (1 - assessment["probability"]) * 99


def evaluate(api, *reports):
    """Each is a source and a result. One evaluation and a batch must agree."""
    evidence = [{"test": "velocity", "source": s, "result": r} for s, r in reports]
    alone = api.post("/v1/evaluate", {"policy": "fraud", "evidence": evidence})
    batch = api.post("/v1/evaluate/batch", {"policy": "fraud", "items": [{"evidence": evidence}]})
    assert batch["items"][0]["probability"] == approx(alone["probability"])
    return ratio(alone)


def test_an_origin_is_weighed_by_its_own_accuracy_whoever_relays_it(ready):
    ready.put_test(origins=ORIGINS, repeat_overlap=0)
    reply = ready.report(source="relay", origin="bench-3")
    assert [reply["reports"][0]["likelihood_ratio"], ratio(reply["case"])] == approx([12, 12])
    copy = ready.report(source="BENCH-3")
    assert flags(copy["reports"][0]) == ["duplicate"]
    assert ratio(ready.report(source="stranger")["case"]) == approx(12 * 18)
    assert evaluate(ready, ("2", "positive")) == approx(3)
    assert evaluate(ready, ("2", "negative")) == approx(0.1 / 0.95)

    said = ready.explanation()
    assert "By the record of 'bench-3'" in said["text"]
    own = next(one for one in said["observations"] if "origin" in one)
    assert (own["likelihood_ratio"], own["usual_ratio"]) == (approx(12), approx(18))
    assert own["probability_without"] == approx(18 / 117)


def test_echoes_count_as_one_sample_of_one_origin(ready):
    ready.put_test(echoes=ECHOES, repeat_overlap=0)
    first = ready.report(source="outlet-1", id="first")
    later = ready.report(source="wire", sample="2")
    assert later["case"]["probability"] == first["case"]["probability"]
    assert [(f["kind"], f["related"]) for f in later["reports"][0]["flags"]] == [("echo", "first")]
    assert [case["id"] for case in ready.items("/v1/cases", flag="echo")] == ["c1"]
    assert "origins echo one another" in ready.explanation()["text"]
    assert ratio(ready.report(source="other")["case"]) == approx(18 * 18)
    assert ratio(ready.retract("c1", "first")["case"]) == approx(18 * 18)


@on_sqlite
def test_damping_shares_out_the_sum_and_stops_at_its_caps(ready):
    damping = {"scale": 0.9, "overlap": 0.25}
    ready.put_test(echoes=ECHOES, damping=damping)
    three = [(source, "positive") for source in ("a", "b", "wire", "outlet-1")]
    assert evaluate(ready, three[0]) == approx(18**0.9)
    assert evaluate(ready, *three, ("c", "inconclusive")) == approx(18 ** (3 * 0.9 / 1.5))
    ready.put_test(damping=damping | {"caps": {"yes": 50, "no": 5}})
    assert evaluate(ready, *three) == approx(50)
    assert evaluate(ready, ("a", "negative")) == approx(1 / 5)
    for source, _ in three:
        ready.report(source=source)
    said = ready.explanation()
    assert prod(one["counted_ratio"] for one in said["observations"]) == approx(50)
    assert {one["discounted_as"] for one in said["observations"]} == {"damped"}


def test_under_damping_a_further_origin_never_moves_a_case_against_its_own_result():
    for random in map(Random, range(300)):

        def rates(random=random):
            return {rate: random.uniform(0.3, 0.99) for rate in ("sensitivity", "specificity")}

        damping = {"scale": random.uniform(0.2, 2), "overlap": random.choice([1, random.random()])}
        damping["caps"] = {name: random.uniform(2, 1000) for name in ("yes", "no")}
        test = make_test("t", **rates(), origins={o: rates() for o in "abcdefg"}, damping=damping)
        evidence = make_evidence(make_policy(), [test])
        for number, origin in enumerate("abcdefghi", start=1):
            evidence.named.origins.names[origin] = origin
            result = random.choice(["positive", "positive", "negative"])
            report = Report(number, origin, "t", result, origin, origin)
            step = evidence.add(evidence.tests["t"], report, now=0)
            assert log(step.applied_ratio) * log(step.likelihood_ratio) > -1e-7


@on_sqlite
def test_order_and_copies_change_nothing_among_many_hypotheses(api):
    random, names = Random(1), ["a", "b", "c"]

    def accuracy():
        right = random.choice([0.5, 0.8])
        rows = {r: {h: right if r == h else (1 - right) / 2 for h in names} for r in names}
        return {"likelihoods": rows}

    api.put_test(
        hypotheses=names,
        **accuracy(),
        origins={origin: accuracy() for origin in ("wire", "outlet-1", "x", "y")},
        echoes=ECHOES,
        damping={"scale": 1.2, "overlap": 0.2, "caps": {"a": 4, "b": 9, "c": 30}},
    )
    prior = {"probabilities": {"c": 0.2, "a": 0.5, "b": 0.3}, "basis": "b"}
    api.put_policy(hypotheses=["c", "a", "b"], prior=prior)
    for _ in range(15):
        sources = random.choices(["wire", "outlet-1", "outlet-2", "x", "y", "z"], k=4)
        said = [{"test": "velocity", "source": s, "result": random.choice(names)} for s in sources]
        copy = {**said[0], "source": "relay", "origin": sources[0]}
        items = [{"evidence": order} for order in (*permutations(said), [*said, copy])]
        first, *others = api.post("/v1/evaluate/batch", {"policy": "fraud", "items": items})[
            "items"
        ]
        assert all(one["probabilities"] == approx(first["probabilities"]) for one in others)
        shown = api.post("/v1/evaluate/explanation", {"policy": "fraud", "evidence": said})
        odds = 0.25 * prod(one["counted_ratio"] for one in shown["observations"])
        assert odds / (1 + odds) == approx(first["probability"])


def test_it_all_replays_after_erasure_and_names_only_published_origins(ready):
    for source in "bench-3", "a private person", "wire":
        ready.report(source=source)
    ready.put_test(origins=ORIGINS, echoes=ECHOES, damping={"scale": 1, "overlap": 0.2})
    ready.post("/v1/reweighings", {"reason": "Origins are known", "policy": "fraud"})
    ready.report(source="outlet-2", id="gone")
    ready.report(source="2", result="negative")
    ready.retract("c1", "gone")
    heard = log(12 * 18 * 18 * 9.5) / log(18)
    assert ratio(ready.case()) == approx((12 * 18 * 18 / 9.5) ** (1 / (1 + 0.2 * (heard - 1))))
    ready.verify()
    ready.post(case_path("c1", "erasure"), {"reason": "Asked"})
    lines = ready.export()
    ready.verify(lines)
    assert b"private person" not in b"".join(lines)


@on_sqlite
@pytest.mark.parametrize(
    ("fields", "pointer"),
    [
        ({"origins": {"a": {"ratios": {"maybe": 2}}}}, "/origins/a"),
        ({"origins": {"a": {}}}, "/origins/a"),
        ({"origins": {"a": {"sensitivity": 0.5}}}, "/origins/a/specificity"),
        ({"echoes": [*ECHOES, {"origins": ["WIRE", "b"], "reason": "r"}]}, "/echoes/1/origins"),
        ({"damping": {"scale": 1, "overlap": 0, "caps": {"yes": 9, "up": 9}}}, "/damping/caps"),
    ],
)
def test_a_fault_in_them_is_named(api, fields, pointer):
    body = {"sensitivity": 0.9, "specificity": 0.9, "provenance": PROVENANCE, **fields}
    refusal = api.put("/v1/tests/t", body, status=422)
    assert refusal["errors"][0]["pointer"].startswith(pointer)


@on_sqlite
def test_of_a_state_the_latest_that_any_echo_said_stands(ready):
    ready.put_test(echoes=ECHOES, latest_wins=True)
    for source in "wire", "outlet-1":
        ready.report(source=source, observed_at="2026-01-01T00:00:00Z")
    later = {"result": "negative", "observed_at": "2026-01-02T00:00:00Z"}
    outlet = ready.with_role("reporter", sources=["outlet-1"])
    outlet.report(source="outlet-1", status=403, **later)
    assert ratio(ready.report(source="wire", **later)["case"]) == approx(1 / 9.5)
    assert [one["status"] for one in ready.evidence()] == ["superseded", "superseded", "standing"]
    ready.verify()


@on_sqlite
def test_a_given_never_reverses_an_origins_own_record(ready):
    ready.put_test("other")
    given = [{"test": "other", "result": "positive", "ratios": {"positive": 2}}]
    ready.put_test(given=given, origins={"contrary": {"sensitivity": 0.1, "specificity": 0.1}})
    ready.report(test="other")
    assert ready.report(source="contrary")["reports"][0]["applied_ratio"] == approx(1 / 9)


@on_sqlite
def test_a_cap_of_one_leaves_no_weight(ready):
    ready.put_test(damping={"scale": 1, "overlap": 0, "caps": {"yes": 1, "no": 30}})
    ready.report()
    assert ready.explanation()["probability"] == approx(0.01)
