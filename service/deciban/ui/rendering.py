"""The templates, and how they spell numbers and times."""

import json
from collections.abc import Iterable, Mapping
from datetime import datetime

from flask import url_for
from jinja2 import Environment, PackageLoader, StrictUndefined

from deciban.actions.learning.proposals import BY_HAND
from deciban.cases.configuration_entries import Scope
from deciban.cases.times import format_time
from deciban.explaining import wording
from deciban.learning.standings import MOST_LISTED
from deciban.weighing.names import fold
from deciban.weighing.odds import as_ratio, expit
from deciban.weighing.policies import Policy

FLAGS = {
    "duplicate": "duplicate",
    "conditional": "conditional",
    "repeat": "repeat",
    "shared_cause": "shared cause",
    "conflict": "conflict",
    "shared_source": "shared source",
    "learned": "weighed jointly",
    "echo": "echo",
}
_UNITS = {"day": 86_400, "hour": 3_600, "minute": 60}


def times(ratio: float) -> str:
    """What a ratio does to the odds."""
    size = max(ratio, 1 / ratio)
    sign = "÷" if ratio < 1 and wording.factor(size) != "1" else "×"
    return f"{sign} {wording.factor(size)}"


def share(part: float) -> str:
    """A share of things counted, which unlike a probability may be none or all."""
    return f"{part:.0%}" if part in (0, 1) else wording.percent(part)


def rounded(part: float) -> str:
    """An estimated share, whose further digits would be noise. Only all or none is shown as so."""
    return share(part) if part > 0.99 or 0 < part < 0.01 else f"{part:.0%}"


def number(value: float) -> str:
    return f"{value:,.0f}" if 100 <= abs(value) < 1e15 else f"{value:.3g}"


def duration(seconds: float) -> str:
    """Exact, so that two that differ never read alike."""
    parts = []
    for unit, length in _UNITS.items():
        count, seconds = divmod(seconds, length)
        if count:
            parts.append(wording.counted(int(count), unit))
    if seconds or not parts:
        parts.append("1 second" if seconds == 1 else f"{round(seconds, 6):.8g} seconds")
    return " ".join(parts)


def when(time: str) -> str:
    moment = datetime.fromisoformat(time)
    return f"{moment.day} {moment:%b %Y, %H:%M:%S} UTC"


def plain(value: object) -> str:
    """Any JSON value, with no quotes around mere text."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def named(row: Mapping[str, float], name: str) -> float:
    """A row's number for a hypothesis, however the row spells it."""
    return next(value for spelt, value in row.items() if fold(spelt) == fold(name))


def twice(values: Iterable[str]) -> list[tuple[str, str]]:
    """Options whose labels are their values."""
    return [(value, value) for value in values]


def tone(action: str, policy: Policy) -> str:
    """How far an action is from the policy's default."""
    if action == policy.default_action or action not in policy.actions:
        return "calm"
    highest = (t for t in policy.thresholds if t.probability == policy.thresholds[0].probability)
    return "high" if action in (threshold.action for threshold in highest) else "raised"


def covering(suspensions: Iterable[Scope], test: str, origin: str) -> bool:
    """Whether one stops all that an origin reports of a test. One that names a source may not."""
    return any(
        not one["source"]
        and fold(one["test"] or test) == fold(test)
        and fold(one["origin"] or origin) == fold(origin)
        for one in suspensions
    )


templates = Environment(
    loader=PackageLoader("deciban.ui"),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.globals.update(
    url_for=url_for,
    FLAGS=FLAGS,
    BY_HAND=BY_HAND,
    MOST_LISTED=MOST_LISTED,
    question=wording.question,
)
templates.filters.update(
    percent=wording.percent,
    counted=wording.counted,
    whole="{:,}".format,
    at="{:.2f}%".format,
    ratio=as_ratio,
    chance=expit,
    timestamp=format_time,
    duration=duration,
    fold=fold,
    joined=wording.joined,
    rounded=rounded,
    covering=covering,
    **{spell.__name__: spell for spell in (times, share, number, when, plain, named, twice, tone)},
)
