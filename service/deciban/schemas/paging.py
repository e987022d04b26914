"""Lists that come a page at a time."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Generic, TypedDict, TypeVar

import orjson
from marshmallow import ValidationError, fields

from deciban.schemas import limits
from deciban.schemas.fields import Whole, about, checked_name, checked_number
from deciban.schemas.problems import Problem
from deciban.schemas.requests import Request

Item = TypeVar("Item")
Row = TypeVar("Row")
SortKey = int | str | tuple[float | str, ...]
"""Where an item stands in its list: one value, or a NamedTuple of several."""
Key = TypeVar("Key", bound=SortKey)

_BAD_CURSOR = "Send the `next` of the previous page unchanged, with the same filters."


class Page(TypedDict, Generic[Item]):
    items: list[Item]
    next: Annotated[str | None, "Send it as `cursor`. Only null means that the list has ended."]


class Cursor(fields.String):
    def _deserialize(self, value: Any, attr: Any, data: Any, **_: Any) -> Any:
        try:
            return orjson.loads(urlsafe_b64decode(value + "=="))
        except ValueError:
            raise ValidationError(_BAD_CURSOR) from None


class PageQuery(Request):
    limit: Annotated[int, Whole(1, limits.PAGE_ITEMS)] = 100
    cursor: Annotated[object, Cursor(metadata=about("The `next` of the previous page."))] = None

    def after(self, key: type[Key]) -> Key | None:
        """The sort key of the last item seen, checked to be safe to hand to a database."""
        if (parts := self.cursor) is None:
            return None
        kinds = list(key.__annotations__.values()) if issubclass(key, tuple) else [key]
        try:
            if not isinstance(parts, list) or list(map(type, parts)) != kinds:
                raise ValidationError(_BAD_CURSOR)
            for part in parts:
                _check_part(part)
        except ValidationError:
            raise Problem.at(["cursor"], _BAD_CURSOR) from None
        return key(*parts)

    def page(
        self, rows: Sequence[Row], view: Callable[[Row], Item], key: Callable[[Row], SortKey]
    ) -> Page[Item]:
        """From up to `limit` + 1 rows. The spare row shows that there is more."""
        cursor = cursor_at(key(rows[self.limit - 1])) if len(rows) > self.limit else None
        return {"items": [view(row) for row in rows[: self.limit]], "next": cursor}


def cursor_at(last: SortKey) -> str:
    parts = list(last) if isinstance(last, tuple) else [last]
    return urlsafe_b64encode(orjson.dumps(parts)).decode().rstrip("=")


def _check_part(part: str | float) -> None:
    if isinstance(part, str):
        checked_name(part[: limits.NAME_LENGTH])
    if "\x00" in part if isinstance(part, str) else abs(checked_number(part)) > 4e18:
        raise ValidationError(_BAD_CURSOR)
