"""The kinds of value that documents hold, each refusing bad input with what to send instead."""

import re
from collections.abc import Callable, Collection, Iterable
from datetime import datetime
from math import isfinite
from typing import Any, ClassVar, TypeVar

import orjson
from marshmallow import Schema, ValidationError, fields

from deciban.cases.times import microseconds
from deciban.schemas import limits
from deciban.schemas.problems import Problem
from deciban.weighing.names import fold

S = TypeVar("S", bound=Schema)

_NOT_IN_TEXT = re.compile("[\x00\ud800-\udfff]")
# U+FFFD is what bytes in another encoding decay to: two ids would become one.
_NOT_IN_NAMES = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffd]")


class Strict(Schema):
    error_messages: ClassVar[dict[str, str]] = {"type": "Send a JSON object."}  # type: ignore[misc]


DOCUMENT_SCHEMAS: dict[type, type[Schema]] = {}


def loads(document: type) -> Callable[[type[S]], type[S]]:
    """Names the TypedDict of a document that is stored just as this schema loads it."""

    def register(schema: type[S]) -> type[S]:
        DOCUMENT_SCHEMAS[document] = schema
        return schema

    return register


def checked_text(value: object, most: int, banned: re.Pattern[str], strip: bool = True) -> str:
    if not isinstance(value, str):
        raise ValidationError("Send a string, in quotes.")
    if len(value) > most:
        raise ValidationError(f"Send at most {most:,} characters.")
    stripped = value.strip()
    if not stripped:
        raise ValidationError("Must not be empty.")
    text = stripped if strip else value
    if found := banned.search(text):
        raise ValidationError(f"Holds the character U+{ord(found[0]):04X}. Send UTF-8 without it.")
    return text


def checked_name(value: object) -> str:
    return checked_text(value, limits.NAME_LENGTH, _NOT_IN_NAMES)


def checked_number(value: object) -> float:
    if type(value) not in (int, float):
        raise ValidationError("Send a number, without quotes.")
    assert isinstance(value, int | float)
    if not abs(value) <= 1e300:
        raise ValidationError("Send a finite number, not NaN or infinity.")
    return float(value)


class Text(fields.String):
    """Free text."""

    def _deserialize(self, value: Any, attr: Any, data: Any, **_: Any) -> str:
        return checked_text(value, limits.TEXT_LENGTH, _NOT_IN_TEXT)


