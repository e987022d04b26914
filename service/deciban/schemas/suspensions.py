"""Suspending a source, an origin or a test."""

from typing import Annotated

from marshmallow import ValidationError

from deciban.schemas.cases import ReasonRequest
from deciban.schemas.fields import Id, Name, about
from deciban.schemas.requests import Request


class SuspensionName(Request):
    name: Annotated[str, Id(slashes=False)]


class SuspensionRequest(ReasonRequest):
    """It covers the reports that match every condition."""

    source: Annotated[str | None, Name()] = None
    origin: Annotated[str | None, Name(metadata=about("This covers relayed copies too."))] = None
    test: Annotated[str | None, Name()] = None

    def __post_init__(self) -> None:
        if not (self.test or self.source or self.origin):
            raise ValidationError("Say which reports: send a `source`, `origin` or `test`.")
