"""Evaluation beside two rule engines that add up points, and learned beside declared policies."""

import csv
import json
import shutil
import sys
import tempfile
from contextlib import ExitStack
from itertools import cycle
from math import log
from pathlib import Path
from random import Random
from statistics import median

from tests.benchmarks import harness, load
from tests.benchmarks.harness import BATCH, TESTS, show
from tests.support.api import ADMIN_KEY
from tests.support.postgres import free_port

POINTS = {"positive": log(18), "negative": log(0.1 / 0.95)}
PRIOR, REVIEW, BLOCK = (log(p / (1 - p)) for p in (0.01, 0.1, 0.7))

REGO = f"""
package fraud
points := {json.dumps(dict.fromkeys(TESTS, POINTS))}
score := {PRIOR} + sum([points[test][result] | some test, result in input.findings])
action := "block" if score >= {BLOCK}
else := "review" if score >= {REVIEW}
else := "allow"
decision := {{"score": score, "action": action}}
"""


def zen_app():
    """For gunicorn. One expression node, which is the least that the engine can be given."""
    import zen
    from flask import Flask, request

    terms = (
        f"(findings.{t} == 'positive' ? {POINTS['positive']} : "
        f"(findings.{t} == 'negative' ? {POINTS['negative']} : 0))"
        for t in TESTS
    )
    values = {
        "score": " + ".join([str(PRIOR), *terms]),
        "action": f"$.score >= {BLOCK} ? 'block' : ($.score >= {REVIEW} ? 'review' : 'allow')",
    }
    content = {"expressions": [{"id": k, "key": k, "value": v} for k, v in values.items()]}
    nodes = [
        {"id": "in", "name": "in", "type": "inputNode"},
        {"id": "score", "name": "score", "type": "expressionNode", "content": content},
        {"id": "out", "name": "out", "type": "outputNode"},
    ]
    edges = [
        {"id": a, "sourceId": a, "targetId": b} for a, b in [("in", "score"), ("score", "out")]
    ]
    decision = zen.ZenEngine().create_decision(json.dumps({"nodes": nodes, "edges": edges}))
    app = Flask(__name__)
    app.post("/")(lambda: decision.evaluate(request.get_json())["result"])
    return app


def run(options):
    random = Random(0)
    cases = [
        {
            "findings": {
                t: "positive" if random.random() < 0.3 else "negative"
                for t in random.sample(TESTS, 10)
            }
        }
        for _ in range(BATCH)
    ]
    with ExitStack() as stack:
        server = stack.enter_context(harness.deciban())
        ours = [
            load.request("/v1/evaluate", {"policy": "fraud", **case}, ADMIN_KEY) for case in cases
        ]
        score = server.post("/v1/evaluate", {"policy": "fraud", **cases[0]})["log_odds"]

        show("Ten findings, one case a request", "per second", "ours ÷ this")
        rivals = {"Deciban": (server.port, ours, 16, 1)}
        for label, extra in ("sync workers", []), ("threads, keep-alive", ["--threads", "8"]):
            port = free_port()
            command = [
                sys.executable,
                "-m",
                "gunicorn",
                "-w",
                "2",
                "-b",
                f"127.0.0.1:{port}",
                *extra,
            ]
            stack.enter_context(
                harness.peer([*command, "--no-control-socket", f"{__name__}:zen_app()"], port)
            )
            theirs = [load.request("/", case, "") for case in cases]
            assert (
                abs(json.loads(load.run(port, theirs[:1], 1, 1).last_body)["score"] - score) < 1e-6
            )
            rivals[f"zen-engine behind Flask, {label}"] = port, theirs, 16, 1
        _race(rivals, options)

        show("Ten findings, in bulk", "per second", "ours ÷ this")
        batch = load.request("/v1/evaluate/batch", {"policy": "fraud", "items": cases}, ADMIN_KEY)
        rivals = {"Deciban, batches of 1,000": (server.port, [batch], 2, BATCH)}
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if shutil.which("opa"):
            port = free_port()
            (folder / "fraud.rego").write_text(REGO)
            command = [
                "opa",
                "run",
                "--server",
                "--skip-version-check",
                "--addr",
                f"127.0.0.1:{port}",
            ]
            logs = ["--set", "decision_logs.console=true", "--log-level", "error"]
            stack.enter_context(harness.peer([*command, *logs, folder / "fraud.rego"], port))
            theirs = [
                load.request("/v1/data/fraud/decision", {"input": case}, "") for case in cases
            ]
            reply = json.loads(load.run(port, theirs[:1], 1, 1).last_body)
            assert abs(reply["result"]["score"] - score) < 1e-6 and reply["decision_id"]
            rivals["OPA with decision logs, one a request"] = port, theirs, 16, 1
        else:
            print("  (`opa` is not on the PATH, so it is left out)")
        _race(rivals, options)
        _learned(server, folder / "history.csv", options)


def simulated_history(path, cases, tests=57):
    """Tests that fire together in families, as the rules of a real pipeline do."""
    random, rows = Random(1), []
    for case in range(cases):
        fraud = random.random() < 0.3
        active = [random.random() < (0.5 if fraud else 0.15) for _ in range(8)]
        fired = [random.random() < (0.7 if active[n % 8] else 0.1) for n in range(tests)]
        rows.append({"case": f"h{case}", "outcome": "yes" if fraud else "no"})
        rows[-1] |= {f"rule{n}": "hit" if hit else "miss" for n, hit in enumerate(fired)}
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return [{name: cell for name, cell in row.items() if name.startswith("rule")} for row in rows]


def _learned(server, path, options):
    findings = simulated_history(path, 3000)[:200]
    server.run("learn", path, "--policy", "learned", "--activate")
    assert "joint" in server.get("/v1/policies/learned")
    server.put_policy("declared")

    def rivals(make, connections, each):
        return {
            policy: (server.port, make(policy), connections, each)
            for policy in ("learned", "declared")
        }

    def evaluations(policy):
        return [
            load.request("/v1/evaluate", {"policy": policy, "findings": f}, ADMIN_KEY)
            for f in findings
        ]

    def bulk(policy):
        items = [{"findings": f} for f in findings]
        return [load.request("/v1/evaluate/batch", {"policy": policy, "items": items}, ADMIN_KEY)]

    def writes(policy):
        for number, one in enumerate(cycle(findings)):
            body = {"policy": policy, "findings": one}
            yield load.request(f"/v1/cases/{policy}{number}/evidence", body, ADMIN_KEY)

    for title, *how in (
        ("evaluated", evaluations, 16, 1),
        ("in bulk", bulk, 2, 200),
        ("stored", writes, 16, 1),
    ):
        show(f"57 findings, {title}", "per second", "learned ÷ this")
        _race(rivals(*how), options)


def _race(rivals, options):
    """Each rival is (port, requests, connections, cases a request). The first is the measure."""
    feeds = {name: cycle(r[1]) if isinstance(r[1], list) else r[1] for name, r in rivals.items()}
    rates = {name: [] for name in rivals}
    for _ in range(options.rounds + 1):
        for name, (port, _, connections, each) in rivals.items():
            rates[name].append(
                each * load.run(port, feeds[name], connections, options.seconds).rate
            )
    ours = next(iter(rates.values()))[1:]
    for name, (_, *measured) in rates.items():
        show(
            f"  {name}",
            median(measured),
            median(a / b for a, b in zip(ours, measured, strict=True)),
        )
