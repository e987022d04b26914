"""Webhooks."""

from typing import Annotated

from marshmallow import ValidationError
from urllib3.exceptions import LocationParseError
from urllib3.util import parse_url

from deciban.schemas.fields import Text, Whole, about
from deciban.schemas.requests import Request

_DAY = 86_400


def _check_url(url: str) -> None:
    try:
        parts = parse_url(url)  # the parser that delivery will use
    except LocationParseError:
        parts = parse_url("")
    if parts.scheme not in ("http", "https") or not parts.host or not url.isprintable():
        raise ValidationError("Send a whole http:// or https:// URL.")


class NewWebhookRequest(Request):
    url: Annotated[str, Text(validate=_check_url, metadata=about("Receives `decision.changed`."))]


class RotationRequest(Request):
    overlap: Annotated[
        int, Whole(0, 30 * _DAY, metadata=about("Seconds for which the old secret signs too."))
    ] = _DAY
