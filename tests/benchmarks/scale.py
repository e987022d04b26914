"""Whether each call stays as fast, and each worker as small, as the data grows."""

import threading
from itertools import islice
from pathlib import Path
from random import Random

import psycopg

from tests.benchmarks import harness, load
from tests.benchmarks.harness import random_reports, show

SMALL = 20_000
REPORTS_A_CASE = 10
COPY = {"policy": "fraud", "test": "t0", "result": "positive", "origin": "bulletin"}

# Filters that are each common but never coincide, and prefixes that very many cases share.
AWKWARD = (
    "action=allow&min_probability=0.1",
    "test=t3&action=block&max_probability=0.5",
    "id_prefix=p",
    "id_prefix=p0",
)


def run(options):
    with harness.databases(options.databases) as makers:
        for name, new in makers.items():
            with harness.deciban(new()) as small, harness.deciban(url := new()) as large:
                _fill(small, SMALL)
                print(f"{name}: loading {options.reports:,} reports", flush=True)
                _fill(large, options.reports, watch=True)
                show("  bytes stored for each report", _bytes(large, url) / options.reports)
                show(f"{name}, milliseconds", f"{SMALL:,}", f"{options.reports:,}", "ratio")
                ours, theirs = _calls(small, SMALL), _calls(large, options.reports)
                for label in ours:
                    _compare(label, ours[label], theirs[label])
                _copies(small)


def _fill(server, reports, watch=False):
    """In ten parts, each on its own cases, after a few cases that rare filters must find."""
    server.put_policy("rare", default_action="hold")
    server.put_test("rare")
    server.oldest = server.report("rare0", policy="rare", test="rare")["case"]
    for number in range(1, 121):
        for source in "rare", "rare-too":
            server.report(
                f"rare{number}", policy="rare", test="rare", source=source, result="negative"
            )
        server.post(f"/v1/cases/rare{number}/outcome", {"hypothesis": "no"})
    lags, sizes, done = [0.0], [], threading.Event()

    def sample():
        while not done.wait(0.5):
            lags.append(harness.gauge(server, "deciban_sealing_lag_seconds"))

    threading.Thread(target=sample, daemon=True).start()
    part = reports // 10
    for number in range(10):
        feed = islice(random_reports(part // REPORTS_A_CASE, number, f"p{number}-"), part)
        load.run(server.port, harness.batches(feed), 2, 3600, harness.all_created)
        sizes.append(max(map(harness.megabytes, server.worker_pids())))
    done.set()
    harness.settle(server)
    if watch:
        show("  longest sealing lag under batches, seconds", max(lags))
        show("  MB a worker at 10%, 50% and 100% of the load", sizes[0], sizes[4], sizes[-1])


def _bytes(server, url):
    if not url:
        return float(Path(server.data_dir, "deciban.db").stat().st_size)
    with psycopg.connect(url) as connection:
        return float(
            connection.execute("SELECT pg_database_size(current_database())").fetchone()[0]
        )


def _calls(server, reports):
    random, cases = Random(0), reports // 10 // REPORTS_A_CASE
    middle = server.case("p5-1")["opened_at"]

    def get(url):
        drawn = Random(url)  # the same call draws the same cases, and other calls draw others

        def call():
            path = url.format(f"p{drawn.randrange(10)}-{drawn.randrange(cases)}")
            assert server._transport("GET", path, None, headers).status in (200, 404)

        return call

    headers = {"Authorization": f"Bearer {server.key}"}
    writes = harness.singles(
        r | {"case": f"p{random.randrange(10)}-{r['case'][1:]}"} for r in random_reports(cases)
    )
    filters = (
        "",
        *("policy=fraud", "policy=rare", "action=review", "action=hold", "status=open"),
        *(
            "status=resolved",
            "flag=duplicate",
            "flag=repeat",
            "flag=learned",
            "test=t3",
            "test=rare",
        ),
        *(
            "source=s1",
            "source=rare",
            "min_probability=0.5",
            "max_probability=0.001",
            "id_prefix=rare",
        ),
        *(f"since={middle}", f"until={middle}", "order=probability&status=open"),
        *(f"{query}&order={order}" for query in AWKWARD for order in ("newest", "probability")),
    )
    return {
        "write": lambda: load.run(server.port, [next(writes)], 1, 1),
        "read": get("/v1/cases/{}"),
        "history": get("/v1/cases/{}/history"),
        "history again, its pages now cached": get("/v1/cases/{}/history"),
        "explanation": get("/v1/cases/{}/explanation"),
        **{
            f"list {query.partition('=2')[0]}": get(f"/v1/cases?limit=20&{query}")
            for query in filters
        },
        **{
            f"trail {q.partition('=2')[0]}": get(f"/v1/audit/search?limit=20&{q}")
            for q in ("kind=key_created", "test=rare", f"policy=fraud&since={middle}")
        },
        "queue page": get("/ui/"),
        "case page": get("/ui/cases/{}"),
    }


def _compare(label, before, after):
    times = [[harness.milliseconds(call, 9) for call in (before, after)] for _ in range(7)]
    one, other = (sorted(column)[3] for column in zip(*times, strict=True))
    show(f"  {label}", one, other, other / one)


def _copies(server):
    """Each copy has an id and a source of its own, which is the hardest kind."""

    def copies(case, start):
        return (
            {**COPY, "case": case, "id": str(n), "source": f"s{n}"} for n in range(start, 10**9)
        )

    load.run(server.port, harness.batches(islice(copies("many", 0), 100_000)), 1, 3600)
    for number in range(63):
        load.run(server.port, harness.batches(islice(copies(f"few{number}", 0), 9)), 1, 60)
    harness.settle(server)
    tenths = harness.singles(next(copies(f"few{number}", 9)) for number in range(63))
    later = harness.singles(copies("many", 100_000))
    calls = (
        lambda feed=feed: load.run(server.port, [next(feed)], 1, 1) for feed in (tenths, later)
    )
    _compare("the 10th copy, and the 100,000th", *calls)
