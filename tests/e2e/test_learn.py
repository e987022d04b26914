import json
import os
import signal
import subprocess

import numpy as np
import pytest

from tests.support.learning import as_table, simulate
from tests.support.server import Server, eventually


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)  # the next is on SQLite
def test_one_command_goes_from_a_table_to_a_working_policy(server, tmp_path):
    random = np.random.default_rng(0)
    bad = random.random(150) < 0.3
    rows = [
        f"u{n},{'Yes' if is_bad else 'No'},{random.normal(10 + is_bad, 0.4):.3f},"
        f"{'dark' if random.random() < 0.2 + 0.6 * is_bad else 'light'},north"
        for n, is_bad in enumerate(bad)
    ]
    file = tmp_path / "units.csv"
    file.write_text("\n".join(["case,outcome,bore,shade,site", *rows]))

    shown = server.run("learn", file, "--policy", "qc").stdout
    assert "site: It is constant" in shown and "Plain multiplication" in shown
    assert server.items("/v1/policies") == []
    server.run(*shown.splitlines()[-1].split()[1:])
    findings = {"bore": 11.2, "shade": "dark"}
    reply = server.post("/v1/evaluate", {"policy": "qc", "findings": findings})
    assert (list(reply["probabilities"]), reply["decision"]["action"]) == (["yes", "no"], "block")

    assert "Too little data" in server.run("learn", "--policy", "qc", status=1).stderr
    server.run("import", file, "--policy", "qc", "--ignore", "site")
    again = json.loads(server.run("learn", "--policy", "qc", "--activate", "--json").stdout)
    assert (again["policy_version"], again["report"]["cases"]) == (2, 150)


def test_a_fit_that_is_killed_is_begun_again(tmp_path):
    with Server(tmp_path / "data", workers=1) as server:
        path = "/v1/policies/new/proposals"
        path += "/" + server.post(path, {"table": as_table(simulate(150))})["id"]
        children = ["pgrep", "-P", str(eventually(server.background_pid))]
        child = eventually(lambda: subprocess.run(children, capture_output=True).stdout)
        os.kill(int(child), signal.SIGKILL)
        eventually(lambda: server.get(path)["status"] == "ready")
        assert "fit_stopped" in [line["event"] for line in server.logged()]
