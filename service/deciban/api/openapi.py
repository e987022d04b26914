"""The OpenAPI 3.1 document, generated from the routes. `make openapi` writes it out."""

import inspect
import re
import sys
from functools import cache
from http import HTTPStatus
from typing import Any

import orjson
import yaml
from apispec import APISpec
from apispec.ext.marshmallow import MarshmallowPlugin

from deciban import __version__
from deciban.api.resources import all_routes
from deciban.api.routing import Route, Shape
from deciban.schemas.problems import Document, Problem
from deciban.schemas.replies import ProblemDocument

_PART = re.compile(r"<(?:(\w+):)?(\w+)>")
_PART_EXAMPLES = {"case_id": "order-1042", "version": 1}
_ERRORS = {
    400: "The body is not JSON.",
    401: "The key is missing, unknown or revoked.",
    403: "The key's role, or its list of sources, does not allow this.",
    404: "What the request names does not exist.",
    409: "The request contradicts what is stored.",
    413: "The body is past a limit.",
    422: "A field or parameter is wrong. `errors` says which, and what to send.",
    503: "Overloaded, or the database is unavailable. Retry after `Retry-After` seconds.",
}


@cache
def document() -> Document:
    spec = APISpec(
        "Deciban",
        __version__,
        "3.1.0",
        plugins=[MarshmallowPlugin(_name_of)],
        info={"description": "Evidence-weighted decisions that an outsider can verify."},
        security=[{"key": []}],
    )
    spec.components.security_scheme("key", {"type": "http", "scheme": "bearer"})
    spec.components.schema("ProblemDocument", schema=ProblemDocument)
    for status, meaning in _ERRORS.items():
        content = {"schema": "ProblemDocument", "example": Problem(status, meaning).document()}
        response = {"description": meaning, "content": {"application/problem+json": content}}
        spec.components.response(str(status), response)
    for one in all_routes():
        spec.path(_PART.sub(r"{\2}", one.path), operations={one.method.lower(): _operation(one)})
    plain: Document = orjson.loads(orjson.dumps(spec.to_dict()))
    return plain


def _name_of(schema: Any) -> str:
    name: str = (schema if isinstance(schema, type) else type(schema)).__name__
    return name.replace("Schema", "Document")


def as_yaml() -> str:
    return yaml.safe_dump(document(), sort_keys=False, allow_unicode=True, width=100)


def _operation(one: Route) -> Document:
    summary, _, more = (inspect.getdoc(one.view) or "").partition("\n\n")
    parts = _PART.findall(one.path)
    errors = {503, *one.errors}
    operation: Document = {
        "operationId": one.view.__name__,
        "tags": [(sys.modules[one.view.__module__].__doc__ or "").partition("\n")[0].rstrip(".")],
        "summary": summary.rstrip("."),
        "parameters": [_path_parameter(*part) for part in parts],
    }
    if one.permission:
        more += f"\n\nRoles: {', '.join(one.permission.roles)}."
        operation["description"] = re.sub(r"(?<!\n)\n(?!\n)", " ", more).strip()
        operation["parameters"].append({"in": "query", "schema": one.query})
        errors |= {401, 403, 422}
    else:
        operation["security"] = []
    if one.body:
        content = {"application/json": {"schema": one.body, "example": one.example}}
        operation["requestBody"] = {"required": True, "content": content}
        errors |= {400, 413}
    responses: Document = {str(status): _response(status, s) for status, s in one.replies.items()}
    responses |= {
        str(status): str(status) for status in sorted(errors | ({404} if parts else set()))
    }
    return operation | {"responses": responses}


def _path_parameter(converter: str, name: str) -> Document:
    schema: Document = (
        {"type": "integer", "minimum": 1} if converter == "int" else {"type": "string"}
    )
    example = {"example": _PART_EXAMPLES[name]} if name in _PART_EXAMPLES else {}
    return {"name": name, "in": "path", "required": True, "schema": schema, **example}


def _response(status: int, shape: Shape) -> Document:
    response: dict[str, Any] = {"description": HTTPStatus(status).phrase}
    if isinstance(shape, str):
        response["content"] = {media: {} for media in shape.split()}
    elif shape is not None:
        schema = {"anyOf": shape} if isinstance(shape, list) else shape
        response["content"] = {"application/json": {"schema": schema}}
    return response


if __name__ == "__main__":
    sys.stdout.buffer.write(as_yaml().encode())
