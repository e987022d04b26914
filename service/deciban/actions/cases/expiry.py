"""Expiring reports on cases that nobody is writing to."""

from collections.abc import Collection

from deciban.actions.cases.transactions import change_cases
from deciban.actions.service import Service
from deciban.storage import cases

_CHUNK = 500


def expire(service: Service, keys: Collection[int]) -> None:
    """Merely holding a case expires what is due on it."""
    change_cases(service, lambda ledger, now: None, keys=keys)


def expire_due(service: Service) -> bool:
    """Returns whether more may be waiting."""
    with service.database.read() as connection:
        keys = cases.overdue(connection, service.now(), _CHUNK)
    if keys:
        expire(service, keys)
    return len(keys) == _CHUNK
