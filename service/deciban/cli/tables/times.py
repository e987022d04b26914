"""Times as people write them. Each function raises ValueError with the reason.

Only listed spellings are read. Lenient parsers, `fromisoformat` among them, take 14.05 for a
twentieth of a second past two, and the offset in 2026-01-31+01:00 for one o'clock.
"""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo

SPREADSHEET_EPOCH = datetime(1899, 12, 30)
SERIAL_DAYS = (20_000, 80_000)  # 1954 to 2119
UNIX_SECONDS = (1e9, 4e9)  # 2001 to 2096
OFFSETS = (timedelta(hours=-12), timedelta(hours=14))

_EXAMPLE = "write it like 2026-01-31 14:05"
_NUMERIC_DATE = re.compile(r"(\d{1,4})([./-]) ?(\d{1,2})\2 ?(\d{4}|\d{1,2})(?!\d)\.?(.*)", re.S)
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d{8}|\d{4}-W\d\d-\d")
# 14-05 is no hour with an offset, and 1405.5 no fraction of a second.
_BASIC_CLOCK = re.compile(
    rf"^({_ISO_DATE.pattern})[T ](\d\d)(\d\d)?(\d\d)?(?=$|Z|(?<=\d{{4}})[ +-]|(?<=\d{{6}})[.,])"
)
_CLOCK = re.compile(
    r"""(?: ^ | \s | (?<=\d{4}-\d\d-\d\d)[T_,] )
    (?P<hour>\d\d?)
    (?: (?P<mark>[:.h]) (?P<minute>\d\d|(?<=:)\d)
        (?: (?P=mark) (?P<second>\d\d|(?<=:)\d) (?:[.,](?P<fraction>\d+))? )?
      | (?=\s*[ap]\.?m) )
    (?: \s* (?P<half>[ap])\.?m\.? )?
    (?: \s* (?!jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec) (?P<zone>[a-z]{1,5}) )?
    (?: \s* (?P<sign>[+-]) (?P<hours>\d\d?) (?::?(?P<minutes>[0-5]\d))?
        (?: \s+ (?:[a-z]{3,5} | \([a-z\s]+\)) $ )? )?  # a name adds nothing to an offset
    (?= $ | ,?\s )""",
    re.I | re.X,
)
_FILLER = re.compile(
    r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|\b(at|of)\b|(?<=\d)(st|nd|rd|th)\b|(?<=\bsep)t\b", re.I
)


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


def parse_time(text: str, date_order: str | None = None) -> datetime:
    """Read a time whose date is ISO or names its month. It may lack a zone."""
    if re.fullmatch(r"\d+([.,]\d+)?", text) and not _ISO_DATE.fullmatch(text):
        return _counted_time(float(text.replace(",", ".")))
    if len(text) > 200:
        raise ValueError(f"is not a time; {_EXAMPLE}")
    text = _BASIC_CLOCK.sub(_with_colons, text.replace("−", "-"))
    if not (clock := _CLOCK.search(text)):
        return datetime.combine(_day(text, date_order), time())
    day = _day(f"{text[: clock.start()]} {text[clock.end() :]}", date_order)
    return datetime.combine(day, _time_of_day(clock), _zone(clock))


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
    raise ValueError(f"is not a time; {_EXAMPLE}")


def _with_colons(basic: re.Match[str]) -> str:
    """ISO's T14, T1405 and T140530."""
    day, hour, minute, second = basic.groups()
    return f"{day} {hour}:{minute or '00'}" + (f":{second}" if second else "")


def _day(text: str, date_order: str | None) -> date:
    text = _FILLER.sub("", text).strip(", -")
    with suppress(ValueError):
        if _ISO_DATE.fullmatch(text):
            return date.fromisoformat(text)
    words = " ".join(re.findall(r"\d+|[^\d\s,./-]+", text))
    short = ["%y %b %d"] if date_order == "ymd" else ["%d %b %y", "%b %d %y"]
    for form in ("%d %b %Y", "%b %d %Y", "%Y %b %d", *short):
        for month in ("%b", "%B"):
            with suppress(ValueError):
                day = datetime.strptime(words, form.replace("%b", month)).date()
                return day.replace(year=2000 + day.year % 100) if form in short else day
    raise ValueError(f"is not a whole date, or its time is in doubt; {_EXAMPLE}")


def _time_of_day(clock: re.Match[str]) -> time:
    hour, minute, second = (int(clock[part] or 0) for part in ("hour", "minute", "second"))
    if hour > (12 if clock["half"] else 23) or minute > 59 or second > 59:
        raise ValueError(f"is not a time of day; {_EXAMPLE}")
    if clock["half"]:
        hour = hour % 12 + (12 if clock["half"] in "pP" else 0)
    return time(hour, minute, second, int((clock["fraction"] or "")[:6].ljust(6, "0")))


def _zone(clock: re.Match[str]) -> tzinfo | None:
    name = clock["zone"]
    if name and name.upper() not in ("Z", "UTC", "GMT"):  # CST and IST each name several zones.
        raise ValueError(f"names its zone as {name}; write an offset, such as +01:00")
    if not clock["sign"]:
        return UTC if name else None
    size = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
    offset = -size if clock["sign"] == "-" else size
    if not OFFSETS[0] <= offset <= OFFSETS[1]:  # 14:05-15:00 is a period
        raise ValueError(f"has an offset that no time zone has; {_EXAMPLE}")
    return timezone(offset)
