"""Numbers and times as people write them. Each function raises ValueError with the reason."""

import json
import math
import re
import unicodedata
from collections.abc import Container
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from typing import Any

from dateutil import parser

SPREADSHEET_EPOCH = datetime(1899, 12, 30)
SERIAL_DAYS = (20_000, 80_000)  # 1954 to 2119
UNIX_SECONDS = (1e9, 4e9)  # 2001 to 2096

_NUMBER = {
    mark: re.compile(
        rf"[+-]?(\d*|[1-9]\d{{0,2}}([{other} '’]\d{{3}})+)([{mark}]\d*)?(e[+-]?\d+)?", re.I
    )
    for mark, other in (".,", ",.")
}
_WHOLE_FLOAT = re.compile(r"-?\d+\.0")
_NUMERIC_DATE = re.compile(r"(\d{1,4})([./-]) ?(\d{1,2})\2 ?(\d{4}|\d{1,2})(?!\d)\.?(.*)", re.S)


def as_text(cell: Any) -> str:
    """A cell as it shows on screen: a spreadsheet holds 1042 as 1042.0."""
    match cell:
        case str():
            return unicodedata.normalize("NFC", cell.strip().strip("\0\u200b").strip())
        case None:
            return ""
        case float() if cell.is_integer() and abs(cell) < 1e16:
            return str(int(cell))
        case date():
            return cell.isoformat()
        case bool() | dict() | list():
            return json.dumps(cell, sort_keys=True, ensure_ascii=False)
    return str(cell)


def as_name(text: str, known: Container[str] = ()) -> str:
    """pandas writes the whole number 1 as 1.0 once its column has a blank."""
    return text[:-2] if _WHOLE_FLOAT.fullmatch(text) and text not in known else text


def number_readings(text: str) -> dict[str, float]:
    """What the text is worth under each decimal mark that it allows."""
    text = unicodedata.normalize("NFKC", text).replace("−", "-")
    if not re.match(r"[+-]?[.,]?\d", text):
        return {}
    readings = {
        mark: float(re.sub(rf"[^\deE+{mark}-]", "", text).replace(mark, "."))
        for mark, pattern in _NUMBER.items()
        if pattern.fullmatch(text)
    }
    return {mark: value for mark, value in readings.items() if math.isfinite(value)}


def date_readings(text: str) -> dict[str, str]:
    """The text with its date made ISO, under each order of day, month and year that it allows."""
    if not (match := _NUMERIC_DATE.fullmatch(text)):
        return {}
    first, _, second, third, rest = match.groups()
    readings = {}
    for order in ("dmy", "mdy", "ymd"):
        part = dict(zip(order, (first, second, third), strict=True))
        if len(part["y"]) in (2, 4) and len(part["d"]) <= 2 and len(part["m"]) <= 2:
            year = int(part["y"]) + (2000 if len(part["y"]) == 2 else 0)
            try:
                readings[order] = f"{date(year, int(part['m']), int(part['d']))}{rest}"
            except ValueError:
                continue
    if not readings:
        raise ValueError("is not a date in the calendar")
    return readings


def parse_time(text: str) -> datetime:
    """Read a time whose day and month are in no doubt. It may lack a zone."""
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        pass
    if re.fullmatch(r"\d+([.,]\d+)?", text):
        return _counted_time(float(text.replace(",", ".")))
    # dateutil reads GMT+2 the POSIX way, as two hours behind. People mean ahead.
    text = re.sub(r"\s*(UTC|GMT)\s*(?=[+-])", " ", text)
    # dateutil fills gaps from a default, so only a whole date comes out the same under two.
    try:
        one, other = (
            parser.parse(text[:200], default=default, tzinfos=_zone)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
        )
    except (parser.ParserError, ArithmeticError):
        raise ValueError("is not a time; write it like 2026-01-31 14:05") from None
    if one != other or not re.search(r"^\d{4}-|[^\W\d_]{3}", text):
        raise ValueError("is not a whole date; write it like 2026-01-31 14:05")
    return one


def in_utc(moment: datetime, zone: tzinfo | None) -> datetime:
    if moment.tzinfo is None:
        if zone is None:
            raise ValueError("names no time zone; pass --timezone, such as UTC or Europe/Berlin")
        moment = moment.replace(tzinfo=zone)
        if moment.utcoffset() != moment.replace(fold=1).utcoffset():
            raise ValueError(f"falls in a clock change in {zone}; add its offset, such as +01:00")
    return moment.astimezone(UTC)


def _counted_time(count: float) -> datetime:
    if SERIAL_DAYS[0] <= count < SERIAL_DAYS[1]:
        return SPREADSHEET_EPOCH + timedelta(seconds=round(count * 86_400))
    if UNIX_SECONDS[0] <= count < UNIX_SECONDS[1]:
        return datetime.fromtimestamp(count, UTC)
    raise ValueError("is not a time; write it like 2026-01-31 14:05")


def _zone(name: str | None, offset: int | None) -> tzinfo | None:
    if offset is not None:
        return timezone(timedelta(seconds=offset))
    if name:  # CST, IST and others each name several zones.
        raise ValueError(f"names its zone as {name}; write an offset, such as +01:00")
    return None
