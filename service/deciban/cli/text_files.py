"""Decoding the files that users give: as UTF-8, or the `--encoding` named. Nothing is guessed."""

import io
from pathlib import Path

import click


def _known(name: str) -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(), name).encoding
    except LookupError:
        raise ValueError(f"{name!r} is not an encoding; try cp1252 or utf-16") from None


encoding_option = click.option(
    "--encoding",
    type=_known,
    default="utf-8",
    metavar="NAME",
    help="If the file is not UTF-8, such as cp1252 or utf-16.",
)


def undecodable(path: Path, encoding: str, error: UnicodeError) -> str:
    cause = str(error)
    if isinstance(error, UnicodeDecodeError):  # its own position counts from the last block read
        cause = f"{error.reason} at {error.object[max(0, error.start - 12) : error.end + 8]!r}"
    return (
        f"{path} is not {encoding} text ({cause}). Save it as UTF-8, or name its encoding: "
        "--encoding cp1252 for Western Windows text, --encoding utf-16 for Excel's Unicode Text."
    )
