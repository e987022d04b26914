"""Times are microseconds since 1970 inside, and RFC 3339 in UTC outside."""

from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import NewType

Timestamp = NewType("Timestamp", str)

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


def microseconds(moment: datetime) -> int:
    return (moment - _EPOCH) // _MICROSECOND


def parse_time(text: str) -> int:
    return microseconds(datetime.fromisoformat(text))


@lru_cache(maxsize=64)  # the entries of one transaction share a time
def format_time(time: int) -> Timestamp:
    return Timestamp((_EPOCH + time * _MICROSECOND).isoformat(timespec="microseconds")[:-6] + "Z")
