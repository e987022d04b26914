"""`deciban apply`: publish the tests and policies of a YAML file, showing the difference first."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from difflib import unified_diff
from pathlib import Path
from typing import TYPE_CHECKING

import click
import yaml

from deciban.cli.console import Failure, connected, json_option, print_json, say
from deciban.cli.text_files import encoding_option
from deciban.cli.yaml_file import YamlFile
from deciban.client import Client, Problem
from deciban.explaining.wording import counted, model_name

if TYPE_CHECKING:
    from deciban.actions.catalog.configuration import ConfigurationReply
    from deciban.actions.catalog.drafts import Applied

STYLES = {"+": "green", "-": "red", "@": "dim"}


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--dry-run", is_flag=True, help="Check the file and show the difference only.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask first. Only a terminal is asked.")
@encoding_option
@json_option
@connected
def apply(
    client: Client, file: Path, dry_run: bool, yes: bool, encoding: str, as_json: bool
) -> None:
    """Publish the tests and policies in a YAML file, all or none.

    The file has `tests` and `policies`, each by name, with the fields of the API. Each one that
    it names is replaced whole, except that a learned model stays until you write `joint: null`.
    """
    source = YamlFile(file, encoding)
    if as_json:
        print_json(_send(client, source, dry_run))
        return
    shown = _send(client, source, dry_run=True)
    items = shown["items"]
    changes = [item for item in items if item["changed"]]
    for change in changes:
        _show(change)
    unchanged = f"{len(items) - len(changes):,} unchanged"
    if not changes:
        say(f"Nothing to publish: {unchanged}.")
    elif dry_run:
        say(f"Would publish {counted(len(changes), 'version')}; {unchanged}.")
    else:
        if not yes and sys.stdin.isatty():
            click.confirm(f"Publish {counted(len(changes), 'version')}?", abort=True)
        made = _send(client, source, dry_run=False, etag=shown["etag"])
        published = sum(item["changed"] for item in made["items"])
        say(f"Published {counted(published, 'version')}; {unchanged}.", "bold")
        if any(change["before"] for change in changes):
            say("Existing cases keep their versions until they are re-weighed.")


def _send(
    client: Client, source: YamlFile, dry_run: bool, etag: str | None = None
) -> ConfigurationReply:
    try:
        return client.apply(source.document, dry_run=dry_run, etag=etag)
    except Problem as problem:
        if problem.status == 412:
            raise Failure(
                "Nothing was published: someone changed these meanwhile. Run it again."
            ) from None
        if not problem.errors:
            raise
        faults = [f"{source.place(e['pointer'])}: {e['detail']}" for e in problem.errors]
        raise Failure("\n".join(["Nothing was published.", *faults])) from None


def _show(change: Applied) -> None:
    version = change["version"]
    step = f"version {version - 1} -> {version}" if change["before"] else "new"
    say(f"{change['kind']} {change['name']} ({step})", "bold")
    difference = unified_diff(_lines(change["before"]), _lines(change["after"]), n=4, lineterm="")
    for line in list(difference)[3:]:
        say(f"  {'...' if line[0] == '@' else line}", STYLES.get(line[0], ""))
    say()


def _lines(document: Mapping[str, object] | None) -> list[str]:
    if document is None:
        return []
    if isinstance(joint := document.get("joint"), dict):
        document = {**document, "joint": model_name(joint)}
    text = yaml.safe_dump(document, allow_unicode=True, sort_keys=False, width=200)
    return [f" {line}" for line in text.splitlines()]
