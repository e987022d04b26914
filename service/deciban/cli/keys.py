"""`deciban keys`: who may call the service."""

import click

from deciban.cases.configuration_entries import ROLES
from deciban.cli.console import connected, json_option, print_json, print_table, say
from deciban.client import Client


@click.group()
def keys() -> None:
    """Make, list and revoke API keys."""


@keys.command()
@click.argument("name")
@click.option("--role", required=True, type=click.Choice(ROLES), help="What the key may do.")
@click.option(
    "--source", "sources", multiple=True, metavar="NAME", help="Report only as these sources."
)
@json_option
@connected
def create(client: Client, name: str, role: str, sources: tuple[str, ...], as_json: bool) -> None:
    """Make a key. It alone goes to standard output, and is never shown again."""
    made = client.create_key(name, role, sources=sources or None)
    if as_json:
        print_json(made)
    else:
        say(f"Made the {role} key '{name}'. Keep it now: it is shown only this once.", stderr=True)
        click.echo(made["key"])


@keys.command("list")
@json_option
@connected
def list_keys(client: Client, as_json: bool) -> None:
    """List the keys in force."""
    found = list(client.keys())
    if as_json:
        print_json(found)
        return
    print_table(
        ["Name", "Role", "Sources", "Made"],
        (
            [key["name"], key["role"], ", ".join(key["sources"] or ["any"]), key["created_at"][:10]]
            for key in found
        ),
    )


@keys.command()
@click.argument("name")
@connected
def revoke(client: Client, name: str) -> None:
    """Revoke a key at once. The reports that it sent still stand."""
    client.revoke_key(name)
    say(f"Revoked the key '{name}'.")
