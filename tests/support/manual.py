"""Reading the examples in the manual."""

import re
from decimal import Decimal
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def assert_shows(found, shown, where=""):
    """`shown` is part of `found`, with decimals rounded to the places that it gives."""
    if isinstance(shown, dict):
        for name, inner in shown.items():
            assert_shows(found[name], inner, f"{where}/{name}")
    elif isinstance(shown, list):
        for pair in zip(found, shown, strict=True):
            assert_shows(*pair, where)
    elif isinstance(shown, Decimal):
        assert Decimal(found).quantize(shown) == shown, where
    else:
        assert found == shown, where
