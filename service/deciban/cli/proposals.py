"""`deciban proposals` and `deciban activate`: reading what was proposed, and approving it."""

import click

from deciban.cli.changes import CASES_STAY, confirm, yes_option
from deciban.cli.console import connected, json_option, print_json, print_table, say
from deciban.cli.reviews import print_next_step, print_review
from deciban.client import Client


@click.command()
@click.argument("id_", metavar="[ID]", required=False)
@json_option
@connected
def proposals(client: Client, id_: str | None, as_json: bool) -> None:
    """List the proposals, or show one with its verdict, its difference and its backtests."""
    if as_json:
        print_json(client.proposal(id_) if id_ else list(client.proposals()))
    elif id_:
        review = client.proposal(id_)
        print_review(review)
        print_next_step(review)
    elif found := list(client.proposals()):
        print_table(
            ["Proposal", "Policy", "Status", "By", "Made", "Reason or source"],
            (
                [
                    *(one["id"], one["policy"], one["status"], one["created_by"]),
                    *(one["created_at"][:10], one["reason"] or one["source"]),
                ]
                for one in found
            ),
        )
    else:
        say("There are no proposals.")


@click.command()
@click.argument("id_", metavar="ID")
@yes_option
@json_option
@connected
def activate(client: Client, id_: str, yes: bool, as_json: bool) -> None:
    """Publish a proposal, after showing what it would change."""
    if as_json:
        print_json(client.activate(id_))
        return
    review = client.proposal(id_)
    print_review(review)
    if review["status"] == "ready" and not review["stale"]:
        confirm("Activate it?", yes)
    made = client.activate(id_)
    version = made["policy_version"]
    say(
        f"Activated as version {version} of '{made['policy']}'." if version else "Activated.",
        "bold",
    )
    if any(change["before"] for change in review["changes"]):
        say(CASES_STAY)
