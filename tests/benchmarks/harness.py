"""What the benchmarks share: servers, the workload, and printing."""

import os
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from random import Random
from statistics import median

import requests

from tests.benchmarks import load
from tests.support import postgres
from tests.support.api import ADMIN_KEY
from tests.support.server import Server, eventually

TESTS = [f"t{number}" for number in range(20)]
SOURCES = [f"s{number}" for number in range(5)]
BATCH = 1000

_ids = count()


@contextmanager
def databases(names):
    """By name, a function that gives a new database's URL, which for SQLite is None."""
    makers = {"sqlite": lambda: None} if "sqlite" in names else {}
    if "postgresql" not in names or not postgres.programs():
        yield makers
        return
    with postgres.Cluster() as cluster:
        yield makers | {"postgresql": cluster.new_database}


@contextmanager
def deciban(database_url=None, **settings):
    """With its defaults, and the baseline's 20 tests, prior and thresholds."""
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder, "data"), database_url, **settings) as server,
    ):
        for test in TESTS:
            server.put_test(test)
        server.put_policy()
        eventually(lambda: gauge(server, "deciban_sealed_entries"))
        yield server


@contextmanager
def peer(command, port, **variables):
    """Another server, ready once it answers anything."""

    def answers():
        with suppress(requests.ConnectionError):
            return requests.get(f"http://127.0.0.1:{port}/", timeout=10) is not None

    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=os.environ | variables, **quiet) as process:
        try:
            eventually(answers)
            time.sleep(1)  # for its second worker
            yield
        finally:
            process.terminate()


def random_reports(cases, seed=0, prefix="c"):
    """Endless reports with ids, each on a random one of `cases` cases."""
    random = Random(seed)
    while True:
        yield {
            "case": f"{prefix}{random.randrange(cases)}",
            "id": f"{random.getrandbits(32):08x}-{next(_ids)}",
            "policy": "fraud",
            "test": random.choice(TESTS),
            "result": "positive" if random.random() < 0.3 else "negative",
            "source": random.choice(SOURCES),
        }


def singles(reports, key=ADMIN_KEY):
    for report in reports:
        yield load.request(f"/v1/cases/{report.pop('case')}/evidence", report, key)


def batches(reports):
    while True:
        items = [report for _, report in zip(range(BATCH), reports, strict=False)]
        if not items:
            return
        yield load.request("/v1/evidence/batch", {"items": items}, ADMIN_KEY)


def all_created(body):
    assert body.count(b'{"status":201,') == BATCH, body[:500]


def gauge(server, name):
    lines = server.send("GET", "/metrics").text.splitlines()
    return next(float(line.split()[1]) for line in lines if line.startswith(f"{name} "))


def settle(server):
    """Let the sealer finish, so that its work is not charged to the next contestant."""
    eventually(lambda: gauge(server, "deciban_sealing_lag_seconds") == 0, 600)


def megabytes(pid, field="VmRSS"):
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split(f"{field}:")[1].split()[0]) / 1024


def family_megabytes(pid):
    """Of a process and its children now, or 0 for any that has just ended."""
    with suppress(OSError, IndexError):
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        return megabytes(pid) + sum(map(family_megabytes, children))
    return 0.0


def milliseconds(action, times=1):
    """The median."""
    taken = []
    for _ in range(times):
        started = time.perf_counter()
        action()
        taken.append(time.perf_counter() - started)
    return 1000 * median(taken)


def show(*cells):
    texts = [
        f"{cell:,.{0 if cell >= 100 else 2}f}" if isinstance(cell, float) else str(cell)
        for cell in cells
    ]
    print(f"{texts[0]:<66}" + "".join(f"{text:>14}" for text in texts[1:]), flush=True)
