"""Gives each request an id, and logs and counts it."""

import re
import time
from collections.abc import Iterable
from random import getrandbits
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import structlog

from deciban.api.metrics import count_request

log = structlog.get_logger()

_REQUEST_ID = re.compile(r"[\w.:=-]{1,100}", re.ASCII)
_HEADERS = [("X-Content-Type-Options", "nosniff")]


def observed(app: WSGIApplication) -> WSGIApplication:
    def observe(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        started = time.perf_counter()
        request_id = environ.get("HTTP_X_REQUEST_ID")
        if not request_id or not _REQUEST_ID.fullmatch(request_id):
            request_id = f"{getrandbits(64):016x}"
        environ["deciban.request_id"] = request_id

        def start(status: str, headers: list[tuple[str, str]], exc_info: Any = None) -> Any:
            # The route's pattern, never the path, which holds a case's id.
            rule = environ["werkzeug.request"].url_rule
            method, route = (environ["REQUEST_METHOD"], rule.rule) if rule else ("", "unmatched")
            seconds = time.perf_counter() - started
            count_request(method, route, status[:3], seconds)
            log.info(
                "request",
                request_id=request_id,
                method=method,
                route=route,
                status=int(status[:3]),
                ms=round(seconds * 1000, 1),
            )
            return start_response(
                status, [*headers, *_HEADERS, ("X-Request-Id", request_id)], exc_info
            )

        return app(environ, start)

    return observe
