from pytest import approx

from tests.support.api import flags


def test_a_report_sent_twice_is_flagged_and_counted_once(api):
    api.put_test(status=201)
    api.put_policy(prior={"probability": 0.01, "low": 0.001, "high": 0.1, "basis": "chargebacks"})
    first = api.report("order-1042", status=201)
    second = api.report("order-1042", status=201)

    (report,), case = second["reports"], second["case"]
    assert (report["likelihood_ratio"], report["applied_ratio"]) == (18.0, 1.0)
    assert flags(report) == ["duplicate"]
    assert report["flags"][0]["related"] == first["reports"][0]["id"]
    assert "`sample`" in report["flags"][0]["message"]
    assert case["probability"] == first["case"]["probability"] == approx(2 / 13)
    assert case["log_odds"] == approx(-1.7047, abs=1e-4)
    assert case["probabilities"] == approx({"yes": 2 / 13, "no": 11 / 13})
    assert case["range"] == approx([0.0177, 0.6667], abs=1e-4)
    assert case["naive_probability"] == approx(0.766, abs=1e-3)
    assert case["decision"] == {"action": "review", "threshold": 0.1, "robust": False}
    assert second["receipt"]["seq"] == 3
    assert api.case("order-1042").items() >= case.items()
    assert [step["kind"] for step in api.history("order-1042")] == ["opened", *["reported"] * 2]
    assert api.verify().cases == 1


def test_the_same_works_through_a_real_server(server):
    server.put_test()
    server.put_policy()
    server.report()
    assert flags(server.report()["reports"][0]) == ["duplicate"]
    server.run("audit", "export", "--output", "trail.jsonl")
    key = server.run("audit", "key").stdout.strip()
    assert "Verified 6 entries" in server.run("audit", "verify", "trail.jsonl", "--key", key).stdout
    assert "Verified 6 entries" in server.run("audit", "check").stdout
