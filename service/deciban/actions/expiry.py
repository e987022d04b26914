"""Expiring reports on cases that nobody is writing to."""

from deciban.actions.service import Service
from deciban.actions.transactions import change_cases
from deciban.storage import cases

_CHUNK = 500


def expire_due(service: Service) -> bool:
    """Holding a case expires what is due on it. Returns whether more may be waiting."""
    with service.database.read() as connection:
        keys = cases.overdue(connection, service.now(), _CHUNK)
    if keys:
        change_cases(service, lambda ledger, now: None, keys=keys)
    return len(keys) == _CHUNK
