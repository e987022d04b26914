"""`deciban sources`: how good each of a policy's sources is, and whom it copies."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from deciban.cli.console import connected, json_option, print_json, print_table, say
from deciban.client import Client, route
from deciban.explaining.wording import counted, joined

if TYPE_CHECKING:
    from deciban.actions.learning.sources import Sources
    from deciban.learning.standings import EchoView, StandingView

MOST_SHOWN = 20


@click.command()
@click.argument("policy")
@click.option("--since", metavar="TIME", help="Only cases opened at or after this.")
@click.option("--all", "every", is_flag=True, help=f"Show more than {MOST_SHOWN} origins.")
@json_option
@connected
def sources(client: Client, policy: str, since: str | None, every: bool, as_json: bool) -> None:
    """Show each origin's volume, accuracy and echoes under a policy."""
    board: Sources = client.call("GET", route("policies", policy, "sources"), since=since)
    if as_json:
        print_json(board)
        return
    for alarm in board["alarms"][: None if every else MOST_SHOWN]:
        say(alarm["text"], "yellow")
    say(f"From {counted(board['cases'], 'case')} of '{board['policy']}'.", "dim")
    print_scoreboard(board["items"], board["echoes"], None if every else MOST_SHOWN)
    for one in board["suspensions"]:
        scope = [f"the {key} '{one[key]}'" for key in ("source", "origin", "test") if one[key]]
        say(f"The suspension '{one['name']}' is in force for {joined(scope)}: {one['reason']}")
    if board["unchecked"]:
        say("\nNot checked", "bold")
    for sentence in board["unchecked"]:
        say(f"  {sentence}")


def print_scoreboard(
    standings: Sequence[StandingView], echoes: Sequence[EchoView], most: int | None = MOST_SHOWN
) -> None:
    if standings:
        say("\nOrigins", "bold")
        headings = "Test", "Origin", "Cases", "Right", "95% interval", "Agrees", "Note"
        print_table(headings, map(_row, standings[:most]))
    if most and len(standings) > most:
        say(f"Only the first {most} are shown.", "dim")
    if echoes:
        say("\nEchoes", "bold")
    for echo in echoes[:most]:
        say(f"  {', '.join(echo['origins'])}, on '{echo['test']}': {echo['reason']}")


def _row(one: StandingView) -> list[str]:
    right, agreement = one["accuracy"], one["agreement"]
    notes = ["worse"] * one["worse"] + ["echo"] * bool(one["echoes"])
    return [
        one["test"],
        one["origin"] or "",
        f"{one['cases']:,}",
        f"{right['share']:.0%}" if right else "",
        "{:.0%} to {:.0%}".format(*right["interval"]) if right else "",
        "" if agreement is None else f"{agreement:.0%}",
        ", ".join(notes),
    ]
