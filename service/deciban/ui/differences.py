"""What changed from one version of a test or policy to the next, as people read it."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, cast

from deciban.explaining.power import describe_results
from deciban.explaining.wording import counted, joined, model_name
from deciban.schemas.tests import build_test
from deciban.schemas.versions import READ_ONLY
from deciban.ui.rendering import duration, plain, times
from deciban.weighing.documents import Accuracy, TestDocument

Document = Mapping[str, Any]
"""A test or a policy, or any part of one."""
Path = tuple[str, ...]

_MOST_NAMES = 12
_MOST_RESULTS = 4
_LISTS = ("thresholds", "groups", "bins", "given", "echoes")
# How many levels of users' names lie under a field. A name that spells a field is still a name.
_LEVELS = {
    **dict.fromkeys(("tests", "segments", "origins"), 1),
    **dict.fromkeys(("ratios", "intervals", "probabilities", "caps"), 1),
    **dict.fromkeys(("costs", "counts", "likelihoods"), 2),
    **dict.fromkeys(_LISTS, 1),
}
_CHANCES = {"sensitivity", "specificity", "likelihoods"}
_CHANCES |= {"probability", "probabilities", "low", "high"}
_SUMMARISED = {*Accuracy.__annotations__, "provenance", "hypotheses", "learned", "bins", "origins"}
_DEFAULTS = {"repeat_overlap": 1, "latest_wins": False}


class Difference(NamedTuple):
    """None stands for a value that is absent."""

    where: str
    before: str | None
    after: str | None
    is_count: bool = False
    """Whether it stands for many differences, which `after` counts."""


def differences(before: Document | None, after: Document | None) -> list[Difference]:
    return list(_of_fields((), _content(before or {}), _content(after or {})))


def _content(document: Document) -> Document:
    content = {k: v for k, v in document.items() if k not in (*READ_ONLY, "reason", "joint")}
    if document.get("joint"):
        content["joint"] = model_name(document["joint"])
    if "costs" in content:
        content.pop("thresholds", None)  # the costs imply them
    return content


def _of_fields(path: Path, old: Document, new: Document) -> Iterator[Difference]:
    if _is_another_test(old, new):
        if (summaries := (_summary(old), _summary(new)))[0] != summaries[1]:
            yield Difference(" / ".join(path) or "test", *summaries)
        old, new = _settings(old), _settings(new)
    for field in {**old, **new}:
        before, after = (_by_name(field, side) for side in (old, new))
        yield from _of_value((*path, field), field, _LEVELS.get(field, 0), before, after)


def _of_value(path: Path, field: str, levels: int, old: Any, new: Any) -> Iterator[Difference]:
    if old == new:
        return
    if not isinstance(old, dict) and not isinstance(new, dict):
        yield Difference(" / ".join(path), *_told_apart(field, old, new))
    elif levels:
        yield from _of_names(path, field, levels, old or {}, new or {})
    elif old or new:
        yield from _of_fields(path, old or {}, new or {})
    else:  # such as a policy's test with no cost
        before, after = (None if side is None else "listed" for side in (old, new))
        yield Difference(" / ".join(path), before, after)


def _of_names(
    path: Path, field: str, levels: int, old: Document, new: Document
) -> Iterator[Difference]:
    names = [name for name in {**old, **new} if old.get(name) != new.get(name)]
    shown = len(names) if len(names) <= _MOST_NAMES else _MOST_NAMES // 2
    for name in names[:shown]:
        yield from _of_value((*path, name), field, levels - 1, old.get(name), new.get(name))
    if rest := names[shown:]:
        fates = Counter(
            "added" if name not in old else "changed" if name in new else "removed" for name in rest
        )
        words = ", ".join(f"{count:,} more {fate}" for fate, count in fates.items())
        yield Difference(" / ".join(path), None, f"{words}: {joined(rest)}", is_count=True)


def _by_name(field: str, document: Document) -> object:
    """A list's items go by what they are, so that inserting one leaves the others unchanged."""
    if field not in _LISTS or field not in document:
        return document.get(field)
    found: dict[str, object] = {}
    seen: Counter[str] = Counter()
    for item in map(dict, document[field]):
        if field == "thresholds":
            first = document["hypotheses"][0]
            name, hypothesis = item.pop("action"), item.pop("hypothesis", first)
            name += "" if hypothesis == first else f" for {hypothesis}"
        elif field == "echoes":
            name = item["origins"][0]
        elif field == "given":
            name = f"{item.pop('test')} is {item.pop('result')}"
        else:
            name = item.pop("name" if field == "groups" else "result")
        if field == "bins":
            item.setdefault("below", "no limit")
        seen[name] += 1  # two bins may give one result
        found[name if seen[name] == 1 else f"{name} ({seen[name]})"] = item
    return found


def _is_another_test(old: Document, new: Document) -> bool:
    """Whether a definition comes, goes or is learned afresh. Every cell of it then differs."""
    if ("provenance" in old) != ("provenance" in new):
        return True
    return bool(new.get("learned")) and old["provenance"] != new["provenance"]


def _summary(test: Document) -> str | None:
    if "provenance" not in test:
        return None
    results = describe_results(build_test("", 0, cast(TestDocument, test)))
    ratios = [f"{name} {times(one['likelihood_ratio'])}" for name, one in results.items()]
    parts = [joined(ratios, _MOST_RESULTS)]
    parts += [counted(len(test[f"{one}s"]), one) for one in ("bin", "origin") if f"{one}s" in test]
    return "; ".join([*parts, test["provenance"]["reference"]])


def _settings(test: Document) -> Document:
    """What its summary does not cover."""
    return {k: v for k, v in test.items() if k not in _SUMMARISED and _DEFAULTS.get(k) != v}


def _told_apart(field: str, old: object, new: object) -> tuple[str | None, str | None]:
    """With as many digits as it takes to show that they differ."""
    for digits in range(3, 16):
        before, after = (None if x is None else _spelt(field, x, digits) for x in (old, new))
        if before != after:
            break
    return before, after


def _spelt(field: str, value: object, digits: int) -> str:
    if isinstance(value, list):
        return ", ".join(_spelt(field, inner, digits) for inner in value) or "none"
    if isinstance(value, bool) or not isinstance(value, int | float):
        return plain(value)
    if field == "expires_after":
        return duration(value)
    rounded = float(f"{value:.{digits}g}")
    # A number that somebody typed stays whole, and no chance is rounded to certainty.
    if value == float(f"{value:.9g}") or rounded == 1:
        rounded = value
    return f"{100 * rounded:.14g}%" if field in _CHANCES else f"{rounded:,.15g}"
