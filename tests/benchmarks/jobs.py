"""Commands and long calls, at a usual size and at ten times that."""

import os
import subprocess
import time
from itertools import islice

from tests.benchmarks import harness, load
from tests.benchmarks.evaluation import simulated_history
from tests.benchmarks.harness import random_reports, show


def run(options):
    """The larger size makes over a million entries by default."""
    sizes = options.cases // 10, options.cases
    with harness.databases(options.databases) as makers:
        for name, new in makers.items():
            small, large = (_measure(new(), cases) for cases in sizes)
            show(f"{name}, by number of cases", *(f"{cases:,}" for cases in sizes), "ratio")
            for label in small:
                show(f"  {label}", small[label], large[label], large[label] / small[label])


def _command(server, *arguments):
    """Seconds, and the most memory that it held, in MB."""
    started, command = time.perf_counter(), [server.program, *map(str, arguments)]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=server.env, **quiet) as process:
        peak = 0.0
        while os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is None:
            peak = max(peak, harness.family_megabytes(process.pid))
            time.sleep(0.02)
    assert process.returncode == 0, arguments
    return time.perf_counter() - started, peak


def _measure(database_url, cases):
    found = {}

    def seconds(label, action):
        found[f"{label}, s"] = harness.milliseconds(action) / 1000

    def command(label, *arguments, entries=None):
        taken, found[f"{label}, its MB"] = _command(server, *arguments)
        found[f"{label}, {'entries a second' if entries else 's'}"] = (
            entries / taken if entries else taken
        )

    with harness.deciban(database_url) as server:
        folder = server.log.parent
        gauged = (
            {**r, "case": f"c{n}", "source": "gauge"} for n, r in enumerate(random_reports(1))
        )
        load.run(server.port, harness.batches(islice(gauged, cases)), 2, 3600)
        load.run(server.port, harness.batches(islice(random_reports(cases), 8 * cases)), 2, 3600)
        harness.settle(server)
        entries = harness.gauge(server, "deciban_sealed_entries")
        trail, key = folder / "trail.jsonl", server.send("GET", "/v1/audit/key").text
        command("export", "audit", "export", "--output", trail, entries=entries)
        command("verify", "audit", "verify", trail, "--key", key, entries=entries)
        trail.unlink()
        command("live check", "audit", "check", entries=entries)
        draft = _draft(server) | {"limit": cases}
        seconds("backtest", lambda: server.post("/v1/policies/fraud/backtest", draft))
        seconds("calibration", lambda: server.get("/v1/policies/fraud/calibration", limit=cases))
        server.kill()
        seconds("start-up", server.start)

        def retract():
            reply = server.post("/v1/retractions", {"source": "gauge", "reason": "drift"})
            assert (reply["cases"], reply["complete"]) == (cases, True)

        seconds("retract one source from every case", retract)
        found["largest worker since start-up, MB"] = max(
            harness.megabytes(pid, "VmHWM") for pid in server.worker_pids()
        )
        table = folder / "history.csv"
        simulated_history(table, cases // 10, tests=30)
        command("learn, a row for ten cases", "learn", table, "--policy", "learned", "--activate")
        command("import them, 30 reports a row", "import", table, "--policy", "learned")
    return found


def _draft(server):
    policy = server.get("/v1/policies/fraud")
    draft = {name: policy[name] for name in ("prior", "default_action")}
    return {"policy": draft | {"thresholds": [{"action": "review", "probability": 0.05}]}}
