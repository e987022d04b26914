"""Ending a login on every node, so that a copy of its cookie is of no use."""

import sqlalchemy as sa

from deciban.actions.service import Service
from deciban.storage import logouts

LIFETIME = 12 * 3600


def end(service: Service, login: str) -> None:
    def work(connection: sa.Connection) -> None:
        now = service.now()
        logouts.drop_expired(connection, now)
        logouts.add(connection, login, now + LIFETIME * 1_000_000)

    service.database.write(work)


def has_ended(service: Service, login: str) -> bool:
    with service.database.read() as connection:
        return logouts.has(connection, login)
