"""Health and metrics."""

from flask import Response

from deciban.actions.access.permissions import Permission
from deciban.actions.operating import health
from deciban.actions.operating.health import Health
from deciban.api import metrics
from deciban.api.routing import Call, route


@route("GET", "/healthz", None)
def is_alive(call: Call) -> Health:
    """Say that the process is up, without touching the database."""
    return {"status": "alive"}


@route("GET", "/readyz", None)
def is_ready(call: Call) -> Health:
    """Say whether a write would succeed now, and be sealed."""
    return health.readiness(call.service)


@route("GET", "/metrics", Permission.READ_ALL, media=["text/plain"])
def get_metrics(call: Call) -> Response:
    """Read Prometheus metrics, summed over this node's workers."""
    media = "text/plain; version=0.0.4; charset=utf-8"
    return Response(metrics.scrape(call.service), content_type=media)
