"""Fitting proposals one at a time, each in a process of its own.

A fit takes a core for many seconds. In a thread it would hold up the sealer, and keep its memory.
"""

import os
import subprocess
import sys
from contextlib import suppress
from threading import Thread
from typing import Any

import orjson
import structlog

from deciban.actions.operating.logs import configure_logs
from deciban.actions.service import Service
from deciban.settings import Settings
from deciban.storage import proposals
from deciban.storage.database import UNAVAILABLE

LEASE = 20
"""Seconds after which a fit whose worker has gone silent is begun again, on any node."""
ATTEMPTS = 3

log = structlog.get_logger()


def fit_next(service: Service) -> bool:
    """Returns whether there was one to fit."""
    with service.database.read() as connection:
        due = proposals.next_due(connection, service.now())
    if due is None:
        return False
    id_, attempt = due.id, due.attempts + 1
    if attempt > ATTEMPTS:
        reason = f"The fit stopped {ATTEMPTS} times. The service's log says why."
        _finish(service, id_, due.attempts, status="failed", reason=reason)
    elif _hold(service, id_, due.attempts, status="running", attempts=attempt):
        command = [sys.executable, "-P", "-m", __name__, id_, str(attempt)]
        with subprocess.Popen(command, stdin=subprocess.PIPE) as child:
            _watch(service, id_, attempt, child)
        if child.returncode:
            log.error("fit_stopped", proposal=id_, status=child.returncode)
            _update(service, id_, attempt, status="queued", due_at=service.now())
    return True


def fit(service: Service, id_: str, attempt: int) -> None:
    from deciban.actions.learning.fitting import fit_proposal  # SciPy, which only the child needs

    with service.database.read() as connection:
        row = proposals.request_of(connection, id_)
    if row:
        result, reason = fit_proposal(service, row.policy_name, orjson.loads(row.request))
        status, stored = "refused" if reason else "ready", orjson.dumps(result).decode()
        _finish(service, id_, attempt, status=status, reason=reason, result=stored)


def _watch(service: Service, id_: str, attempt: int, child: "subprocess.Popen[bytes]") -> None:
    """Renew the lease until the child ends, or the proposal is no longer ours to fit."""
    while True:
        with suppress(subprocess.TimeoutExpired):
            child.wait(LEASE / 10)
            return
        with suppress(*UNAVAILABLE):
            if not _hold(service, id_, attempt):
                return


def _hold(service: Service, id_: str, attempt: int, **values: Any) -> bool:
    return _update(service, id_, attempt, due_at=service.now() + LEASE * 1_000_000, **values)


def _finish(service: Service, id_: str, attempt: int, **values: Any) -> None:
    _update(service, id_, attempt, due_at=None, request=None, **values)


def _update(service: Service, id_: str, attempt: int, **values: Any) -> bool:
    return service.database.write(
        lambda connection: proposals.update_unfinished(connection, id_, attempt, **values)
    )


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def main(id_: str, attempt: str) -> None:
    os.nice(5)  # requests come first
    Thread(target=_end_with_parent, daemon=True).start()
    service = Service(Settings.from_environment())
    configure_logs(service.settings)
    try:
        fit(service, id_, int(attempt))
    except Exception:
        log.exception("fit_failed", proposal=id_)
        sys.exit(1)


if __name__ == "__main__":
    main(*sys.argv[1:])
