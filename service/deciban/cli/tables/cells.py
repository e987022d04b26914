"""Text and numbers as people write them."""

import json
import math
import re
import unicodedata
from collections.abc import Container
from datetime import date
from typing import Any

_NUMBER = {
    mark: re.compile(
        rf"[+-]?(\d*|[1-9]\d{{0,2}}([{other} '’]\d{{3}})+)([{mark}]\d*)?(e[+-]?\d+)?", re.I
    )
    for mark, other in (".,", ",.")
}
_WHOLE_FLOAT = re.compile(r"-?\d+\.0")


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
