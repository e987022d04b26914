"""Fitting proposals one at a time, each in a process of its own.

A fit takes a core for many seconds. In a thread it would hold up the sealer, and keep its memory.
"""

import os
import subprocess
import sys
from contextlib import suppress
from threading import Thread

import orjson
import structlog

from deciban.actions.operating.logs import configure_logs
from deciban.actions.service import Service
from deciban.schemas.learning import ProposalRequest
from deciban.settings import Settings
from deciban.storage import proposals
from deciban.storage.database import UNAVAILABLE
from deciban.storage.proposals import Attempt, Status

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
    attempt, write = Attempt(due.proposal, due.number + 1), service.database.write
    if attempt.number > ATTEMPTS:
        reason = f"The fit stopped {ATTEMPTS} times. The service's log says why."
        write(lambda connection: proposals.finish(connection, due, "failed", reason=reason))
    elif write(lambda connection: proposals.begin(connection, attempt, _lease_end(service))):
        command = [sys.executable, "-P", "-m", __name__, attempt.proposal, str(attempt.number)]
        with subprocess.Popen(command, stdin=subprocess.PIPE) as child:
            _watch(service, attempt, child)
        if child.returncode:
            log.error("fit_stopped", proposal=attempt.proposal, status=child.returncode)
            write(lambda connection: proposals.requeue(connection, attempt, service.now()))
    return True


def fit(service: Service, id_: str, attempt: int) -> None:
    from deciban.actions.learning.fitting import fit_proposal  # SciPy, which only the child needs

    with service.database.read() as connection:
        queued = proposals.request_of(connection, id_)
    if queued is None:
        return
    fitted = fit_proposal(
        service, queued.policy_name, ProposalRequest(**orjson.loads(queued.request))
    )
    status: Status = "refused" if fitted.refusal else "ready"
    result = orjson.dumps(fitted.result).decode()
    service.database.write(
        lambda connection: proposals.finish(
            connection, Attempt(id_, attempt), status, reason=fitted.refusal, result=result
        )
    )


def _watch(service: Service, attempt: Attempt, child: "subprocess.Popen[bytes]") -> None:
    """Renew the lease until the child ends, or the proposal is no longer ours to fit."""
    while True:
        with suppress(subprocess.TimeoutExpired):
            child.wait(LEASE / 10)
            return
        with suppress(*UNAVAILABLE):
            if not service.database.write(
                lambda connection: proposals.renew(connection, attempt, _lease_end(service))
            ):
                return


def _lease_end(service: Service) -> int:
    return service.now() + LEASE * 1_000_000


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
