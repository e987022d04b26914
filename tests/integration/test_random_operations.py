"""Random operations through the API, against a model simple enough to be read at a glance."""

from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from itertools import count
from math import inf, log

from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test
from pytest import approx

from deciban.actions.trail.live_check import check_database
from deciban.settings import Settings
from tests.support.api import ADMIN_KEY, flags
from tests.support.local import LocalApi

# `fresh` counts each origin, `same` discounts them as a whole, `state` takes the latest, and
# `brief` expires.
RULES = {
    "fresh": {"repeat_overlap": 0},
    "same": {},
    "state": {"repeat_overlap": 0, "latest_wins": True},
    "brief": {"repeat_overlap": 0, "expires_after": 1000},
}
CASES, TESTS = st.sampled_from("abc"), st.sampled_from(list(RULES))
ORIGINS, RESULTS = st.sampled_from("xy"), st.sampled_from(["up", "down"])


@dataclass
class ModelCase:
    strength: dict = field(default_factory=dict)
    reports: dict = field(default_factory=dict)
    withdrawn: dict = field(default_factory=dict)
    """When, by test, result and origin."""

    def add(self, id_, test, result, origin, when):
        if test == "state" or when > self.withdrawn.get((test, result, origin), -inf):
            self.reports[id_] = test, result, origin, when

    def log_odds(self, now):
        total = log(1 / 99)
        for test, strength in self.strength.items():
            mine = [r[1:] for r in self.reports.values() if r[0] == test]
            if test == "brief":
                mine = [r for r in mine if now - r[2] < 1000]
            if test == "state":
                mine = {r[1]: r for r in sorted(mine, key=lambda r: r[2])}.values()
            origins = Counter()
            for result, origin in {one[:2] for one in mine}:
                origins[origin] += log(strength if result == "up" else 0.3)
            kept = 1
            if test == "same" and origins:
                sides = [[abs(w) for w in origins.values() if w * sign > 0] for sign in (1, -1)]
                kept = max(max(sides, key=sum)) / sum(max(sides, key=sum))
            total += kept * sum(origins.values())
        return total


class Operations(RuleBasedStateMachine):
    def __init__(self, settings):
        super().__init__()
        self.api, self.cases, self.strength = LocalApi(settings), {}, {}
        self.ids, self.now, self.sent = count(), 0, []
        for test in RULES:
            self.revise(test, 4)
        self.api.put_policy()

    @rule(test=TESTS, strength=st.sampled_from([2, 4, 30]))
    def revise(self, test, strength):
        self.strength[test] = strength
        self.api.put_test(test, ratios={"up": strength, "down": 0.3}, **RULES[test])

    @rule(
        reports=st.lists(
            st.tuples(CASES, TESTS, RESULTS, ORIGINS, st.sampled_from([0, 500, 1200])),
            min_size=1,
            max_size=6,
        )
    )
    def report(self, reports):
        items = []
        for case, test, result, origin, age in reports:
            serial = next(self.ids)
            self.api.wait(0.001)  # no two reports tie
            model = self.cases.setdefault(case, ModelCase())
            model.strength.setdefault(test, self.strength[test])
            model.add(str(serial), test, result, origin, self.now - age + serial * 1e-6)
            fields = {"test": test, "result": result, "origin": origin, "id": str(serial)}
            fields["source"] = "st"[serial % 2]
            items.append(
                {"case": case, "policy": "fraud", "observed_at": self.api.time(-age), **fields}
            )
        replies = self.api.post("/v1/evidence/batch", {"items": items})["items"]
        self.sent += zip(items, replies, strict=True)

    @rule(pick=st.integers(0, 99))
    def resend(self, pick):
        if self.sent:
            item, first = self.sent[pick % len(self.sent)]
            assert self.api.report(**item, status=200) | {"status": 201} == first

    @rule(pick=st.integers(0, 99))
    def retract(self, pick):
        if self.sent:
            item, _ = self.sent[pick % len(self.sent)]
            self.api.retract(item["case"], item["id"])
            self.cases[item["case"]].reports.pop(item["id"], None)

    @rule(origin=ORIGINS)
    def retract_an_origin(self, origin):
        assert self.api.post("/v1/retractions", {"origin": origin, "reason": "r"})["complete"]
        for model in self.cases.values():
            gone = [report[:3] for report in model.reports.values() if report[2] == origin]
            model.withdrawn |= dict.fromkeys(gone, self.now + (next(self.ids) - 0.5) * 1e-6)
            model.reports = {id_: r for id_, r in model.reports.items() if r[2] != origin}

    @rule()
    def reweigh(self):
        assert self.api.post("/v1/reweighings", {"reason": "r"})["complete"]
        for model in self.cases.values():
            model.strength = {test: self.strength[test] for test in model.strength}

    @rule()
    def wait(self):
        self.now += 700
        self.api.wait(700)

    @rule(case=CASES, resolve=st.booleans())
    def decide(self, case, resolve):
        if case in self.cases:
            taken = {"action": "hold", "reason": "r", "seq": self.api.case(case)["seq"]}
            self.api.post(f"/v1/cases/{case}/decision", taken)
            if resolve:
                self.api.post(f"/v1/cases/{case}/outcome", {"hypothesis": "no"})

    @rule(case=CASES)
    def erase(self, case):
        status = 201 if self.cases.pop(case, None) else 404
        self.api.post(f"/v1/cases/{case}/erasure", {"reason": "r"}, status=status)
        self.api.delete(f"/v1/cases/{case}/erasure", status=204 if status == 201 else 404)
        self.sent = [sent for sent in self.sent if sent[0]["case"] != case]

    @invariant()
    def the_service_agrees_with_the_model(self):
        served = {case["id"]: case["log_odds"] for case in self.api.items("/v1/cases")}
        assert served == approx({id_: m.log_odds(self.now) for id_, m in self.cases.items()})

    @invariant()
    def a_case_has_the_flags_of_its_standing_reports(self):
        for case in self.api.items("/v1/cases"):
            standing = [r for r in self.api.evidence(case["id"]) if r["status"] == "standing"]
            assert set(case["flags"]) == {kind for report in standing for kind in flags(report)}

    def teardown(self):
        with closing(self.api.service.database):
            self.api.seal()
            check_database(self.api.service, self.api.signing_key.verifier, None)


def test_random_operations_match_the_model_and_replay(tmp_path, database_url, new_database, stress):
    numbers = count()

    def machine():
        url = new_database()
        return Operations(Settings(tmp_path / str(next(numbers)), url, ADMIN_KEY))

    size = hypothesis_settings(max_examples=120 if stress else 6, stateful_step_count=50)
    run_state_machine_as_test(machine, settings=size)
