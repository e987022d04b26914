"""`deciban apply`: publish the tests and policies of a YAML file, showing the difference first."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from deciban.cli.changes import (
    CASES_STAY,
    confirm,
    print_change,
    propose_option,
    reason_option,
    yes_option,
)
from deciban.cli.console import Failure, connected, json_option, print_json, say
from deciban.cli.reviews import print_proposed
from deciban.cli.text_files import encoding_option
from deciban.cli.yaml_file import YamlFile
from deciban.client import Client, Problem
from deciban.explaining.wording import counted

if TYPE_CHECKING:
    from deciban.actions.catalog.drafts import Applied


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--dry-run", is_flag=True, help="Check the file and show the difference only.")
@reason_option
@propose_option
@yes_option
@encoding_option
@json_option
@connected
def apply(
    client: Client,
    file: Path,
    dry_run: bool,
    reason: str | None,
    propose: bool,
    yes: bool,
    encoding: str,
    as_json: bool,
) -> None:
    """Publish the tests and policies in a YAML file, all or none.

    The file has `tests` and `policies`, each by name, with the fields of the API, and may list
    others under `retire`. Each one that it names is replaced whole, except that what was learned
    stays until you write `joint: null`.
    """
    source = YamlFile(file, encoding)
    document = source.document | ({"reason": reason} if reason else {})
    if propose and "reason" not in document:
        raise click.UsageError("--propose needs --reason, for whoever approves it.")
    with _by_line(source):
        shown = client.apply(document, dry_run=True)
        changes = [item for item in shown["items"] if item["changed"]]
        if propose and changes and not dry_run:
            print_proposed(client.propose(document, str(document["reason"])), as_json)
            return
        if as_json:
            idle = dry_run or propose
            print_json(shown if idle else client.apply(document, etag=shown["etag"]))
            return
        for change in changes:
            print_change(change)
        unchanged = f"{len(shown['items']) - len(changes):,} unchanged"
        if not changes:
            say(f"Nothing to publish: {unchanged}.")
        elif dry_run:
            say(f"Would {_in_words(changes, 'publish', 'retire')}; {unchanged}.")
        else:
            confirm(f"{_in_words(changes, 'publish', 'retire').capitalize()}?", yes)
            client.apply(document, etag=shown["etag"])
            say(f"{_in_words(changes, 'published', 'retired').capitalize()}; {unchanged}.", "bold")
            if any(change["before"] for change in changes):
                say(CASES_STAY)


@contextmanager
def _by_line(source: YamlFile) -> Iterator[None]:
    """Turns the service's refusals into faults of the file."""
    try:
        yield
    except Problem as problem:
        if problem.status == 412:
            raise Failure(
                "Nothing was published: someone changed these meanwhile. Run it again."
            ) from None
        if not problem.errors:
            raise
        faults = [f"{source.place(e['pointer'])}: {e['detail']}" for e in problem.errors]
        raise Failure("\n".join(["Nothing was published.", *faults])) from None


def _in_words(changes: Sequence[Applied], publish: str, retire: str) -> str:
    going = sum(change["after"] is None for change in changes)
    parts = [(publish, len(changes) - going), (retire, going)]
    return " and ".join(f"{verb} {counted(number, 'version')}" for verb, number in parts if number)
