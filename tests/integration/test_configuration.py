"""What is read of tests and policies can be sent back."""

from tests.support.api import POLICY, PROVENANCE, RATES
from tests.support.learning import activate, as_table, on_sqlite, propose, simulate

COSTS = {"allow": {"yes": 100, "no": 0}, "block": {"yes": 0, "no": 25}}


def test_what_is_read_is_unchanged_when_it_is_sent_back(ready):
    ready.put_test("geo", counts={"far": {"yes": 9, "no": 0}, "near": {"yes": 11, "no": 80}})
    ready.put_policy("priced", costs=COSTS, reason="Finance's figures")
    ready.put_policy("own", tests={"late": RATES | {"provenance": PROVENANCE}, "geo": {"cost": 1}})
    activate(ready, propose(ready, "learned", table=as_table(simulate(90, shared=0.25))))
    read = {
        section: {one["name"]: one for one in ready.items(f"/v1/{section}")}
        for section in ("tests", "policies")
    }
    assert read["policies"]["priced"]["reason"] == "Finance's figures"
    for section, versions in read.items():
        for name, version in versions.items():
            assert ready.put(f"/v1/{section}/{name}", version, status=200) == version
    for configuration in read, ready.get("/v1/configuration"):
        items = ready.post("/v1/configuration", configuration)["items"]
        assert [item["changed"] for item in items] == [False] * 6


@on_sqlite
def test_a_configuration_keeps_what_was_learned_and_a_put_replaces_it(api):
    def after_applying(**fields):
        api.post("/v1/configuration", {"policies": {"fraud": POLICY | fields}})
        return api.get("/v1/policies/fraud")

    activate(api, propose(api, table=as_table(simulate(90, shared=0.25))))
    learned = api.get("/v1/policies/fraud")
    priced = after_applying(tests={"T0": {"cost": 3}})
    assert priced["joint"] == learned["joint"] and len(priced["tests"]) == 4
    assert priced["tests"]["T0"] == learned["tests"]["t0"] | {"cost": 3}
    assert after_applying(joint=None).keys().isdisjoint({"joint", "tests"})
    assert after_applying(**learned)["tests"] == learned["tests"]
    assert api.put_policy().keys().isdisjoint({"joint", "tests"})


@on_sqlite
def test_a_reason_is_kept_with_each_version_but_makes_none(ready):
    ready.put_test(reason="Nothing new", status=200)
    assert ready.put_test(specificity=0.9, reason="Q4 audit")["reason"] == "Q4 audit"
    policies = {"fraud": POLICY | {"on_conflict": "hold"}}
    ready.post("/v1/configuration", {"policies": policies, "reason": "No retests"})
    assert [one["reason"] for one in ready.items("/v1/policies/fraud/versions")] == [
        None,
        "No retests",
    ]
