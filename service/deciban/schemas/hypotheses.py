"""Objects that hold one number for each hypothesis."""

from collections.abc import Mapping, Sequence

from deciban.schemas.problems import fault
from deciban.weighing.names import fold, listed
from deciban.weighing.odds import Vector


def check_row(path: Sequence[str | int], row: Mapping[str, float], names: Sequence[str]) -> None:
    if {fold(name) for name in row} != {fold(name) for name in names}:
        raise fault(
            path,
            f"Give one number for each of the hypotheses {listed(names)}, not {listed(row)}. "
            "To use other names, list them in `hypotheses`.",
        )


def in_order(row: Mapping[str, float], names: Sequence[str]) -> Vector:
    by_key = {fold(name): number for name, number in row.items()}
    return tuple(by_key[fold(name)] for name in names)


def index_of(name: str, names: Sequence[str]) -> int | None:
    keys = [fold(known) for known in names]
    return keys.index(fold(name)) if fold(name) in keys else None