class Name(fields.String):
    """The items of a batch repeat a few names, so each field remembers those that it has passed."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._passed: dict[str, str] = {}

    def deserialize(self, value: Any, attr: Any = None, data: Any = None, **kwargs: Any) -> Any:
        if type(value) is str and (name := self._passed.get(value)):
            return name
        name = super().deserialize(value, attr, data, **kwargs)
        if type(value) is str and name:
            if len(self._passed) >= limits.LIST_LENGTH:
                self._passed.clear()
            self._passed[value] = name
        return name

    def _deserialize(self, value: Any, attr: Any, data: Any, **_: Any) -> str:
        return checked_name(value)


class Id(fields.String):
    """A caller's own identifier, kept exactly, that has to work inside a URL's path."""

    def __init__(
        self,
        *,
        routes: Collection[str] = (),
        slashes: bool = True,
        most: int = limits.NAME_LENGTH,
        **kwargs: Any,
    ):
        super().__init__(**kwargs)
        self.routes = routes
        self.slashes = slashes
        self.most = most

    def _deserialize(self, value: Any, attr: Any, data: Any, **_: Any) -> str:
        text = checked_text(value, self.most, _NOT_IN_NAMES, strip=False)
        parts = text.split("/")
        if "." in parts or ".." in parts:
            raise ValidationError("Clients drop '.' and '..' from a path. Choose another.")
        if len(parts) > 1:
            if not self.slashes:
                raise ValidationError("Must not hold a slash.")
            for word in self.routes:
                if word in parts[1:]:
                    raise ValidationError(f"'/{word}' would shadow a route. Choose another.")
        return text


_PATH_PART = Id()
# The service adds ~2, ~3 and so on to the id of several findings.
_PATH_PARTS = {"report_id": Id(most=limits.NAME_LENGTH + len(f"~{limits.OBSERVATIONS}"))}


def checked_part(name: str, value: str, kind: Id | None = None) -> str:
    """A value from the path or a header, held to the rules of a field."""
    try:
        return (kind or _PATH_PARTS.get(name, _PATH_PART)).deserialize(value)
    except ValidationError as error:
        raise Problem.at([name], f"{name}: {error.messages[0]}") from None


class Number(fields.Float):
    def _deserialize(self, value: Any, attr: Any, data: Any, **_: Any) -> float:
        return checked_number(value)


class Whole(fields.Integer):
    def __init__(self, low: int, high: int, **kwargs: Any) -> None:
        kwargs["metadata"] = {"minimum": low, "maximum": high, **kwargs.get("metadata", {})}
        super().__init__(**kwargs)
        self.low, self.high = low, high

    def _deserialize(self, value: Any, attr: Any, data: Any, **_: Any) -> int:
        if isinstance(value, str) and value.isascii() and value.isdigit() and len(value) < 20:
            value = int(value)  # as a query string spells it
        if type(value) not in (int, float) or not self.low <= value <= self.high or value % 1:
            raise ValidationError(f"Send a whole number from {self.low:,} to {self.high:,}.")
        return int(value)


class Flag(fields.Boolean):
    def __init__(self, **kwargs: Any) -> None:
        messages: dict[str, Any] = {"invalid": "Send true or false."}
        super().__init__(load_default=False, error_messages=messages, **kwargs)


def within(low: float, high: float, advice: str) -> Callable[[float], None]:
    def check(value: float) -> None:
        if not low <= value <= high:
            raise ValidationError(advice)

    return check


def check_probability(value: float) -> None:
    if 1 < value <= 100:
        raise ValidationError(f"Send a fraction between 0 and 1: {value:g}% is {value / 100:g}.")
    if value in (0, 1):
        raise ValidationError(
            "Send a number strictly between 0 and 1: certainty would make a case immune to all "
            "later evidence. For a test that never erred in a study, send its `counts`."
        )
    if not 1e-15 <= value < 1:
        raise ValidationError("Send a number between 1e-15 and 1.")


def probability(**kwargs: Any) -> Number:
    bounds = {"exclusiveMinimum": 0, "exclusiveMaximum": 1, **kwargs.pop("metadata", {})}
    return Number(validate=check_probability, metadata=bounds, **kwargs)


def overlap(**kwargs: Any) -> Number:
    advice = "Send a number from 0 (independent) to 1 (a mere repeat)."
    bounds = {"minimum": 0, "maximum": 1, **kwargs.pop("metadata", {})}
    return Number(validate=within(0, 1, advice), metadata=bounds, **kwargs)


class Time(fields.Field[int]):
    """Loads as microseconds since 1970."""

    def __init__(self, **kwargs: Any) -> None:
        shape = {"type": "string", "format": "date-time"}
        super().__init__(metadata=shape | kwargs.pop("metadata", {}), **kwargs)

    def _deserialize(self, value: Any, attr: Any, data: Any, **_: Any) -> int:
        example = "such as 2026-11-05T14:30:00Z or 2026-11-05T15:30:00+01:00"
        try:
            # A query string turns the plus sign of an offset into a space.
            text = re.sub(r"(?<=:\d\d) (?=\d\d:?\d\d$)|(?<=\d{3}) (?=\d\d:\d\d$)", "+", value[:64])
            moment = datetime.fromisoformat(text.upper())
        except (TypeError, ValueError, KeyError):
            raise ValidationError(f"Send a date and time, {example}.") from None
        if moment.tzinfo is None:
            raise ValidationError(f"Add a time zone, {example}.")
        if not 1900 <= moment.year < 2200:
            raise ValidationError("Send a time between the years 1900 and 2199.")
        return microseconds(moment)


class DetailsField(fields.Dict):
    """Any JSON object, within limits."""

    def _deserialize(self, value: Any, attr: Any, data: Any, **_: Any) -> Any:
        if not isinstance(value, dict):
            raise ValidationError("Send a JSON object.")
        _check_details(value, 1)
        if len(orjson.dumps(value)) > limits.DETAILS_BYTES:
            raise ValidationError(f"Send at most {limits.DETAILS_BYTES:,} bytes.")
        return value


def _check_details(value: object, depth: int) -> None:
    if isinstance(value, dict | list):
        if depth > limits.DETAILS_DEPTH:
            raise ValidationError(f"Nest at most {limits.DETAILS_DEPTH} levels deep.")
        for inner in [*value, *value.values()] if isinstance(value, dict) else value:
            _check_details(inner, depth + 1)
    elif isinstance(value, str) and _NOT_IN_TEXT.search(value):
        raise ValidationError("Holds NUL or a lone surrogate. Send valid Unicode text.")
    elif isinstance(value, float) and not isfinite(value):
        raise ValidationError("Send finite numbers, not NaN or infinity.")
    elif isinstance(value, int) and abs(value) >= 1 << 63:
        raise ValidationError("Holds an integer too large to keep exactly. Send it as a string.")


class ByName(fields.Dict):
    """An object whose keys are names, no two of which may match."""

    def __init__(self, values: fields.Field[Any], most: int, least: int = 1, **kwargs: Any):
        super().__init__(values=values, **kwargs)
        self.least, self.most, self._name = least, most, Name()

    def _deserialize(self, value: Any, attr: Any, data: Any, **_: Any) -> Any:
        if not isinstance(value, dict):
            raise ValidationError("Send a JSON object.")
        _check_size(value, self.least, self.most)
        assert self.value_field
        name, load, loaded, errors = self._name.deserialize, self.value_field.deserialize, {}, {}
        for key, inner in value.items():
            try:
                loaded[name(key)] = load(inner)
            except ValidationError as error:
                errors[key] = error.messages
        if errors:
            raise ValidationError(errors)
        check_distinct(value)
        return loaded


class Many(fields.List[Any]):
    """A list whose length is checked before its members are."""

    def __init__(self, inner: fields.Field[Any], most: int, least: int = 0, **kwargs: Any):
        super().__init__(inner, **kwargs)
        self.least, self.most = least, most

    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> Any:
        if not isinstance(value, list):
            raise ValidationError("Send a list.")
        _check_size(value, self.least, self.most)
        return super()._deserialize(value, attr, data, **kwargs)


def names(most: int = limits.LIST_LENGTH, least: int = 0, **kwargs: Any) -> Many:
    return Many(Name(), most, least, validate=check_distinct, **kwargs)


def check_distinct(spellings: Iterable[str]) -> None:
    seen: dict[str, str] = {}
    for name in spellings:
        key = fold(name)
        if key in seen:
            raise ValidationError(f"'{seen[key]}' and '{name}' are the same name. Keep one.")
        seen[key] = name


def _check_size(members: Collection[Any], least: int, most: int) -> None:
    if not least <= len(members) <= most:
        raise ValidationError(f"Send from {least} to {most:,} of these, not {len(members):,}.")


def about(description: str, example: object = None) -> dict[str, object]:
    """A field's entry in the OpenAPI document."""
    return {"description": description, **({} if example is None else {"examples": [example]})}
