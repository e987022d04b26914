"""What a user can tell the reader about a table, and the error that asks them to."""

import functools
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any
from zoneinfo import ZoneInfo

import click

from deciban.cli.console import Failure
from deciban.cli.text_files import encoding_option


class TableError(Failure):
    """The table, or one cell of it, cannot be read without guessing."""

    def __init__(self, cause: str, row: int | None = None, column: str | None = None) -> None:
        place = f"Row {row}" + (f", column {column!r}" if column else "")
        super().__init__(cause if row is None else f"{place}: {cause}")
        self.cause, self.row, self.column = cause, row, column


@dataclass(frozen=True)
class Dialect:
    """Each field is one command-line option. One that is None is taken from the file."""

    sheet: str | None = None
    encoding: str = "utf-8"
    delimiter: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    timezone: ZoneInfo | None = None
    blank: tuple[str, ...] = ()
    rename: tuple[tuple[str, str], ...] = ()
    ignore: tuple[str, ...] = ()


@functools.lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """The form in which `Observed At`, `observed-at` and `observed_at` are one column."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", name).casefold().strip())


def table_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the reader's options to a command, which receives them as one `dialect` argument."""

    @functools.wraps(command)
    def with_dialect(**arguments: Any) -> None:
        chosen = {field.name: arguments.pop(field.name) for field in fields(Dialect)}
        command(dialect=Dialect(**chosen), **arguments)

    return functools.reduce(lambda done, option: option(done), reversed(_OPTIONS), with_dialect)


def _delimiter(text: str) -> str:
    character = "\t" if text in ("tab", r"\t") else text
    if len(character) != 1 or character in '"\r\n':
        raise ValueError("give one character, or the word tab")
    return character


def _timezone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f"{name!r} is not a time zone; try UTC or Europe/Berlin") from None


def _renaming(text: str) -> tuple[str, str]:
    old, _, new = text.rpartition("=")
    if not (old.strip() and new.strip()):
        raise ValueError("write it as OLD=NEW, such as 'Order No=case'")
    return old, new.strip()


_OPTIONS: list[Callable[[Any], Any]] = [
    click.option("--sheet", metavar="NAME", help="The sheet to read, if several hold cases."),
    encoding_option,
    click.option("--delimiter", type=_delimiter, metavar="CHAR", help="What separates the cells."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    click.option(
        "--date-order", type=click.Choice(["dmy", "mdy", "ymd"]), help="How to read 01/02/26."
    ),
    click.option(
        "--timezone", type=_timezone, metavar="ZONE", help="The zone of times that name none."
    ),
    click.option(
        "--blank", multiple=True, metavar="TEXT", help="Text that means a blank cell, such as n/a."
    ),
    click.option(
        "--rename",
        multiple=True,
        type=_renaming,
        metavar="OLD=NEW",
        help="Read a column under another name, such as 'Order No=case'.",
    ),
    click.option("--ignore", multiple=True, metavar="COLUMN", help="Leave a column out."),
]
