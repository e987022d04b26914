"""Whether this node can do its job."""

from typing import Annotated, NotRequired, TypedDict

from deciban.actions.service import Service
from deciban.actions.trail.sealing import sealing_lag
from deciban.storage import log


class Health(TypedDict):
    status: str
    sealing_lag: NotRequired[Annotated[float, "Seconds."]]


def readiness(service: Service) -> Health:
    """Commits a real write, so it fails if the database is down, locked, read-only or full."""
    service.database.check_space()
    service.database.write(lambda connection: log.touch(connection, service.now()))
    return {"status": "ready", "sealing_lag": sealing_lag(service)}
