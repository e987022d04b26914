"""Whether steady writes on other cases go on, with no error and little delay, beside each load."""

import os
import signal
import time
from contextlib import suppress
from threading import Timer

from tests.benchmarks import harness, steady
from tests.benchmarks.harness import show
from tests.benchmarks.mixed_loads import LOADS

TARGET = 5
LONGEST = 60
"""Seconds after which a scenario's server is killed, which ends whatever is waiting for it."""


def run(options):
    print(f"{steady.RATE} writes a second. Target: no error, and at most {TARGET}× the quiet p99.")
    show("Beside", "quiet p99 ms", "p99 ms", "ratio", "errors", "target")
    with harness.databases(options.databases) as makers:
        for database, new in makers.items():
            for name in options.loads:
                if database in LOADS[name].databases:
                    _measure(f"  {database}, {name}", LOADS[name], new(), options.seconds)


def _measure(label, load, url, seconds):
    settings = {"workers": load.workers, "DECIBAN_WEBHOOK_ALLOW": "127.0.0.1/32"}
    with harness.deciban(url, **settings) as server:
        watchdog = Timer(LONGEST + 2 * seconds, _kill, [server])
        watchdog.start()
        try:
            quiet, beside, note = _compare(server, load, seconds)
        except (OSError, AssertionError) as error:
            show(label, "", "", "", "", "MISSED")
            why = "was stopped for taking too long" if watchdog.finished.is_set() else "failed"
            print(f"    The load {why}: {error!r:.200}", flush=True)
            return
        finally:
            watchdog.cancel()
    ratio, errors = beside.p99 / quiet.p99, quiet.errors + beside.errors
    met = not errors and ratio <= TARGET
    show(label, quiet.p99, beside.p99, ratio, errors, "met" if met else "MISSED")
    reconnected = f"; {beside.reconnections:,} writes reconnected" if beside.reconnections else ""
    print(f"    {note}{reconnected}", flush=True)


def _compare(server, load, seconds):
    with steady.writing(server.port) as quiet:
        time.sleep(seconds)
    with load.prepared(server) as act, steady.writing(server.port) as beside:
        end = time.monotonic() + seconds
        note = act(end)
        time.sleep(max(0, end - time.monotonic()))
    return quiet, beside, note


def _kill(server):
    with suppress(ProcessLookupError):
        os.killpg(server.process.pid, signal.SIGKILL)
