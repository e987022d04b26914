"""The OpenAPI 3.1 document, generated from the routes. `make openapi` writes it out."""

import inspect
import re
import sys
from functools import cache
from http import HTTPStatus
from types import NoneType, UnionType
from typing import Any, get_args, get_origin

import orjson
import yaml
from apispec import APISpec
from apispec.ext.marshmallow import MarshmallowPlugin

from deciban import __version__
from deciban.actions.service import Written
from deciban.api.resources import all_routes
from deciban.api.routing import Encoded, Route
from deciban.api.shapes import JsonSchema, shape_of
from deciban.schemas.problems import Problem, ProblemDocument
from deciban.schemas.requests import schema_of

_PART = re.compile(r"<(?:(\w+):)?(\w+)>")
_PART_EXAMPLES = {"case_id": "order-1042", "version": 1}
_CONDITIONS = {
    "If-Match": "Publish only if the ETag is still this one.",
    "If-None-Match": "With `*`, publish only if there is no version yet.",
}
_ERRORS = {
    400: "The body is not JSON.",
    401: "The key is missing, unknown or revoked.",
    403: "The key's role, or its list of sources, does not allow this.",
    404: "What the request names does not exist.",
    409: "The request contradicts what is stored.",
    410: "The case was erased, so nothing more is stored under its id.",
    412: "A version was published since the ETag in `If-Match` was read.",
    413: "The body is past a limit.",
    422: "A field or parameter is wrong. `errors` says which, and what to send.",
    503: "Overloaded, or the database is unavailable. Retry after `Retry-After` seconds.",
}


@cache
def document() -> JsonSchema:
    spec = APISpec(
        "Deciban",
        __version__,
        "3.1.0",
        plugins=[MarshmallowPlugin(_name_of)],
        info={"description": "Evidence-weighted decisions that an outsider can verify."},
        security=[{"key": []}],
    )
    spec.components.security_scheme("key", {"type": "http", "scheme": "bearer"})
    shape_of(spec, ProblemDocument)
    for status, meaning in _ERRORS.items():
        content = {"schema": "ProblemDocument", "example": Problem(status, meaning).document()}
        response = {"description": meaning, "content": {"application/problem+json": content}}
        spec.components.response(str(status), response)
    for one in all_routes():
        spec.path(
            _PART.sub(r"{\2}", one.path), operations={one.method.lower(): _operation(spec, one)}
        )
    plain: JsonSchema = orjson.loads(orjson.dumps(spec.to_dict()))
    return plain


def _name_of(schema: Any) -> str:
    name: str = (schema if isinstance(schema, type) else type(schema)).__name__
    return re.sub("(Schema|Request)$", "Document", name)


def as_yaml() -> str:
    return yaml.safe_dump(document(), sort_keys=False, allow_unicode=True, width=100)


def _operation(spec: APISpec, one: Route) -> JsonSchema:
    summary, _, more = (inspect.getdoc(one.view) or "").partition("\n\n")
    parts = _PART.findall(one.path)
    errors = {503, *one.errors}
    operation: JsonSchema = {
        "operationId": one.view.__name__,
        "tags": [(sys.modules[one.view.__module__].__doc__ or "").partition("\n")[0].rstrip(".")],
        "summary": summary.rstrip("."),
        "parameters": [_path_parameter(*part) for part in parts],
    }
    if one.permission:
        more += f"\n\nRoles: {', '.join(one.permission.roles)}."
        operation["description"] = re.sub(r"(?<!\n)\n(?!\n)", " ", more).strip()
        if one.query:
            operation["parameters"].append({"in": "query", "schema": type(schema_of(one.query))})
        errors |= {401, 403, 422}
    else:
        operation["security"] = []
    if one.tagged and one.body:
        operation["parameters"] += [
            {"name": name, "in": "header", "description": meaning, "schema": {"type": "string"}}
            for name, meaning in _CONDITIONS.items()
        ]
        errors.add(412)
    if one.body:
        content = {
            "application/json": {"schema": type(schema_of(one.body)), "example": one.example}
        }
        operation["requestBody"] = {"required": True, "content": content}
        errors |= {400, 413}
    responses: JsonSchema = _responses(spec, one)
    responses |= {
        str(status): str(status) for status in sorted(errors | ({404} if parts else set()))
    }
    return operation | {"responses": responses}


def _path_parameter(converter: str, name: str) -> JsonSchema:
    schema: JsonSchema = (
        {"type": "integer", "minimum": 1} if converter == "int" else {"type": "string"}
    )
    example = {"example": _PART_EXAMPLES[name]} if name in _PART_EXAMPLES else {}
    return {"name": name, "in": "path", "required": True, "schema": schema, **example}


def _responses(spec: APISpec, one: Route) -> JsonSchema:
    reply, written = one.reply, get_origin(one.reply) is Written
    if written or get_origin(reply) is Encoded:
        (reply,) = get_args(reply)
    replies = {204 if reply is NoneType else one.status: reply}
    if written:  # of a choice, only the first is ever new
        replies = {201: get_args(reply)[0] if get_origin(reply) is UnionType else reply, 200: reply}
    responses: JsonSchema = {}
    for status, reply in replies.items():
        response = responses[str(status)] = JsonSchema(description=HTTPStatus(status).phrase)
        if one.tagged:
            response["headers"] = {"ETag": {"schema": {"type": "string"}}}
        if one.media:
            response["content"] = {media: {} for media in one.media}
        elif reply is not NoneType:
            response["content"] = {"application/json": {"schema": shape_of(spec, reply)}}
    return responses


if __name__ == "__main__":
    sys.stdout.buffer.write(as_yaml().encode())
