"""Webhooks, and the outbox of events that they have yet to receive."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import orjson
import sqlalchemy as sa

from deciban.storage import rows
from deciban.storage.entries import Place
from deciban.storage.paging import above
from deciban.storage.tables import outbox, webhooks

Status = Literal["active", "paused", "disabled"]


@dataclass(frozen=True)
class OldSecret:
    secret: str
    until: int


@dataclass(frozen=True)
class Webhook:
    id: str
    url: str
    secret: str
    created_at: int
    disabled_at: int | None = None
    paused_until: int | None = None
    old_secrets: str | None = None
    """A list of `OldSecret`, in JSON."""

    def status(self, now: int) -> Status:
        if self.disabled_at:
            return "disabled"
        return "paused" if now < (self.paused_until or 0) else "active"

    def overlapping(self, now: int) -> list[OldSecret]:
        """The replaced secrets that still sign."""
        old = (OldSecret(**one) for one in orjson.loads(self.old_secrets or "[]"))
        return [one for one in old if now < one.until]


@dataclass(frozen=True)
class Event:
    case_key: int
    seq: int
    webhook: str
    body: str
    due_at: int | None
    """None once it has failed for good."""
    attempts: int = 0
    error: str | None = None


class Backlog(NamedTuple):
    pending: int
    failed: int


def add(connection: sa.Connection, webhook: Webhook) -> None:
    rows.insert(connection, webhooks, [webhook])


def every(connection: sa.Connection) -> dict[str, Webhook]:
    return {
        one.id: one
        for one in rows.read(Webhook, connection.execute(rows.select(webhooks, Webhook)))
    }


def by_id(connection: sa.Connection, webhook: str) -> Webhook | None:
    row = connection.execute(rows.select(webhooks, Webhook).where(webhooks.c.id == webhook)).first()
    return Webhook(*row) if row else None


def save_state(connection: sa.Connection, webhook: Webhook) -> None:
    rows.update(connection, webhooks, [webhook], "disabled_at", "paused_until")


def save_secrets(
    connection: sa.Connection, webhook: Webhook, secret: str, old: Sequence[OldSecret]
) -> Webhook:
    webhook = replace(webhook, secret=secret, old_secrets=orjson.dumps(old).decode())
    rows.update(connection, webhooks, [webhook], "secret", "old_secrets")
    return webhook


def pause(connection: sa.Connection, webhook: str, until: int) -> None:
    """It never shortens a pause."""
    sooner = sa.func.coalesce(webhooks.c.paused_until, 0) < sa.literal(until, sa.BigInteger)
    query = webhooks.update().where(webhooks.c.id == webhook, sooner)
    connection.execute(query.values(paused_until=until))


def remove(connection: sa.Connection, webhook: str) -> None:
    connection.execute(webhooks.delete().where(webhooks.c.id == webhook))


def drop_events(connection: sa.Connection, webhook: str, limit: int) -> int:
    query = rows.select(outbox, Event).where(outbox.c.webhook == webhook).limit(limit)
    events = rows.read(Event, connection.execute(query))
    rows.delete(connection, outbox, events)
    return len(events)


def _due(webhook: str, now: int) -> rows.Query:
    return rows.select(outbox, Event).where(outbox.c.webhook == webhook, outbox.c.due_at <= now)


def any_due(connection: sa.Connection, webhook: str, now: int) -> bool:
    return connection.execute(_due(webhook, now).limit(1)).first() is not None


def claim(connection: sa.Connection, webhook: str, now: int, until: int, limit: int) -> list[Event]:
    """Claiming only postpones an event, so one whose sender dies comes due again."""
    query = _due(webhook, now).order_by(outbox.c.due_at).limit(limit)
    found = connection.execute(query.with_for_update(skip_locked=True))
    events = rows.read(Event, found)
    rows.update(connection, outbox, [replace(event, due_at=until) for event in events], "due_at")
    return events


def settle(connection: sa.Connection, delivered: Sequence[Event], failed: Sequence[Event]) -> None:
    rows.delete(connection, outbox, delivered)
    rows.update(connection, outbox, failed, "attempts", "due_at", "error")


def undelivered(
    connection: sa.Connection, webhook: str, after: Place | None, limit: int
) -> list[Event]:
    order = outbox.c.case_key, outbox.c.seq
    query = (
        rows.select(outbox, Event).where(outbox.c.webhook == webhook).order_by(*order).limit(limit)
    )
    if after:
        query = query.where(above(order, after))
    return rows.read(Event, connection.execute(query))


def failing(connection: sa.Connection, webhook: str) -> list[Place]:
    query = sa.select(outbox.c.case_key, outbox.c.seq)
    query = query.where(outbox.c.webhook == webhook, outbox.c.attempts > 0)
    return rows.read(Place, connection.execute(query))


def retry(connection: sa.Connection, webhook: str, places: Sequence[Place], now: int) -> None:
    afresh = [Event(key, seq, webhook, body="", due_at=now) for key, seq in places]
    rows.update(connection, outbox, afresh, "attempts", "due_at")


def backlog(connection: sa.Connection, webhook: str) -> Backlog:
    """How many events are still being tried, and how many have been given up."""
    counts = sa.select(sa.func.count(outbox.c.due_at), sa.func.count())
    pending, total = connection.execute(counts.where(outbox.c.webhook == webhook)).one()
    return Backlog(pending, total - pending)
