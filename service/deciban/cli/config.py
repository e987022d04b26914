"""`deciban config`: the tests and policies in force, as a file for `deciban apply`."""

import click

from deciban.cli.console import connected, json_option, print_json
from deciban.cli.yaml_text import as_yaml, compact
from deciban.client import Client


@click.command()
@json_option
@connected
def config(client: Client, as_json: bool) -> None:
    """Print the tests and policies in force, as YAML that `deciban apply` reads back."""
    found = client.configuration()
    if as_json:
        print_json(found)
        return
    policies = {name: compact(policy) for name, policy in found["policies"].items()}
    # As bytes, because `apply` reads UTF-8 whatever this terminal's encoding is.
    click.echo(as_yaml({"tests": found["tests"], "policies": policies}).encode(), nl=False)
