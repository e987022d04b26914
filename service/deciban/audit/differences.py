"""Where a record departs from what replay gives, beyond rounding."""

from collections.abc import Iterator
from math import isclose

TOLERANCE = 1e-9
"""Relative, and absolute for log-odds. Machines differ in the last digits of exp and log."""


def differences(recorded: object, redone: object, path: str = "") -> Iterator[str]:
    if isinstance(recorded, dict) and isinstance(redone, dict):
        for name in recorded | redone:
            yield from differences(recorded.get(name), redone.get(name), f"{path}/{name}")
    elif isinstance(recorded, list) and isinstance(redone, list) and len(recorded) == len(redone):
        for index, pair in enumerate(zip(recorded, redone, strict=True)):
            yield from differences(*pair, f"{path}/{index}")
    elif recorded != redone and not (
        isinstance(recorded, float)
        and isinstance(redone, float)
        and isclose(
            recorded,
            redone,
            rel_tol=TOLERANCE,
            abs_tol=TOLERANCE if path.endswith("log_odds") else 1e-300,
        )
    ):
        yield f"it records {path} as {recorded!r:.200}, but replay gives {redone!r:.200}"
