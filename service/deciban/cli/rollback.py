"""`deciban rollback`: publish an earlier version of a policy again."""

from __future__ import annotations

from functools import partial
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
from deciban.cli.console import connected, json_option, print_json, say
from deciban.cli.reviews import print_proposed
from deciban.client import Client

if TYPE_CHECKING:
    from deciban.actions.catalog.rollback import ChangedTest


@click.command()
@click.argument("name")
@click.option(
    "--to", required=True, type=click.IntRange(1), metavar="N", help="The version to go back to."
)
@click.option(
    "--current-tests", is_flag=True, help="Use the shared tests as they are now, not as they were."
)
@click.option("--dry-run", is_flag=True, help="Show the difference only.")
@reason_option
@propose_option
@yes_option
@json_option
@connected
def rollback(
    client: Client,
    name: str,
    to: int,
    current_tests: bool,
    dry_run: bool,
    reason: str | None,
    propose: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Publish an earlier version of a policy again, so that it gives the answers that it gave."""
    roll_back = partial(client.rollback, name, to, reason=reason, current_tests=current_tests)
    shown = roll_back(dry_run=True)
    name, acts = shown["name"], shown["changed"] and not dry_run
    base = shown["version"] - 1 if shown["before"] else 0
    if acts and propose:
        # Without `joint`, a configuration would keep what the version in force has learned.
        draft = {"joint": None, **(shown["after"] or {})}
        why = f"Roll back to version {to}" + (f": {reason}" if reason else "")
        made = client.propose({"policies": {name: draft}}, why)
        if not as_json:
            _print_tests(shown["changed_tests"], current_tests)
        print_proposed(made, as_json)
        return
    if as_json:
        print_json(roll_back(base=base) if acts else shown)
        return
    if shown["changed"]:
        print_change(shown, copied=[test["test"] for test in shown["changed_tests"]])
    _print_tests(shown["changed_tests"], current_tests)
    if not shown["changed"]:
        say(f"Nothing to publish: version {shown['version']} is in force, and is the same.")
    elif dry_run:
        say(f"Would publish version {to} of '{name}' again, as version {shown['version']}.")
    else:
        confirm(f"Roll back to version {to}?", yes)
        version = roll_back(base=base)["version"]
        say(f"Published version {to} of '{name}' again, as version {version}.", "bold")
        say(CASES_STAY)


def _print_tests(tests: list[ChangedTest], current_tests: bool) -> None:
    if not tests:
        return
    say("Shared tests that have changed since", "bold")
    for test in tests:
        now = f"version {test['now']}" if test["now"] else "retired"
        say(f"  {test['test']}: was version {test['was']}, now {now}")
    if current_tests:
        say("The policy uses them as they are now, so its answers may differ from the old ones.\n")
    else:
        say("The policy gets its own copy of each as it was. --current-tests leaves them shared.\n")
