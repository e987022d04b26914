"""Whether this node can do its job."""

from typing import Annotated, NotRequired, TypedDict

import sqlalchemy as sa

from deciban.actions.operating.background import sealer_state
from deciban.actions.service import Service
from deciban.actions.trail.reading import head_on
from deciban.actions.trail.sealing import sealing_lag
from deciban.schemas.problems import Problem
from deciban.storage import log

STALLED_AFTER = 30
"""Seconds."""


class Health(TypedDict):
    status: str
    sealing_lag: NotRequired[Annotated[float, "Seconds."]]


def readiness(service: Service) -> Health:
    """Commits a real write, so it fails if the database is down, locked, read-only or full."""
    service.database.check_space()

    def probe(connection: sa.Connection) -> tuple[float, log.Head]:
        lag = sealing_lag(service)
        head = head_on(connection)
        log.touch(connection, service.now())
        return lag, head

    lag, head = service.database.write(probe)
    sealer = sealer_state(service.settings.data_dir)
    if sealer.fault:
        raise Problem(503, f"This node is sealing nothing. {sealer.fault}")
    # A backlog is no fault while checkpoints keep coming, or while the sealer is starting.
    idle = service.now() / 1e6 - max(head.signed_at / 1e6, sealer.since)
    if min(lag, idle) > STALLED_AFTER:
        raise Problem(
            503,
            f"Nothing has been sealed for {min(lag, idle):.0f} seconds, though entries are "
            "waiting. The background process is stuck or failing. See the service's log.",
        )
    return {"status": "ready", "sealing_lag": lag}
