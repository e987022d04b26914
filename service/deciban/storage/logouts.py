"""Logins that were ended early, each kept until its cookie would have lapsed anyway."""

import sqlalchemy as sa

from deciban.storage.tables import logouts

_FOUND = sa.select(logouts.c.login).where(logouts.c.login == sa.bindparam("login"))


def has(connection: sa.Connection, login: str) -> bool:
    return connection.scalar(_FOUND, {"login": login}) is not None


def add(connection: sa.Connection, login: str, expires_at: int) -> None:
    if not has(connection, login):
        connection.execute(logouts.insert().values(login=login, expires_at=expires_at))


def drop_expired(connection: sa.Connection, now: int) -> None:
    connection.execute(logouts.delete().where(logouts.c.expires_at < now))
