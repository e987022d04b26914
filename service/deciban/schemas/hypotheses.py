"""Objects that hold one number for each hypothesis."""

from collections.abc import Mapping, Sequence

from deciban.schemas.problems import Path, fault
from deciban.weighing.names import fold, listed


def check_row(path: Path, row: Mapping[str, float], names: Sequence[str]) -> None:
    if {fold(name) for name in row} != {fold(name) for name in names}:
        raise fault(
            path,
            f"Give one number for each of the hypotheses {listed(names)}, not {listed(row)}. "
            "To use other names, list them in `hypotheses`.",
        )
