"""Refusals, as RFC 9457 problem documents."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from functools import lru_cache
from http import HTTPStatus
from itertools import islice
from typing import Annotated, Any, NotRequired, TypedDict

from marshmallow import Schema, ValidationError

Path = Sequence[str | int]
"""The way to a field of a request."""

_MOST_ERRORS = 20
# RFC 9110's names, which Python has only from 3.13.
_TITLES = {413: "Content Too Large", 422: "Unprocessable Content"}


class Fault(TypedDict):
    pointer: Annotated[str, "A JSON Pointer to the field, or to the query parameter."]
    detail: str
    choices: NotRequired[Annotated[list[str], "For an unknown result: the test's."]]


class ProblemDocument(TypedDict):
    type: str
    title: str
    status: int
    detail: str
    errors: list[Fault]


class Problem(Exception):
    """A request that cannot be carried out, with a reason that its sender can act on."""

    def __init__(self, status: int, detail: str, errors: Sequence[Fault] = ()) -> None:
        super().__init__(detail)
        self.status = status
        self.detail = detail
        self.errors = errors

    @classmethod
    def at(
        cls, path: Path, detail: str, status: int = 422, choices: list[str] | None = None
    ) -> "Problem":
        error: Fault = {"pointer": pointer(path), "detail": detail}
        if choices:
            error["choices"] = choices
        return cls(status, detail, [error])

    def document(self) -> ProblemDocument:
        return {
            "type": "about:blank",
            "title": _TITLES.get(self.status) or HTTPStatus(self.status).phrase,
            "status": self.status,
            "detail": self.detail,
            "errors": list(self.errors),
        }


def pointer(path: Path) -> str:
    """An RFC 6901 pointer. It may quote a key that is itself the fault, so it is made safe."""
    parts = (str(part)[:200].replace("~", "~0").replace("/", "~1") for part in path)
    return "".join(f"/{part}" for part in parts).encode(errors="backslashreplace").decode()


def fault(path: Path, message: str) -> ValidationError:
    """An error that a schema's own checks raise about a nested field."""
    nested: Any = [message]
    for part in reversed(path):
        nested = {part: nested}
    return ValidationError(nested)


def as_problem(error: ValidationError, schema: Schema | None = None) -> Problem:
    errors = list(islice(_flatten(error.messages, [], schema), _MOST_ERRORS))
    where = f"{errors[0]['pointer']}: " if errors[0]["pointer"] else ""
    more = f" ({len(errors) - 1} more in errors)" if len(errors) > 1 else ""
    return Problem(422, f"{where}{errors[0]['detail']}{more}", errors)


def _flatten(messages: Any, path: list[str | int], schema: Any) -> Iterator[Fault]:
    if isinstance(messages, dict):
        for key, inner in messages.items():
            if key == "_schema":
                yield from _flatten(inner, path, schema)
            elif inner == ["Unknown field."] and isinstance(schema, Schema):
                yield {"pointer": pointer([*path, key]), "detail": _unknown(str(key)[:200], schema)}
            else:
                yield from _flatten(inner, [*path, key], _below(schema, key))
    elif isinstance(messages, list):
        for message in messages:
            yield from _flatten(message, path, schema)
    else:
        yield {"pointer": pointer(path), "detail": messages}


def _below(holder: Any, key: str | int) -> Any:
    """The schema or field that holds `key`'s value."""
    if isinstance(holder, Schema):
        field = holder.fields.get(str(key))
    else:
        field = getattr(holder, "inner", None) or getattr(holder, "value_field", None)
    return getattr(field, "schema", field)


@lru_cache(maxsize=256)  # every item of a batch tends to have the same slip
def _unknown(name: str, schema: Schema) -> str:
    shown = pointer([name])[1:]
    if close := get_close_matches(shown.lower(), schema.fields, n=1):
        return f"Unknown field '{shown}'. Did you mean '{close[0]}'?"
    return f"Unknown field '{shown}'. The fields are: {', '.join(schema.fields) or 'none'}."
