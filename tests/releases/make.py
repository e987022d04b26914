"""Records what this version stores, for later ones to open: `python -m tests.releases.make`.

Run it once, at a release. The data is made up, and the signing key signs nothing else.
"""

import json
import os
import tempfile
from pathlib import Path

from deciban import __version__
from tests.benchmarks.evaluation import simulated_history
from tests.support import postgres
from tests.support.receiver import Receiver
from tests.support.server import Server, eventually

HERE = Path(__file__).parent


def answers(api):
    """What users can read back. The wording of messages may change."""
    cases = api.items("/v1/cases")
    found = {
        "cases": cases,
        "evidence": [api.evidence(case["id"]) for case in cases],
        "history": [api.history(case["id"]) for case in cases],
        "tests": api.items("/v1/tests"),
        "policies": [api.get(f"/v1/policies/{name}") for name in ("fraud", "plates")],
    }
    return json.loads(json.dumps(found), object_hook=_without_message)


def _without_message(members):
    return {name: value for name, value in members.items() if name != "message"}


def populate(server):
    """Every form of test, every feature of a policy, and every kind of entry."""
    faults = ["crack", "stain", "good"]
    server.put_test(repeat_overlap=0.5)
    server.put_test("geo", counts={"far": {"yes": 9, "no": 0}, "near": {"yes": 11, "no": 80}})
    server.put_test(
        "look", given=[{"test": "velocity", "result": "positive", "ratios": {"positive": 2}}]
    )
    server.put_test(
        "gauge",
        ratios={"out": 30, "ok": 0.2},
        intervals={"out": [10, 90]},
        latest_wins=True,
        bins=[{"result": "ok", "below": 10}, {"result": "out"}],
    )
    server.put_test("brief", expires_after=3e9)
    server.put_test(
        "camera",
        hypotheses=faults,
        likelihoods={"dark": dict(zip(faults, (0.2, 0.9, 0.05), strict=True))},
    )
    server.put_policy(
        segments={"new": {"probability": 0.1, "low": 0.05, "high": 0.2, "basis": "first month"}},
        groups=[{"name": "g", "tests": ["velocity", "geo"], "overlap": 0.3, "reason": "one feed"}],
        tests={"geo": {"if_absent": "near", "cost": 1}},
        independent_sources=["bus"],
        on_conflict="hold",
    )
    rows = {"ship": (50, 10, 0), "scrap": (8, 8, 8)}
    server.put_policy(
        "plates",
        hypotheses=faults,
        prior={"probabilities": dict(zip(faults, (0.1, 0.2, 0.7), strict=True)), "basis": "b"},
        costs={action: dict(zip(faults, row, strict=True)) for action, row in rows.items()},
    )
    table = server.log.with_suffix(".csv")
    findings = simulated_history(table, 1500, tests=10)
    server.run("learn", table, "--policy", "learned", "--activate")
    assert "joint" in server.get("/v1/policies/learned")
    server.report("learned", policy="learned", findings=findings[0])
    server.report("plate 7/é", policy="plates", test="camera", result="dark", details={"line": 2})
    for case in "kept", "erased":
        server.report(case, segment="new", id="a")
        server.report(case, source="bus", origin="gateway")
        server.report(
            case, source="lab", findings={"velocity": "positive", "geo": "far", "look": "positive"}
        )
        for day, value in enumerate([12, 9.5], start=1):
            server.report(case, test="gauge", value=value, observed_at=f"2026-01-0{day}T00:00:00Z")
        server.report(case, test="brief", observed_at="2026-01-01T00:00:00Z")
        server.retract(case, "a")
    server.put_test("brief", expires_after=60)
    server.post("/v1/reweighings", {"reason": "it goes stale sooner"})
    server.post("/v1/retractions", {"test": "brief", "reason": "expired, and wrong too"})
    server.post(
        "/v1/cases/kept/decision",
        {"action": "allow", "seq": server.case("kept")["seq"], "reason": "r"},
    )
    server.post("/v1/cases/kept/outcome", {"hypothesis": "no"})
    server.post("/v1/cases/erased/erasure", {"reason": "asked"})
    server.with_role("auditor")
    server.delete("/v1/keys/auditor")
    with Receiver() as receiver:
        server.delete(f"/v1/webhooks/{server.post('/v1/webhooks', {'url': receiver.url})['id']}")


def record(folder, database_url):
    with (
        tempfile.TemporaryDirectory() as scratch,
        Server(Path(scratch, "data"), database_url, DECIBAN_WEBHOOK_ALLOW="127.0.0.1/32") as server,
    ):
        populate(server)
        eventually(lambda: server.get("/readyz")["sealing_lag"] == 0)
        server.run("backup", folder, PATH=f"{postgres.programs()}:{os.environ['PATH']}")
        server.run("audit", "export", "--output", folder / "trail.jsonl")
        server.run("audit", "export", "--output", folder / "one-case.jsonl", "--case", "kept")
        (folder / "answers.json").write_text(json.dumps(answers(server)) + "\n")
    folder.chmod(0o755)
    for file in folder.iterdir():
        file.chmod(0o644)


if __name__ == "__main__":
    with postgres.Cluster() as cluster:
        record(HERE / __version__ / "sqlite", None)
        record(HERE / __version__ / "postgresql", cluster.new_database())
