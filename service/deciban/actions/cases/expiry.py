"""Expiring reports on cases that nobody is writing to."""

from collections.abc import Collection

from deciban.actions.service import Service
from deciban.storage import cases

_CHUNK = 500


def expire(service: Service, ids: Collection[str]) -> None:
    """Merely drafting a case expires what is due on it."""
    service.change_cases(ids, lambda draft: None)


def expire_due(service: Service) -> bool:
    """Returns whether more may be waiting."""
    with service.database.read() as connection:
        ids = cases.overdue(connection, service.now(), _CHUNK)
    if ids:
        expire(service, ids)
    return len(ids) == _CHUNK
