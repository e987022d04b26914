"""Single writes at a steady rate, from a process of their own so that no load here delays them."""

import multiprocessing
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException
from itertools import count

import orjson

from tests.benchmarks.harness import random_reports
from tests.support.api import ADMIN_KEY

RATE = 200
CONNECTIONS = 16

_CASES = 2000
_WARM_UP = 0.5
_TIMEOUT = 12
_HEADERS = {"Authorization": f"Bearer {ADMIN_KEY}", "Content-Type": "application/json"}


@dataclass
class Writes:
    milliseconds: list[float] = field(default_factory=list)
    errors: int = 0
    reconnections: int = 0

    @property
    def p99(self):
        return sorted(self.milliseconds)[int(0.99 * len(self.milliseconds))]


@contextmanager
def writing(port):
    """Write for as long as the block lasts. What it gives is filled in when the block ends."""
    context, writes = multiprocessing.get_context("fork"), Writes()
    start, end = time.monotonic() + _WARM_UP, context.RawValue("d", float("inf"))
    ours, theirs = context.Pipe(duplex=False)

    def write():
        with ThreadPoolExecutor(CONNECTIONS) as pool:
            theirs.send(list(pool.map(lambda n: _write(port, n, start, end), range(CONNECTIONS))))

    process = context.Process(target=write, daemon=True)
    process.start()
    theirs.close()
    time.sleep(_WARM_UP)
    try:
        yield writes
    finally:
        end.value = time.monotonic()
        for one in ours.recv():
            writes.milliseconds += one.milliseconds
            writes.errors += one.errors
            writes.reconnections += one.reconnections
        process.join()


def _write(port, number, start, end):
    """Each write is timed from when it was due, so a stall counts for all that it held back."""
    writes, reports = Writes(), random_reports(_CASES, seed=f"{start} {number}")
    with closing(HTTPConnection("127.0.0.1", port, timeout=_TIMEOUT)) as connection:
        for turn in count(number, CONNECTIONS):
            due = start - _WARM_UP + turn / RATE
            time.sleep(max(0, due - time.monotonic()))
            if due > end.value:
                break
            abandoned = time.monotonic() > end.value + _TIMEOUT
            writes.errors += abandoned or not _post(connection, next(reports), writes)
            if due >= start:
                writes.milliseconds.append(1000 * (time.monotonic() - due))
    return writes


def _post(connection, report, writes):
    """As any client does, it tries once more if the server closed a kept connection."""
    path, kept = f"/v1/cases/{report['case']}/evidence", connection.sock is not None
    body = orjson.dumps({name: value for name, value in report.items() if name != "case"})
    try:
        connection.request("POST", path, body, _HEADERS)
        with connection.getresponse() as reply:
            reply.read()
            writes.reconnections += reply.will_close
            return reply.status < 300
    except (OSError, HTTPException) as error:
        connection.close()
        writes.reconnections += 1
        return kept and isinstance(error, ConnectionError) and _post(connection, report, writes)
