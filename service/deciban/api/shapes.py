"""JSON Schema for replies, read from the types that build them.

Text in an `Annotated` type is the field's description.
"""

from collections.abc import Mapping, Sequence
from types import NoneType, UnionType
from typing import (
    Annotated,
    Any,
    Literal,
    NotRequired,
    Union,
    get_args,
    get_origin,
    get_type_hints,
    is_typeddict,
)

from apispec import APISpec

from deciban.api.batches import BatchItem
from deciban.cases.times import Timestamp
from deciban.schemas.fields import DOCUMENT_SCHEMAS

JsonSchema = dict[str, Any]

_NAMED: dict[str, object] = {}
_PLAIN: dict[object, JsonSchema] = {
    str: {"type": "string"},
    int: {"type": "integer"},
    float: {"type": "number"},
    bool: {"type": "boolean"},
    NoneType: {"type": "null"},
    Timestamp: {"type": "string", "format": "date-time"},
    Any: {},
    object: {},
}


def shape_of(spec: APISpec, kind: Any) -> JsonSchema:
    """Adds each TypedDict that it meets to the components of `spec`."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return shape_of(spec, arguments[0]) | {"description": arguments[1]}
    if origin is Literal:
        return {"type": "string", "enum": list(arguments)}
    if origin in (Union, UnionType):
        return _either([shape_of(spec, one) for one in arguments])
    if origin in (list, Sequence):
        return {"type": "array", "items": shape_of(spec, arguments[0])}
    if origin in (dict, Mapping):
        return {"type": "object", "additionalProperties": shape_of(spec, arguments[1])}
    if origin is BatchItem:
        own = _object(spec, arguments[0])
        own["properties"]["status"] = _PLAIN[int]
        return _named(spec, kind, own | {"required": [*own["required"], "status"]})
    if kind in DOCUMENT_SCHEMAS:
        return _named(spec, kind, DOCUMENT_SCHEMAS[kind])
    if is_typeddict(origin or kind):
        return _named(spec, kind, _object(spec, kind))
    return _PLAIN[kind].copy()


def _object(spec: APISpec, kind: Any) -> JsonSchema:
    declared = get_origin(kind) or kind
    properties = {}
    for name, hint in get_type_hints(declared, include_extras=True).items():
        if get_origin(hint) is NotRequired:
            (hint,) = get_args(hint)
        if getattr(hint, "__parameters__", ()):
            hint = hint[get_args(kind)]
        properties[name] = shape_of(spec, hint)
    return {
        "type": "object",
        "properties": properties,
        "required": sorted(declared.__required_keys__),
        "additionalProperties": False,
    }


def _either(choices: list[JsonSchema]) -> JsonSchema:
    if choices[1:] == [_PLAIN[NoneType]] and "type" in choices[0] and "enum" not in choices[0]:
        return choices[0] | {"type": [choices[0]["type"], "null"]}
    return {"anyOf": choices}


def _named(spec: APISpec, kind: Any, shape: JsonSchema | type) -> JsonSchema:
    name = _name_of(kind)
    if _NAMED.setdefault(name, kind) != kind:
        raise TypeError(f"{kind} and {_NAMED[name]} would both be documented as {name}.")
    if name not in spec.components.schemas:
        if isinstance(shape, type):
            spec.components.schema(name, schema=shape)
        else:
            spec.components.schema(name, shape)
    return {"$ref": f"#/components/schemas/{name}"}


def _name_of(kind: Any) -> str:
    """`Page[CaseView]` is a CasePage."""
    own: str = kind.__name__.removesuffix("View").replace("BatchItem", "Item")
    return "".join(map(_name_of, get_args(kind))) + own
