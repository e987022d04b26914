"""A YAML file read as the JSON that its author meant, with the line of each field."""

import re
from pathlib import Path
from typing import Any, ClassVar

import yaml

from deciban.cli.console import Failure
from deciban.cli.text_files import undecodable

# YAML 1.2. PyYAML's own 1.1 takes the hypotheses `yes` and `no` for booleans, 1e-3 for text, 010
# for eight and 2026-09-30 for a date.
SCALARS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9][0-9]*)",
    "float": r"[-+]?(\.[0-9]+|(0|[1-9][0-9]*)(\.[0-9]*)?)([eE][-+]?[0-9]+)?",
    "merge": r"<<",
}
TAG = "tag:yaml.org,2002:"


class Loader(yaml.SafeLoader):
    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        None: [(TAG + kind, re.compile(f"(?:{form})$")) for kind, form in SCALARS.items()]
    }

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        """Keys are names, whatever they look like, and a repeated one would hide the first."""
        node, seen = super().compose_mapping_node(anchor), set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.tag != TAG + "merge":
                if key.value in seen:
                    raise yaml.MarkedYAMLError(
                        problem=f"{key.value!r} is given twice", problem_mark=key.start_mark
                    )
                seen.add(key.value)
                key.tag = TAG + "str"
        return node


class YamlFile:
    def __init__(self, path: Path, encoding: str = "utf-8") -> None:
        self._path = path
        try:
            loader = Loader(path.read_text(encoding))
            self._root = loader.get_single_node()
            document = self._root and loader.construct_document(self._root)
        except UnicodeError as error:
            raise Failure(undecodable(path, encoding, error)) from None
        except yaml.MarkedYAMLError as error:
            line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
            cause = ", ".join(filter(None, [error.context, error.problem]))
            raise Failure(f"{path}{line}: {cause}.") from None
        except (yaml.YAMLError, OSError, ValueError, RecursionError) as error:
            raise Failure(f"Cannot read {path} as YAML in {encoding}: {error}") from None
        if not isinstance(document, dict):
            raise Failure(f"{path} must hold `tests:` or `policies:`, each by name.")
        self.document: dict[str, object] = {
            key: part for key, part in document.items() if part is not None
        }

    def place(self, pointer: str) -> str:
        """A JSON Pointer as the file, the nearest line that the file has, and the field."""
        steps = [step.replace("~1", "/").replace("~0", "~") for step in pointer.split("/")[1:]]
        node, line = self._root, 0
        for step in steps:
            if isinstance(node, yaml.MappingNode):
                children = {str(key.value).strip(): (key, value) for key, value in node.value}
            elif isinstance(node, yaml.SequenceNode):
                children = {str(index): (item, item) for index, item in enumerate(node.value)}
            else:
                break
            if step not in children:
                break
            start, node = children[step]
            line = start.start_mark.line
        return ", ".join(filter(None, [str(self._path), f"line {line + 1}", ".".join(steps)]))
