"""The API guide's walk-throughs are run as written, and must print what they show."""

import doctest
import os
import re
import subprocess
from pathlib import Path

import pytest

from tests.support.commands import service  # noqa: F401

PAGE = (Path(__file__).parents[2] / "docs/api.md").read_text()
SECTIONS = {part.partition("\n")[0]: part for part in PAGE.split("\n## Walk-through: ")[1:]}
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.M | re.S)


@pytest.mark.parametrize("title", SECTIONS)
def test_the_walkthrough_prints_what_it_shows(title, service, tmp_path):  # noqa: F811
    env = service.env | {"PATH": f"{service.program.parent}:{os.environ['PATH']}"}
    checked = 0
    for language, name, text in BLOCK.findall(SECTIONS[title]):
        if name:
            (tmp_path / name).write_text(text)
            continue
        assert language == "console"
        for step in re.split(r"^\$ ", text, flags=re.M)[1:]:
            command, _, shown = step.partition("\n")
            printed = subprocess.run(
                f"exec 2>&1; {command}",
                shell=True,
                env=env,
                cwd=tmp_path,
                capture_output=True,
                text=True,
            ).stdout
            loosely = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
            assert doctest.OutputChecker().check_output(shown, printed, loosely), (
                f"$ {command}\n{printed}"
            )
            checked += 1
    assert checked > 3
