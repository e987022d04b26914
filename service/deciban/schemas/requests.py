"""Requests: each is one class, which gives mypy its fields and marshmallow its schema."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from copy import copy
from dataclasses import MISSING, dataclass
from dataclasses import fields as dataclass_fields
from typing import Any, TypeVar, cast, dataclass_transform, get_args, get_type_hints

from marshmallow import Schema, ValidationError, fields, post_load

from deciban.schemas.fields import DOCUMENT_SCHEMAS, Strict
from deciban.schemas.problems import Path, as_problem, fault

T = TypeVar("T")

_schemas: dict[type, Schema] = {}


@dataclass_transform(kw_only_default=True)
class Request:
    """A dataclass. Callers may send each field that is `Annotated` with a marshmallow field.

    One with no default is required. `__post_init__` may raise a ValidationError about several.
    """

    def __init_subclass__(cls) -> None:
        dataclass(kw_only=True)(cls)


class NoParameters(Request):
    pass


def schema_of(kind: type) -> Schema:
    """For a request, or for a document that a schema says it `loads`."""
    if kind not in _schemas:
        _schemas[kind] = _declare(kind)()
    return _schemas[kind]


def _declare(kind: type) -> type[Schema]:
    if not issubclass(kind, Request):
        return DOCUMENT_SCHEMAS[kind]
    declared, hints = {}, get_type_hints(kind, include_extras=True)
    for one in dataclass_fields(cast(Any, kind)):
        for stated in get_args(hints[one.name])[1:]:
            if isinstance(stated, fields.Field):
                field = declared[one.name] = copy(stated)
                field.required = one.default is MISSING and one.default_factory is MISSING
                if isinstance(one.default, int | str):
                    field.metadata = {**field.metadata, "default": one.default}

    @post_load
    def build(_schema: Schema, loaded: dict[str, object], **_: object) -> object:
        return kind(**loaded)

    return type(kind.__name__, (Strict,), {**declared, "_build": build})


def load(kind: type[T], data: object) -> T:
    """Raises a Problem that names each field at fault."""
    schema = schema_of(kind)
    if isinstance(data, dict) and issubclass(kind, Request):
        # A schema spends most of its time on fields that were not sent, so ask only those that
        # were. Anything wrong, unknown or missing is left to the schema, which says what.
        with suppress(ValidationError, KeyError, TypeError):
            known = schema.fields
            return kind(**{name: known[name].deserialize(sent) for name, sent in data.items()})
    try:
        return cast(T, schema.load(cast(Any, data)))
    except ValidationError as error:
        raise as_problem(error, schema) from None


def fields_of(kind: type) -> Collection[str]:
    """Those that callers may send."""
    return schema_of(kind).fields.keys()


def check_names(path: Path, kind: type[Request], names: Iterable[str]) -> None:
    """`kind` is a request with one field, `name`."""
    schema = schema_of(kind)
    for name in names:
        for messages in schema.validate({"name": name}).values():
            raise fault([*path, name], messages[0])
