"""`make bench`. Run it on a quiet machine, and compare figures only within one run."""

import argparse

from tests.benchmarks import evaluation, jobs, mixed, scale, writes

PARTS = {"writes": writes, "evaluation": evaluation, "scale": scale, "jobs": jobs, "mixed": mixed}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", metavar="|".join(PARTS), default=list(PARTS))
parser.add_argument("--databases", nargs="+", default=["sqlite", "postgresql"])
parser.add_argument("--rounds", type=int, default=5)
parser.add_argument("--seconds", type=int, default=3, help="for each contestant in a round")
parser.add_argument("--reports", type=int, default=2_000_000, help="the larger size in `scale`")
parser.add_argument("--cases", type=int, default=100_000, help="the larger size in `jobs`")
parser.add_argument(
    "--loads", nargs="+", choices=mixed.LOADS, default=list(mixed.LOADS), help="those of `mixed`"
)
options = parser.parse_args()
for part in options.parts:
    PARTS[part].run(options)
