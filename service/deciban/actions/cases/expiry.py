"""Expiring reports on cases that nobody is writing to. Merely drafting a case does it."""

from deciban.actions.cases.changing import change_all
from deciban.actions.service import Service
from deciban.storage import cases

_CHUNK = 500


def expire(service: Service, case_id: str) -> None:
    change_all(service, [case_id], lambda draft: None)


def expire_due(service: Service) -> bool:
    """Returns whether more may be waiting. A case that another writer holds is left to it."""
    with service.database.read() as connection:
        ids = cases.overdue(connection, service.now(), _CHUNK)
    if not ids:
        return False
    done = service.change_cases(ids, lambda draft: None, size=_CHUNK, patient=False)
    return len(ids) == _CHUNK and bool(done)
