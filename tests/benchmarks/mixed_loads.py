"""The loads of `mixed`.

Each prepares a server and yields a function. That puts the load on, until the time that it is given
or the end of its work, and returns a line on how the load itself fared.
"""

import signal
import socket
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import islice

import psycopg
import requests

from deciban.cases.times import format_time
from tests.benchmarks import harness, load
from tests.support.api import ADMIN_KEY, PROVENANCE, RATES
from tests.support.receiver import Receiver
from tests.support.server import eventually

COPIES = 45_000
EVENTS = 3000
PATIENCE = 15
"""Seconds that a load waits for a reply, or for its work to be done."""

REPORT = {"policy": "fraud", "test": "t0", "result": "positive", "source": "gauge"}


@dataclass(frozen=True)
class Load:
    prepared: Callable
    databases: tuple[str, ...]
    workers: int
    """One, where the load must fall on the same worker as the writes."""


LOADS = {}


def scenario(databases=("sqlite", "postgresql"), workers=2):
    def register(prepare):
        name = prepare.__name__.replace("_", "-")
        LOADS[name] = Load(contextmanager(prepare), databases, workers)

    return register


@scenario()
def explanations(server):
    """24 at once after a restart, each under a policy that no worker has read yet."""
    names = [f"cold{number}" for number in range(24)]
    for name in names:
        server.put_policy(name)
        server.report(name, policy=name, test="t0")
    server.kill()
    server.start()

    def explain(name):
        return _call(server, "GET", f"/v1/cases/{name}/explanation")

    with ThreadPoolExecutor(len(names)) as pool:
        yield lambda end: _summary("explanations", pool.map(explain, names))


@scenario(workers=1)
def exports(server):
    """Eight, each read at 200 kB/s, of a trail much larger than the sockets' buffers."""
    _fill(server, islice(harness.random_reports(2000, prefix="e"), 10_000))
    asked = _head("GET", "/v1/audit/export")

    def download(end):
        with _connect(server) as client, client.makefile("rb") as reply:
            client.sendall(asked)
            received = 0
            while time.monotonic() < end:
                received += len(reply.read(20_000))
                time.sleep(0.1)
            return received

    with ThreadPoolExecutor(8) as pool:
        yield lambda end: f"8 exports gave {sum(pool.map(download, [end] * 8)) // 1000:,} kB"


@scenario()
def stalled_uploads(server):
    """Half have no key, and so are refused with their bodies unread."""
    with ExitStack() as stack:

        def stall(end):
            for key in [ADMIN_KEY, "none"] * 10:
                head = _head("POST", "/v1/evidence/batch", key, "Content-Length: 1000\r\n")
                stack.enter_context(_connect(server)).sendall(head + b"{")
            return _summary("/healthz", _until(end, 0.2, lambda: _call(server, "GET", "/healthz")))

        yield stall


@scenario()
def http10(server):
    """A client that keeps its socket after each reply."""
    with ExitStack() as stack:

        def ask():
            client = stack.enter_context(_connect(server))
            client.sendall(b"GET /healthz HTTP/1.0\r\n\r\n")
            return client.recv(4096)

        yield lambda end: f"{len(_until(end, 0.5, ask))} sockets kept"


