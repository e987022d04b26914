"""The file by which a node's workers choose who runs the background process, and hear from it.

It holds the reason why the sealer cannot work, or nothing. Anyone may read that at `/readyz`, so a
reason names no path.
"""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

LOCK_FILE = "background.lock"


class SealerState(NamedTuple):
    fault: str
    since: float
    """When it was last started, or its fault last changed, in seconds since 1970."""


def sealer_state(data_dir: Path) -> SealerState:
    path = data_dir / LOCK_FILE
    try:
        with path.open("a+", encoding="utf-8", errors="replace") as file:
            file.seek(0)
            return SealerState(file.read(500), path.stat().st_mtime)
    except OSError as error:
        fault = f"The sealer cannot start, since {LOCK_FILE} is unwritable: {error.strerror}."
        return SealerState(fault, 0.0)


def note_fault(data_dir: Path, fault: str) -> None:
    """An empty one says that all is well."""
    if sealer_state(data_dir).fault != fault:
        with suppress(OSError):  # sealing matters more than telling of it
            (data_dir / LOCK_FILE).write_text(fault, encoding="utf-8")
