"""Whether this node can do its job."""

from deciban.actions.service import Service
from deciban.actions.trail.sealing import sealing_lag
from deciban.schemas.problems import Document
from deciban.storage import log


def readiness(service: Service) -> Document:
    """Commits a real write, so it fails if the database is down, locked, read-only or full."""
    service.database.check_space()
    service.database.write(lambda connection: log.touch(connection, service.now()))
    return {"status": "ready", "sealing_lag": sealing_lag(service)}
