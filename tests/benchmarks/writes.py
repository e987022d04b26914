"""Reports a second, singly and in batches, beside the textbook service."""

import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from statistics import median

from tests.benchmarks import harness, load
from tests.benchmarks.harness import BATCH, random_reports, show
from tests.support.postgres import free_port

CASES = 20_000


@contextmanager
def textbook(database_url):
    with tempfile.TemporaryDirectory() as folder:
        url = database_url or f"sqlite:///{folder}/textbook.db"
        variables = {"TEXTBOOK_URL": url.replace("postgresql:", "postgresql+psycopg:")}
        here, port = Path(__file__).parent, free_port()
        subprocess.run(
            [sys.executable, here / "textbook.py"], env=os.environ | variables, check=True
        )
        options = ["-w", "2", "-b", f"127.0.0.1:{port}", "--chdir", here, "--no-control-socket"]
        with harness.peer(
            [sys.executable, "-m", "gunicorn", *options, "textbook:app"], port, **variables
        ):
            yield port


def run(options):
    show("Writes", "per second", "× textbook", "p99 ms")
    with harness.databases(options.databases) as makers:
        for name, new in makers.items():
            with (
                textbook(new()) as port,
                harness.deciban(new()) as single,
                harness.deciban(new()) as batched,
            ):
                _compare(name, port, single, batched, options)


def _compare(name, port, single, batched, options):
    theirs = harness.singles(random_reports(CASES), key="bench")
    ours = harness.singles(random_reports(CASES))
    batches = harness.batches(random_reports(CASES))
    rounds = []
    for _ in range(options.rounds + 1):
        baseline = load.run(port, theirs, 16, options.seconds)
        one_by_one = load.run(single.port, ours, 16, options.seconds)
        harness.settle(single)
        made = list(islice(batches, 25 * options.seconds))
        together = load.run(batched.port, made, 2, options.seconds, harness.all_created)
        together.rate *= BATCH
        harness.settle(batched)
        rounds.append((baseline, one_by_one, together))
    del rounds[0]  # the warm-up
    for column, label in enumerate(["textbook", "single reports", "batches of 1,000"]):
        show(
            f"  {name}, {label}",
            median(results[column].rate for results in rounds),
            median(results[column].rate / results[0].rate for results in rounds),
            median(results[column].p99 for results in rounds),
        )
