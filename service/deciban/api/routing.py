"""Declaring a route once: who may call it, what it takes and gives, and how it is documented."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import orjson
from flask import Flask, Request, Response, request
from marshmallow import Schema, ValidationError
from werkzeug.routing import BaseConverter

from deciban.actions.access.permissions import NOBODY, Permission, authenticate, bearer
from deciban.actions.service import Service
from deciban.api import bodies
from deciban.schemas import limits
from deciban.schemas.fields import Id, Strict
from deciban.schemas.problems import Document, Problem, load
from deciban.storage.catalog import Key

View = TypeVar("View", bound=Callable[..., Any])
Shape = type[Schema] | Sequence[type[Schema]] | Document | str | None
"""A reply's schema, or a choice of them, or a JSON Schema, or its media type, or no body."""

ROUTES: list["Route"] = []

_PATH_PART = Id()


@dataclass(slots=True)
class Call:
    service: Service
    key: Key
    body: Any
    query: Any


@dataclass(frozen=True)
class Route:
    """A view returns a document, a status with a document, or a whole response."""

    method: str
    path: str
    permission: Permission | None
    """None for a route that needs no key."""
    replies: Mapping[int, Shape]
    body: type[Schema] | None = None
    query: type[Schema] = Strict
    example: Document | None = None
    errors: Sequence[int] = ()
    large: bool = False
    view: Callable[..., Any] = field(default=print, repr=False)


def route(
    method: str, path: str, permission: Permission | None, replies: Mapping[int, Shape], **more: Any
) -> Callable[[View], View]:
    """The view's docstring is its entry in the OpenAPI document."""

    def register(view: View) -> View:
        ROUTES.append(Route(method, path, permission, replies, view=view, **more))
        return view

    return register


class IdConverter(BaseConverter):
    """Any text, slashes included: a server decodes %2F before it routes."""

    regex = "(?s:.+?)"
    part_isolating = False
    weight = 200


def install(app: Flask, service: Service, one: Route) -> None:
    permission, view = one.permission, one.view
    body_schema, query_schema = one.body() if one.body else None, one.query()
    most = limits.LARGE_BODY_BYTES if one.large else limits.BODY_BYTES
    strict_query = permission is not None  # probes add parameters of their own
    no_query = load(query_schema, {}) if not _requires_any(query_schema) else None

    def endpoint(**parts: Any) -> Response:
        asked: Request = request._get_current_object()  # type: ignore[attr-defined]
        key = NOBODY
        if permission:
            key = authenticate(service, bearer(asked.environ.get("HTTP_AUTHORIZATION", "")))
            permission.require(key)
        for name, part in parts.items():
            if isinstance(part, str):
                checked(_PATH_PART, name, part)
        query = no_query
        if query is None or (strict_query and asked.query_string):
            query = load(query_schema, _parameters(asked))
        data = bodies.read(asked, most) if body_schema else b""
        with bodies.turn(data):
            body = load(body_schema, bodies.parse(data)) if body_schema else None
            reply = view(Call(service, key, body, query), **parts)
        if isinstance(reply, Response):
            return reply
        return as_json(*reply) if isinstance(reply, tuple) else as_json(200, reply)

    name = f"{one.method} {one.path}"
    app.add_url_rule(
        one.path, name, endpoint, methods=[one.method], provide_automatic_options=False
    )


def checked(kind: Id, name: str, value: str) -> str:
    """A value from the path or a header, held to the rules of a field."""
    try:
        return kind.deserialize(value)
    except ValidationError as error:
        raise Problem.at([name], f"{name}: {error.messages[0]}") from None


def as_json(status: int, document: object, media: str = "application/json") -> Response:
    return Response(orjson.dumps(document), status, content_type=media)


def _requires_any(schema: Schema) -> bool:
    return any(declared.required for declared in schema.fields.values())


def _parameters(asked: Request) -> dict[str, str]:
    for name, values in asked.args.lists():
        if len(values) > 1:
            raise Problem.at([name], "Send this parameter once.")
    return asked.args.to_dict()
