"""Health and metrics."""

from flask import Response

from deciban.actions.access.permissions import Permission
from deciban.actions.operating import health
from deciban.api import metrics
from deciban.api.routing import Call, route
from deciban.schemas.problems import Document
from deciban.schemas.service_replies import Health


@route("GET", "/healthz", None, {200: Health})
def is_alive(call: Call) -> Document:
    """Say that the process is up, without touching the database."""
    return {"status": "alive"}


@route("GET", "/readyz", None, {200: Health})
def is_ready(call: Call) -> Document:
    """Say whether a write would succeed now."""
    return health.readiness(call.service)


@route("GET", "/metrics", Permission.READ_ALL, {200: "text/plain"})
def get_metrics(call: Call) -> Response:
    """Read Prometheus metrics, summed over this node's workers."""
    media = "text/plain; version=0.0.4; charset=utf-8"
    return Response(metrics.scrape(call.service), content_type=media)
