"""Logs: one JSON object a line on standard error, with no secrets and nothing from cases."""

import os
import sys
import traceback
from contextlib import suppress
from typing import Any

import orjson
import structlog

from deciban.settings import Settings


class _Lines:
    """One write a line keeps processes' lines whole. A full disk must not fail a request."""

    def info(self, line: bytes) -> None:
        with suppress(OSError):
            os.write(2, line + b"\n")

    debug = warning = error = exception = info


def configure_logs(settings: Settings) -> None:
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper("iso", key="time"),
            _where_it_failed,
            structlog.processors.JSONRenderer(orjson.dumps),
        ],
        wrapper_class=structlog.make_filtering_bound_logger(settings.log_level),
        logger_factory=_Lines,
        cache_logger_on_first_use=True,
    )


def _where_it_failed(_logger: Any, _method: str, event: Any) -> Any:
    """An exception's type and stack. Its message is left out, since it may quote a case."""
    if event.pop("exc_info", None) and (error := sys.exception()):
        event["exception"] = type(error).__name__
        frames = traceback.extract_tb(error.__traceback__)
        event["stack"] = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
    return event
