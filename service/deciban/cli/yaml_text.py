"""Tests and policies written as YAML that `yaml_file` reads back exactly."""

from collections.abc import Mapping
from typing import Any, ClassVar

import yaml

from deciban.cli.yaml_file import TAG, Loader

_NEVER_FOLDED = 2**31


class OneLine(dict[str, object]):
    """A mapping to write in flow style, with all that it holds."""


class _Dumper(yaml.SafeDumper):
    # Text is quoted if either version of YAML would misread it, so other programs can read it too.
    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        **yaml.SafeDumper.yaml_implicit_resolvers,
        **Loader.yaml_implicit_resolvers,
    }

    def ignore_aliases(self, data: object) -> bool:
        return True

    def text(self, value: str) -> yaml.Node:
        """Only double quotes keep every kind of line break as it is."""
        return self.represent_scalar(TAG + "str", value, None if value.isprintable() else '"')

    def sequence(self, items: list[object]) -> yaml.Node:
        flat = not any(isinstance(item, dict) for item in items)
        return self.represent_sequence(TAG + "seq", items, flow_style=flat)

    def one_line(self, members: OneLine) -> yaml.Node:
        return self.represent_mapping(TAG + "map", members, flow_style=True)


_Dumper.add_representer(str, _Dumper.text)
_Dumper.add_representer(list, _Dumper.sequence)
_Dumper.add_representer(OneLine, _Dumper.one_line)


def as_yaml(document: Mapping[str, object]) -> str:
    return yaml.dump(
        document, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=_NEVER_FOLDED
    )


def compact(document: Mapping[str, Any]) -> dict[str, object]:
    """A policy with a line for each threshold, each learned test and the learned model."""
    shown = dict(document)
    if "thresholds" in document:
        shown["thresholds"] = list(map(OneLine, document["thresholds"]))
    if "tests" in document:
        tests = document["tests"].items()
        shown["tests"] = {name: OneLine(t) if t.get("learned") else t for name, t in tests}
    if isinstance(document.get("joint"), dict):
        shown["joint"] = OneLine(document["joint"])
    return shown
