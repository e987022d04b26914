"""Webhooks."""

from flask import Response

from deciban.actions.access.permissions import Permission
from deciban.actions.cases.batches import Reply
from deciban.actions.webhooks import receivers
from deciban.api.routing import Call, route
from deciban.schemas.problems import Document
from deciban.schemas.queries import PageQuery
from deciban.schemas.replies import page_of
from deciban.schemas.service_replies import CreatedWebhook, Retried, UndeliveredEvent, Webhook
from deciban.schemas.webhooks import NewWebhookSchema

WEBHOOK = "/v1/webhooks/<webhook_id>"


@route(
    "POST",
    "/v1/webhooks",
    Permission.ADMINISTER,
    {201: CreatedWebhook},
    body=NewWebhookSchema,
    example={"url": "https://orders.example/hooks/deciban"},
)
def create_webhook(call: Call) -> Reply:
    """Register a receiver of `decision.changed` events, signed as Standard Webhooks."""
    return 201, receivers.create_webhook(call.service, call.key, call.body["url"])


@route("GET", "/v1/webhooks", Permission.READ_ALL, {200: page_of(Webhook)}, query=PageQuery)
def list_webhooks(call: Call) -> Document:
    """List webhooks, with their backlogs."""
    return receivers.list_webhooks(call.service, call.key, call.query)


@route("DELETE", WEBHOOK, Permission.ADMINISTER, {204: None})
def delete_webhook(call: Call, webhook_id: str) -> Response:
    """Delete a webhook and its undelivered events."""
    receivers.delete_webhook(call.service, call.key, webhook_id)
    return Response(status=204)


@route(
    "GET",
    f"{WEBHOOK}/events",
    Permission.READ_ALL,
    {200: page_of(UndeliveredEvent)},
    query=PageQuery,
)
def list_undelivered(call: Call, webhook_id: str) -> Document:
    """List the events not yet delivered, with the last error of each."""
    return receivers.list_undelivered(call.service, webhook_id, call.query)


@route("POST", f"{WEBHOOK}/retry", Permission.ADMINISTER, {200: Retried})
def retry_events(call: Call, webhook_id: str) -> Document:
    """Try now every event that has failed, including those given up."""
    return receivers.retry_events(call.service, webhook_id)