@scenario()
def expiry(server):
    """A case is read while its copies, spread over an hour, expire one by one."""
    server.put_test("lapsing", expires_after=3600)

    def copy(number):  # the oldest come last, so that none expires while the others are loaded
        observed_at = format_time(time.time_ns() // 1000 - 3_600_000_000 * number // COPIES)
        return _copy(number) | {"test": "lapsing", "observed_at": observed_at}

    _fill(server, map(copy, range(COPIES)))
    yield _reading(server, "/v1/cases/long")


@scenario()
def apply(server):
    """1,000 tests, as a dry run and then in earnest."""
    tests = {f"new{number}": RATES | {"provenance": PROVENANCE} for number in range(1000)}
    paths = "/v1/configuration?dry_run=true", "/v1/configuration"
    yield lambda end: _summary("calls", [_call(server, "POST", p, {"tests": tests}) for p in paths])


@scenario()
def backfill(server):
    """A batch of 10,000 reports of 900 observations, on a case that gets a report a second."""
    items = [_copy(number) | {"origin": f"o{number % 900}"} for number in range(10_000)]
    server.report("long", test="t0")

    def fill(end):
        batch = pool.submit(_call, server, "POST", "/v1/evidence/batch", {"items": items})
        live = []
        while not batch.done():
            time.sleep(1 if live else 0.3)
            live.append(pool.submit(_call, server, "POST", "/v1/cases/long/evidence", REPORT))
        live = [one.result() for one in live]
        return f"{_summary('batch', [batch.result()])}; {_summary('live reports', live)}"

    with ThreadPoolExecutor(PATIENCE + 2) as pool:
        yield fill


@scenario(databases=("postgresql",), workers=1)
def locked_row(server):
    """Another session holds one case's row, and one write waits for it."""
    server.report("held", test="t0")

    def hold(end):
        with psycopg.connect(server.env["DECIBAN_DATABASE_URL"]) as connection:
            connection.execute("SELECT 1 FROM cases WHERE id = 'held' FOR UPDATE")
            waiting = pool.submit(_call, server, "POST", "/v1/cases/held/evidence", REPORT)
            time.sleep(max(0, end - time.monotonic()))
        return _summary("waiting write", [waiting.result()])

    with ThreadPoolExecutor(1) as pool:
        yield hold


@scenario()
def hanging_receiver(server):
    """It hangs on one event in 100."""
    with Receiver() as receiver:
        deliver = _backlog(server, receiver)
        receiver.hangs_on = lambda body: b'00","seq"' in body
        receiver.answering.clear()
        yield lambda end: deliver(receiver.accepted, EVENTS * 99 // 100, end + PATIENCE)


@scenario()
def dripping_receiver(server):
    """The body of each reply comes a byte at a time, and never ends."""
    with Receiver() as receiver:
        deliver = _backlog(server, receiver)
        receiver.drips = "body"
        yield lambda end: deliver(receiver.attempts, EVENTS, end)


@scenario()
def sighup(server):
    def reload(end):
        old, started = set(server.worker_pids()), time.monotonic()
        server.process.send_signal(signal.SIGHUP)
        eventually(lambda: old.isdisjoint(server.worker_pids()), 3 * PATIENCE)
        return f"the old workers ended in {time.monotonic() - started:.1f} s"

    yield reload


@scenario()
def as_of(server):
    """A long case is read as it stood just before its last report."""
    _fill(server, map(_copy, range(COPIES)))
    yield _reading(server, f"/v1/cases/long?as_of={server.case('long')['seq'] - 1}")


def _copy(number):
    return REPORT | {"case": "long", "id": str(number)}


def _fill(server, reports):
    load.run(server.port, harness.batches(reports), 1, 3600, harness.all_created)
    # Not to zero, which a case that keeps expiring may never reach.
    eventually(lambda: harness.gauge(server, "deciban_sealing_lag_seconds") < 0.3)


def _backlog(server, receiver):
    """Queue events behind a pause. What it returns ends the pause, and counts their arrival."""
    receiver.status, receiver.headers = 429, {"Retry-After": "3600"}
    hook = server.post("/v1/webhooks", {"url": receiver.url})
    _fill(server, (REPORT | {"case": f"event{number:04}"} for number in range(EVENTS)))
    eventually(lambda: server.items("/v1/webhooks")[0]["status"] == "paused")
    receiver.status, receiver.headers, receiver.attempts = 204, {}, []

    def deliver(messages, enough, end):
        def arrived():
            return len({body for body, _ in list(messages) if b'"case":"event' in body})

        started = time.monotonic()
        server.post(f"/v1/webhooks/{hook['id']}/retry")
        while time.monotonic() < end and arrived() < enough:
            time.sleep(0.2)
        return f"{arrived():,} of {EVENTS:,} events arrived in {time.monotonic() - started:.1f} s"

    return deliver


def _reading(server, path):
    return lambda end: _summary("reads", _until(end, 0.1, lambda: _call(server, "GET", path)))


def _until(end, pause, action):
    results = [action()]
    while time.monotonic() + pause < end:
        time.sleep(pause)
        results.append(action())
    return results


def _call(server, method, path, body=None):
    """The status, and the seconds taken."""
    status, started = "no reply", time.monotonic()
    with suppress(requests.RequestException), requests.Session() as session:
        session.trust_env, session.headers["Authorization"] = False, f"Bearer {ADMIN_KEY}"
        status = session.request(method, server.url + path, json=body, timeout=PATIENCE).status_code
    return status, time.monotonic() - started


def _summary(what, calls):
    statuses, seconds = zip(*calls, strict=True)
    counts = ", ".join(f"{times} × {status}" for status, times in Counter(statuses).items())
    return f"{what}: {counts}, the slowest in {max(seconds):.2f} s"


def _connect(server):
    return socket.create_connection(("127.0.0.1", server.port), PATIENCE)


def _head(method, path, key=ADMIN_KEY, more=""):
    return (
        f"{method} {path} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {key}\r\n{more}\r\n".encode()
    )
