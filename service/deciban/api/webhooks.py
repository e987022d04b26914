"""Webhooks."""

from deciban.actions.access.permissions import Permission
from deciban.actions.webhooks import receivers, rotation, states
from deciban.actions.webhooks.receivers import (
    CreatedWebhook,
    UndeliveredEvent,
    WebhookView,
)
from deciban.actions.webhooks.states import Retried
from deciban.api.routing import Call, route
from deciban.schemas.paging import Page, PageQuery
from deciban.schemas.webhooks import NewWebhookRequest, RotationRequest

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
    """List webhooks, with their states and backlogs."""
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
    """Enable the webhook, end any pause, and try now every event that has failed."""
    return states.retry_events(call.service, call.key, webhook_id)


@route(
    "POST", f"{WEBHOOK}/rotation", Permission.ADMINISTER, example={"overlap": 86_400}, errors=[409]
)
def rotate_secret(call: Call, webhook_id: str, body: RotationRequest) -> CreatedWebhook:
    """Replace the secret. For a while, events are signed with both the new one and the old."""
    return rotation.rotate_secret(call.service, call.key, webhook_id, body.overlap)
