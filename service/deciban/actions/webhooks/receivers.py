"""Registering webhooks, and seeing what they have not received."""

from base64 import b64encode
from os import urandom
from typing import Annotated, Literal, TypedDict

import orjson
import sqlalchemy as sa
from urllib3.util import parse_url

from deciban.actions.service import Service
from deciban.actions.webhooks import addresses
from deciban.cases.chain import Chain, Stamp
from deciban.cases.configuration_entries import WebhookCreated, WebhookDeleted
from deciban.cases.entries import digest
from deciban.cases.events import DecisionChanged
from deciban.cases.times import Timestamp, format_time
from deciban.schemas.paging import Page, PageQuery
from deciban.schemas.problems import Problem
from deciban.storage import webhooks
from deciban.storage.catalog import Catalog, Key
from deciban.storage.entries import Place
from deciban.storage.webhooks import Backlog, Event, Status, Webhook

CHUNK = 1000
"""Events changed in one transaction, so that a long backlog holds up no other writer."""

_LOOK_UP_TIMEOUT = 5


class WebhookView(TypedDict):
    id: str
    url: Annotated[str, "Only its host, unless an admin asks."]
    created_at: Timestamp
    status: Annotated[Status, "Events are queued in each, and sent only while it is `active`."]
    disabled_at: Annotated[Timestamp | None, "When the receiver replied 410."]
    paused_until: Annotated[Timestamp | None, "Set while the receiver is given a rest."]
    overlap_until: Annotated[Timestamp | None, "Set while a replaced secret still signs."]
    pending: int
    failed: Annotated[int, "Events given up. They can be retried."]


class CreatedWebhook(WebhookView):
    secret: Annotated[str, "Shown only this once."]


class UndeliveredEvent(TypedDict):
    id: str
    event: DecisionChanged
    status: Literal["pending", "failed"]
    attempts: int
    next_attempt_at: Timestamp | None
    error: str | None


def create_webhook(service: Service, key: Key, url: str) -> CreatedWebhook:
    try:
        addresses.resolve(
            parse_url(url).host or "", service.settings.webhook_allow, _LOOK_UP_TIMEOUT
        )
    except addresses.PrivateAddress as error:
        raise Problem.at(["url"], f"This receiver is refused: {error}.") from None
    except (OSError, UnicodeError):
        pass  # the name may resolve later, and every connection is checked anyway
    webhook = Webhook(f"wh_{urandom(8).hex()}", url, new_secret(), service.now())

    def work(connection: sa.Connection, _: Catalog, chain: Chain) -> WebhookView:
        webhooks.add(connection, webhook)
        entry = WebhookCreated({"webhook": webhook.id}, {"host": host(webhook)})
        chain.append(entry, Stamp(key.name, service.now()))
        return view(connection, key, webhook, service.now())

    return {**service.change_configuration(work), "secret": webhook.secret}


def delete_webhook(service: Service, key: Key, webhook_id: str) -> None:
    def work(connection: sa.Connection, _: Catalog, chain: Chain) -> None:
        webhook = find(connection, webhook_id)
        webhooks.remove(connection, webhook_id)
        entry = WebhookDeleted({"webhook": webhook.id}, {"host": host(webhook)})
        chain.append(entry, Stamp(key.name, service.now()))

    service.change_configuration(work)
    # Only now has every node stopped queuing events for it.
    while service.database.write(lambda c: webhooks.drop_events(c, webhook_id, CHUNK)):
        pass


def list_webhooks(service: Service, key: Key, query: PageQuery) -> Page[WebhookView]:
    after, now = query.after(str) or "", service.now()
    with service.database.read() as connection:
        found = [hook for id_, hook in sorted(webhooks.every(connection).items()) if id_ > after]
        return query.page(
            found, lambda hook: view(connection, key, hook, now), lambda hook: hook.id
        )


def list_undelivered(service: Service, webhook_id: str, query: PageQuery) -> Page[UndeliveredEvent]:
    after = query.after(Place)
    with service.database.read() as connection:
        webhook = find(connection, webhook_id)
        events = webhooks.undelivered(connection, webhook.id, after, query.limit + 1)
    return query.page(
        events,
        lambda event: _event_view(webhook, event),
        lambda event: Place(event.case_key, event.seq),
    )


def backlog(service: Service) -> Backlog:
    """Over all webhooks: the events still being tried, and those given up."""
    hooks = service.catalog().webhooks
    with service.database.read() as connection:
        counts = [webhooks.backlog(connection, webhook) for webhook in hooks]
    return Backlog(sum(one.pending for one in counts), sum(one.failed for one in counts))


def event_id(event: Event) -> str:
    """The same on every attempt, so that a receiver can drop repeats."""
    return f"msg_{digest(orjson.dumps([event.case_key, event.seq, event.webhook]))[:32]}"


def new_secret() -> str:
    return f"whsec_{b64encode(urandom(32)).decode()}"


def find(connection: sa.Connection, webhook_id: str) -> Webhook:
    if webhook := webhooks.by_id(connection, webhook_id):
        return webhook
    raise Problem(404, f"There is no webhook '{webhook_id}'.")


def host(webhook: Webhook) -> str:
    """The rest of a URL often holds a token, so only admins see it and the trail never does."""
    parts = parse_url(webhook.url)
    return f"{parts.scheme}://{parts.netloc}"


def view(connection: sa.Connection, key: Key, webhook: Webhook, now: int) -> WebhookView:
    status = webhook.status(now)
    pending, failed = webhooks.backlog(connection, webhook.id)
    return {
        "id": webhook.id,
        "url": webhook.url if key.role == "admin" else host(webhook),
        "created_at": format_time(webhook.created_at),
        "status": status,
        "disabled_at": _time(webhook.disabled_at),
        "paused_until": _time(webhook.paused_until if status == "paused" else None),
        "overlap_until": _time(max((old.until for old in webhook.overlapping(now)), default=None)),
        "pending": pending,
        "failed": failed,
    }


def _time(moment: int | None) -> Timestamp | None:
    return None if moment is None else format_time(moment)


def _event_view(webhook: Webhook, event: Event) -> UndeliveredEvent:
    due_at = None
    if event.due_at is not None and not webhook.disabled_at:
        due_at = max(event.due_at, webhook.paused_until or 0)
    return {
        "id": event_id(event),
        "event": orjson.loads(event.body),
        "status": "failed" if event.due_at is None else "pending",
        "attempts": event.attempts,
        "next_attempt_at": _time(due_at),
        "error": event.error,
    }
