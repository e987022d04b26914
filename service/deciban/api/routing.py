"""Declaring a route once: who may call it, what it takes and gives, and how it is documented."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Generic, TypeVar, get_type_hints

import orjson
from flask import Flask, Request, Response, request
from werkzeug.routing import BaseConverter

from deciban.actions.access.permissions import NOBODY, Permission, authenticate, bearer
from deciban.actions.operating.switching import switching
from deciban.actions.service import Service, Written
from deciban.api import bodies
from deciban.schemas import limits
from deciban.schemas.fields import checked_part
from deciban.schemas.problems import Problem
from deciban.schemas.requests import NoParameters, load
from deciban.storage.catalog import Key

T = TypeVar("T")
View = TypeVar("View", bound=Callable[..., object])

_BRIEF = nullcontext()

ROUTES: list["Route"] = []


@dataclass(slots=True)
class Call:
    service: Service
    key: Key
    etag: str | None = None
    """For the reply, if the view sets it."""


class Encoded(Response, Generic[T]):
    """A reply of this type that the view has turned into JSON itself."""

    default_mimetype = "application/json"


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    permission: Permission | None
    """None for a route that needs no key."""
    view: Callable[..., object]
    body: type | None
    query: type | None
    reply: object
    status: int
    media: Sequence[str]
    example: Mapping[str, object] | None
    errors: Sequence[int]
    large: bool
    computes: bool
    """Whether its work is known to be long."""
    tagged: bool
    """Whether its reply has an ETag and, if it writes, it takes If-Match."""


def route(
    method: str,
    path: str,
    permission: Permission | None,
    *,
    status: int = 200,
    media: Sequence[str] = (),
    example: Mapping[str, object] | None = None,
    errors: Sequence[int] = (),
    large: bool = False,
    computes: bool = False,
    tagged: bool = False,
) -> Callable[[View], View]:
    """The view's signature and docstring are its entry in the OpenAPI document.

    It takes a `Call`, the parts of the path, and a `body` and a `query` if it names them. It gives
    a TypedDict, a `Written` or `Encoded` one, None for 204, or a `Response` in one of `media`.
    """

    def register(view: View) -> View:
        hints = get_type_hints(view)
        ROUTES.append(
            Route(
                method,
                path,
                permission,
                view,
                body=hints.get("body"),
                query=hints.get("query"),
                reply=hints["return"],
                status=status,
                media=media,
                example=example,
                errors=errors,
                large=large,
                computes=computes,
                tagged=tagged,
            )
        )
        return view

    return register


class IdConverter(BaseConverter):
    """Any text, slashes included: a server decodes %2F before it routes."""

    regex = "(?s:.+?)"
    part_isolating = False
    weight = 200


def install(app: Flask, service: Service, one: Route) -> None:
    most = limits.LARGE_BODY_BYTES if one.large else limits.BODY_BYTES

    def endpoint(**arguments: object) -> Response:
        asked: Request = request._get_current_object()  # type: ignore[attr-defined]
        key = NOBODY
        if one.permission:
            key = authenticate(service, bearer(asked.environ.get("HTTP_AUTHORIZATION", "")))
            one.permission.require(key)
        for name, part in arguments.items():
            if isinstance(part, str):
                checked_part(name, part)
        if one.query:
            arguments["query"] = load(one.query, _parameters(asked))
        elif one.permission and asked.query_string:  # probes add parameters of their own
            load(NoParameters, _parameters(asked))
        data = bodies.read(asked, most) if one.body else b""
        with bodies.turn(data), switching.computing() if one.computes else _BRIEF:
            if one.body:
                arguments["body"] = load(one.body, bodies.parse(data))
            call = Call(service, key)
            response = _response(one.view(call, **arguments), one.status)
        if call.etag:
            response.headers["ETag"] = call.etag
        return response

    name = f"{one.method} {one.path}"
    app.add_url_rule(
        one.path, name, endpoint, methods=[one.method], provide_automatic_options=False
    )


def expects(tag: str | None) -> bool:
    """Whether the request's conditions allow for this ETag, or for there being nothing yet."""
    if tag is None:
        return not request.if_match
    # Weak ones count too, since a proxy that compresses a reply weakens its ETag.
    matches = not request.if_match or request.if_match.contains_weak(tag)
    return matches and not request.if_none_match.contains_weak(tag)


def _response(reply: object, status: int) -> Response:
    if isinstance(reply, Written):
        return as_json(reply.status, reply.reply)
    if isinstance(reply, Response):
        return reply
    return Response(status=204) if reply is None else as_json(status, reply)


def as_json(status: int, document: object, media: str = "application/json") -> Response:
    return Response(orjson.dumps(document), status, content_type=media)


def _parameters(asked: Request) -> dict[str, str]:
    for name, values in asked.args.lists():
        if len(values) > 1:
            raise Problem.at([name], "Send this parameter once.")
    return asked.args.to_dict()
