"""What changed from one version of a test or policy to the next."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from deciban.explaining.wording import model_name

_NOT_CONTENT = ("name", "version", "published_at", "published_by", "results")


class Difference(NamedTuple):
    where: str
    before: object
    after: object


def differences(before: Mapping[str, object], after: Mapping[str, object]) -> list[Difference]:
    """None stands for a value that is absent."""
    old, new = (dict(_leaves(_content(document), ())) for document in (before, after))
    return [
        Difference(" / ".join(path), old.get(path), new.get(path))
        for path in old | new
        if old.get(path) != new.get(path)
    ]


def _content(document: Mapping[str, object]) -> dict[str, object]:
    content = {name: value for name, value in document.items() if name not in _NOT_CONTENT}
    if "joint" in content:
        content["joint"] = model_name(content["joint"])
    return content


def _leaves(value: object, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], object]]:
    if isinstance(value, list) and any(isinstance(inner, dict) for inner in value):
        value = {str(place): inner for place, inner in enumerate(value, start=1)}
    if value == {} and path[1:]:
        yield path, "listed"  # such as a policy's test with no cost
    elif isinstance(value, dict):
        for name, inner in value.items():
            yield from _leaves(inner, (*path, name))
    else:
        yield path, value
