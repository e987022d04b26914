"""Registering webhooks, and seeing and retrying what they have not received."""

from base64 import b64encode
from os import urandom

import orjson
import sqlalchemy as sa
from urllib3.util import parse_url

from deciban.actions.cases.transactions import change_configuration
from deciban.actions.service import Service
from deciban.actions.webhooks import addresses
from deciban.cases.entries import Chain, Stamp, digest
from deciban.cases.times import format_time
from deciban.schemas.problems import Document, Problem
from deciban.schemas.queries import page, unpack
from deciban.storage import webhooks
from deciban.storage.catalog import Catalog, Key
from deciban.storage.webhooks import Event, Webhook


def create_webhook(service: Service, key: Key, url: str) -> Document:
    try:
        addresses.resolve(parse_url(url).host or "", service.settings.webhook_allow)
    except addresses.PrivateAddress as error:
        raise Problem.at(["url"], f"This receiver is refused: {error}.") from None
    except (OSError, UnicodeError):
        pass  # the name may resolve later, and every connection is checked anyway
    secret = f"whsec_{b64encode(urandom(32)).decode()}"
    webhook = Webhook(f"wh_{urandom(8).hex()}", url, secret, service.now())

    def work(connection: sa.Connection, _: Catalog, chain: Chain) -> Document:
        webhooks.add(connection, webhook)
        _record(chain, "webhook_created", webhook, Stamp(key.name, service.now()))
        return _view(connection, key, webhook)

    return change_configuration(service, work) | {"secret": secret}


def delete_webhook(service: Service, key: Key, webhook_id: str) -> None:
    def work(connection: sa.Connection, _: Catalog, chain: Chain) -> None:
        webhook = _find(connection, webhook_id)
        webhooks.remove(connection, webhook_id)
        _record(chain, "webhook_deleted", webhook, Stamp(key.name, service.now()))

    change_configuration(service, work)
    # Only now has every node stopped queuing events for it.
    service.database.write(lambda connection: webhooks.drop_events(connection, webhook_id))


def list_webhooks(service: Service, key: Key, query: Document) -> Document:
    (after,) = unpack(query.get("cursor"), str) or [""]
    with service.database.read() as connection:
        found = sorted(hook for hook in webhooks.every(connection).values() if hook.id > after)
        return page(found, query["limit"], lambda w: _view(connection, key, w), lambda w: [w.id])


def list_undelivered(service: Service, webhook_id: str, query: Document) -> Document:
    after, limit = unpack(query.get("cursor"), int, int), query["limit"]
    with service.database.read() as connection:
        events = webhooks.undelivered(
            connection, _find(connection, webhook_id).id, after, limit + 1
        )
    return page(events, limit, _event_view, lambda event: event[:2])


def retry_events(service: Service, webhook_id: str) -> Document:
    def work(connection: sa.Connection) -> int:
        return webhooks.retry(connection, _find(connection, webhook_id).id, service.now())

    return {"retried": service.database.write(work)}


def backlog(service: Service) -> tuple[int, int]:
    """Over all webhooks: the events still being tried, and those given up."""
    hooks = service.catalog().webhooks
    with service.database.read() as connection:
        counts = [webhooks.backlog(connection, webhook) for webhook in hooks]
    return sum(pending for pending, _ in counts), sum(failed for _, failed in counts)


def event_id(event: Event) -> str:
    """The same on every attempt, so that a receiver can drop repeats."""
    return f"msg_{digest(orjson.dumps(event[:3]))[:32]}"


def _find(connection: sa.Connection, webhook_id: str) -> Webhook:
    if webhook := webhooks.every(connection).get(webhook_id):
        return webhook
    raise Problem(404, f"There is no webhook '{webhook_id}'.")


def _host(webhook: Webhook) -> str:
    """The rest of a URL often holds a token, so only admins see it and the trail never does."""
    parts = parse_url(webhook.url)
    return f"{parts.scheme}://{parts.netloc}"


def _record(chain: Chain, kind: str, webhook: Webhook, stamp: Stamp) -> None:
    chain.append(kind, stamp, {"webhook": webhook.id}, {"host": _host(webhook)})


def _view(connection: sa.Connection, key: Key, webhook: Webhook) -> Document:
    pending, failed = webhooks.backlog(connection, webhook.id)
    return {
        "id": webhook.id,
        "url": webhook.url if key.role == "admin" else _host(webhook),
        "created_at": format_time(webhook.created_at),
        "pending": pending,
        "failed": failed,
    }


def _event_view(event: Event) -> Document:
    return {
        "id": event_id(event),
        "event": orjson.loads(event.body),
        "status": "failed" if event.due_at is None else "pending",
        "attempts": event.attempts,
        "next_attempt_at": None if event.due_at is None else format_time(event.due_at),
        "error": event.error,
    }
