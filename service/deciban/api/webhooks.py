"""Webhooks."""

from deciban.actions.access.permissions import Permission
from deciban.actions.webhooks import receivers
from deciban.actions.webhooks.receivers import (
    CreatedWebhook,
    Retried,
    UndeliveredEvent,
    WebhookView,
)
from deciban.api.routing import Call, route
from deciban.schemas.paging import Page, PageQuery
from deciban.schemas.webhooks import NewWebhookRequest

WEBHOOK = "/v1/webhooks/<webhook_id>"


@route(
    "POST",
    "/v1/webhooks",
    Permission.ADMINISTER,
    status=201,
    example={"url": "https://orders.example/hooks/deciban"},
)
def create_webhook(call: Call, body: NewWebhookRequest) -> CreatedWebhook:
    """Register a receiver of `decision.changed` events, signed as Standard Webhooks."""
    return receivers.create_webhook(call.service, call.key, body.url)


@route("GET", "/v1/webhooks", Permission.READ_ALL)
def list_webhooks(call: Call, query: PageQuery) -> Page[WebhookView]:
    """List webhooks, with their backlogs."""
    return receivers.list_webhooks(call.service, call.key, query)


@route("DELETE", WEBHOOK, Permission.ADMINISTER)
def delete_webhook(call: Call, webhook_id: str) -> None:
    """Delete a webhook and its undelivered events."""
    receivers.delete_webhook(call.service, call.key, webhook_id)


@route("GET", f"{WEBHOOK}/events", Permission.READ_ALL)
def list_undelivered(call: Call, webhook_id: str, query: PageQuery) -> Page[UndeliveredEvent]:
    """List the events not yet delivered, with the last error of each."""
    return receivers.list_undelivered(call.service, webhook_id, query)


@route("POST", f"{WEBHOOK}/retry", Permission.ADMINISTER)
def retry_events(call: Call, webhook_id: str) -> Retried:
    """Try now every event that has failed, including those given up."""
    return receivers.retry_events(call.service, webhook_id)
