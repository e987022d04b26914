"""Time `deciban import` on a table of cases, twice, and on copies of it to show flat memory.

    python -m tests.benchmarks.importing ../shared/data/phishing.csv [--copies 4]

The table has `case`, `outcome` and a column for each test. The tests are made from its counts.
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

from tests.support.server import Server

# A child's peak memory starts from its parent's, so a small process launches and measures it.
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, file=sys.stderr)
"""


def publish(server, table):
    counts = defaultdict(lambda: defaultdict(Counter))
    outcomes = Counter()
    with table.open(newline="") as file:
        for row in csv.DictReader(file):
            outcome, _ = row.pop("outcome"), row.pop("case")
            outcomes[outcome] += 1
            for test, result in row.items():
                if result:
                    counts[test][result][outcome] += 1
    hypotheses = sorted(outcomes, reverse=True)
    for test, results in counts.items():
        rows = {
            result: {name: seen[name] for name in hypotheses} for result, seen in results.items()
        }
        server.put_test(test, hypotheses=hypotheses, counts=rows)
    shares = {name: outcomes[name] / outcomes.total() for name in hypotheses}
    prior = {"probabilities": shares, "basis": "the table"}
    server.put_policy("table", hypotheses=hypotheses, prior=prior)


def repeat(table, copies, target):
    with target.open("w") as output:
        for copy in range(copies):
            with table.open() as file:
                header = next(file)
                output.write("" if copy else header)
                output.writelines(f"{copy}-{line}" for line in file)
    return target


def measure(server, label, *arguments):
    command = [server.program, "import", *arguments, "--policy", "table", "--json"]
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", LAUNCHER, *command], env=server.env, capture_output=True, text=True
    )
    seconds = time.perf_counter() - start
    assert done.returncode == 0, done.stdout + done.stderr
    summary, (cpu, megabytes) = json.loads(done.stdout), map(float, done.stderr.split())
    print(
        f"{label:<14}{summary['reports']:>12,}{summary['reports_added']:>12,}{seconds:>10.1f}"
        f"{cpu:>14.1f}{megabytes:>14.0f}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("--copies", type=int, default=4)
    parser.add_argument("--database-url")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder, "data"), options.database_url) as server,
    ):
        publish(server, options.table)
        print(f"{'reports':>26}{'added':>12}{'seconds':>10}{'client CPU s':>14}{'client MB':>14}")
        measure(server, "dry run", options.table, "--dry-run")
        measure(server, "first run", options.table)
        measure(server, "second run", options.table)
        larger = repeat(options.table, options.copies, Path(folder, "larger.csv"))
        measure(server, f"{options.copies} copies", larger)


if __name__ == "__main__":
    main()
