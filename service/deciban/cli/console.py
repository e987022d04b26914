"""What every command shares: reaching the service, printing, and failing readably.

Names, ids and messages come from users, so everything is printed through `plain`: it is never
read as rich markup, and never reaches the terminal as a control sequence.
"""

import functools
import json
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import click
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from deciban.client import Client, DecibanError

# Control characters but tab and line feed, marks that reorder text, and halves of characters.
UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# Piped output is for programs such as grep, so it is not folded to a terminal's width.
PIPED_WIDTH = 10_000

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")


class Failure(click.ClickException):
    """Ends a command with `Error: message` and exit status 1."""

    def format_message(self) -> str:
        return plain(self.message)


def plain(value: object) -> str:
    return UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], str(value))


def connected(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command `--url` and a `client` argument, and print the service's refusals."""

    @click.option(
        "--url", metavar="URL", help="The service. Default: DECIBAN_URL, or this machine."
    )
    @functools.wraps(command)
    def with_client(url: str | None, **arguments: Any) -> None:
        try:
            with Client(url) as client:
                command(client=client, **arguments)
        except DecibanError as error:
            raise Failure(str(error)) from None

    return with_client


def terminal(*, stderr: bool = False) -> Console:
    console = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = PIPED_WIDTH
    return console


def say(message: object = "", style: str = "", *, stderr: bool = False) -> None:
    console = terminal(stderr=stderr)
    console.print(_text(console, message, style))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """None prints as an empty cell. Long cells fold, since a cut-off id is of no use."""
    console = terminal()
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in headings:
        table.add_column(_text(console, heading), overflow="fold")
    for row in rows:
        table.add_row(*(_text(console, "" if cell is None else cell) for cell in row))
    console.print(table)


def print_json(document: object) -> None:
    click.echo(json.dumps(document, indent=2))


def _text(console: Console, value: object, style: str = "") -> Text:
    printable = plain(value).encode(console.encoding, "backslashreplace").decode(console.encoding)
    return Text(printable, style=style)
