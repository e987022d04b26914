"""Proposals, which are also the queue of fits. They hold nothing that names a case or a source."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from deciban.storage.paging import below
from deciban.storage.tables import proposals

Row = sa.Row[*tuple[Any, ...]]

_c = proposals.c
_SUMMARY = [column for column in _c if column.name not in ("request", "result")]


def add(connection: sa.Connection, **values: Any) -> None:
    connection.execute(proposals.insert().values(status="queued", attempts=0, **values))


def waiting(connection: sa.Connection) -> int:
    return connection.execute(sa.select(sa.func.count()).where(_c.due_at.is_not(None))).scalar_one()


def find(connection: sa.Connection, policy: str, id_: str) -> Row | None:
    query = sa.select(*_SUMMARY, _c.result).where(_c.id == id_, _c.policy == policy)
    return connection.execute(query).first()


def newest(
    connection: sa.Connection, policy: str, before: Sequence[Any] | None, limit: int
) -> Sequence[Row]:
    query = sa.select(*_SUMMARY).where(_c.policy == policy)
    if before:
        query = query.where(below([_c.created_at, _c.id], before))
    return connection.execute(query.order_by(_c.created_at.desc(), _c.id.desc()).limit(limit)).all()


def next_due(connection: sa.Connection, now: int) -> Row | None:
    query = sa.select(_c.id, _c.attempts).where(_c.due_at <= now).order_by(_c.due_at).limit(1)
    return connection.execute(query).first()


def request_of(connection: sa.Connection, id_: str) -> Row | None:
    query = sa.select(_c.policy_name, _c.request).where(_c.id == id_, _c.request.is_not(None))
    return connection.execute(query).first()


def update_unfinished(connection: sa.Connection, id_: str, attempt: int, **values: Any) -> bool:
    """False if it is finished or gone, or another worker has begun a later attempt."""
    ours = _c.id == id_, _c.attempts == attempt, _c.due_at.is_not(None)
    return bool(connection.execute(proposals.update().where(*ours).values(values)).rowcount)


def mark_activated(connection: sa.Connection, id_: str, version: int) -> None:
    values = {"status": "activated", "policy_version": version}
    connection.execute(proposals.update().where(_c.id == id_).values(values))


def remove(connection: sa.Connection, policy: str, id_: str) -> bool:
    return bool(
        connection.execute(proposals.delete().where(_c.id == id_, _c.policy == policy)).rowcount
    )
