"""Webhooks, and the outbox of events that they have yet to receive."""

from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa

from deciban.storage import rows
from deciban.storage.paging import above
from deciban.storage.tables import outbox, webhooks


class Webhook(NamedTuple):
    id: str
    url: str
    secret: str
    created_at: int


class Event(NamedTuple):
    case_key: int
    seq: int
    webhook: str
    body: str
    attempts: int
    due_at: int | None
    error: str | None


def add(connection: sa.Connection, webhook: Webhook) -> None:
    rows.insert(connection, webhooks, [tuple(webhook)])


def every(connection: sa.Connection) -> dict[str, Webhook]:
    return {row.id: Webhook(*row) for row in connection.execute(webhooks.select())}


def remove(connection: sa.Connection, webhook: str) -> None:
    connection.execute(webhooks.delete().where(webhooks.c.id == webhook))


def drop_events(connection: sa.Connection, webhook: str) -> None:
    connection.execute(outbox.delete().where(outbox.c.webhook == webhook))


def _due(webhook: str, now: int) -> sa.Select[*tuple[object, ...]]:
    return outbox.select().where(outbox.c.webhook == webhook, outbox.c.due_at <= now)


def any_due(connection: sa.Connection, webhook: str, now: int) -> bool:
    return connection.execute(_due(webhook, now).limit(1)).first() is not None


def claim(connection: sa.Connection, webhook: str, now: int, until: int, limit: int) -> list[Event]:
    """Claiming only postpones an event, so one whose sender dies comes due again."""
    query = _due(webhook, now).order_by(outbox.c.due_at).limit(limit)
    found = connection.execute(query.with_for_update(skip_locked=True))
    events = [Event._make(row) for row in found]
    rows.update(connection, outbox, ("due_at",), [(*event[:3], until) for event in events])
    return events


def settle(connection: sa.Connection, delivered: Sequence[Event], failed: Sequence[Event]) -> None:
    rows.delete(connection, outbox, [event[:3] for event in delivered])
    columns = "attempts", "due_at", "error"
    rows.update(connection, outbox, columns, [(*event[:3], *event[4:]) for event in failed])


def undelivered(
    connection: sa.Connection, webhook: str, after: Sequence[int] | None, limit: int
) -> list[Event]:
    order = outbox.c.case_key, outbox.c.seq
    query = outbox.select().where(outbox.c.webhook == webhook).order_by(*order).limit(limit)
    if after:
        query = query.where(above(order, after))
    return [Event._make(row) for row in connection.execute(query)]


def retry(connection: sa.Connection, webhook: str, now: int) -> int:
    failing = outbox.update().where(outbox.c.webhook == webhook, outbox.c.attempts > 0)
    return connection.execute(failing.values(attempts=0, due_at=now)).rowcount


def backlog(connection: sa.Connection, webhook: str) -> tuple[int, int]:
    """How many events are still being tried, and how many have been given up."""
    counts = sa.select(sa.func.count(outbox.c.due_at), sa.func.count())
    pending, total = connection.execute(counts.where(outbox.c.webhook == webhook)).one()
    return pending, total - pending
