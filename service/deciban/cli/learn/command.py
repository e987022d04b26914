"""The command itself."""

from __future__ import annotations

import shlex
import time
from pathlib import Path
from typing import TYPE_CHECKING

import click

from deciban.cli.console import Failure, connected, json_option, print_json, say
from deciban.cli.learn.printing import print_labelling, print_report
from deciban.cli.learn.reading import read_table
from deciban.cli.tables import Dialect, Table, table_options
from deciban.client import Client, route
from deciban.learning.drafts import is_anothers
from deciban.weighing.names import fold

if TYPE_CHECKING:
    from deciban.actions.catalog.versions import PublishedTest
    from deciban.actions.learning.proposals import Proposal

NO_OUTCOMES = (
    "There is no 'outcome' column, so accuracy will be inferred from agreement. If the outcomes "
    "have another heading, pass --rename 'Is Fraud=outcome'."
)
POLL = 0.25
QUIET_QUEUE = 10
"""Seconds after which a fit that has not begun is worth a word."""


@click.command()
@click.argument(
    "file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option("--policy", required=True, metavar="NAME", help="A new policy, or one to update.")
@click.option(
    "--prior",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    metavar="P",
    help="Of the first hypothesis, if the cases are not a random sample.",
)
@click.option(
    "--hypothesis", metavar="OUTCOME", help="What a new policy's probability is of, such as fraud."
)
@click.option("--reason", metavar="TEXT", help="Why, for whoever approves it and for the trail.")
@click.option("--activate", is_flag=True, help="Publish what is learned, as new versions.")
@click.option("--proposal", "id_", metavar="ID", help="Take up an earlier proposal. Fit nothing.")
@table_options
@json_option
@connected
def learn(
    client: Client,
    file: Path | None,
    policy: str,
    prior: float | None,
    hypothesis: str | None,
    reason: str | None,
    activate: bool,
    id_: str | None,
    dialect: Dialect,
    as_json: bool,
) -> None:
    """Learn how good each test and each source is, and how they depend on one another.

    FILE is a table with `case` and either one column a test, or `test` and `result`. It may have
    `outcome`, `source` and `segment`. Without it, this learns from the policy's stored cases.
    Nothing changes until the proposal is activated.
    """
    if id_ and (file or prior or hypothesis or reason):
        raise click.UsageError(
            "--proposal is already fitted. Leave out FILE and the options for a fit."
        )
    if not id_:
        request: dict[str, object] = {
            n: v for n, v in [("prior", prior), ("hypothesis", hypothesis), ("reason", reason)] if v
        }
        if file:
            table = Table(file, dialect)
            say(f"Reading {file} ({table.sheet.form}).", "dim", stderr=True)
            if not table.column("outcome"):
                say(NO_OUTCOMES, "yellow", stderr=True)
            request["table"] = read_table(table, file.name, _tests_known(client, policy))
        id_ = str(client.call("POST", route("policies", policy, "proposals"), request)["id"])
        say(f"Fitting the proposal {id_}.", "dim", stderr=True)
    path = route("policies", policy, "proposals", id_)
    proposal = _finished(client, path)
    if proposal["report"] and proposal["labelling"] and not as_json:
        print_report(proposal["report"], proposal["labelling"])
    if proposal["report"] and activate:
        proposal |= client.send("POST", f"{path}/activation", safe=True).json()
    if as_json:
        print_json(proposal)
    elif proposal["status"] == "activated":
        say(f"\nActivated as version {proposal['policy_version']} of '{policy}'.", "bold")
        if proposal["policy_version"] != 1:
            say("Existing cases keep their versions until they are re-weighed.")
    elif proposal["report"]:
        say("\nNothing has changed yet. Whoever approves this proposal can run:", "bold")
        say(f"  deciban learn --policy {shlex.quote(policy)} --proposal {id_} --activate")
    elif proposal["labelling"]:
        print_labelling(proposal["labelling"])
    if proposal["status"] in ("refused", "failed"):
        raise Failure(f"Nothing was learned. {proposal['reason']}")


def _tests_known(client: Client, name: str) -> list[PublishedTest]:
    policy = next((one for one in client.policies() if fold(one["name"]) == fold(name)), None)
    listed = set(map(fold, policy.get("tests", ()) if policy else ()))
    tests = client.tests(name if policy else None)
    return [test for test in tests if not is_anothers(test, fold(test["name"]) in listed)]


def _finished(client: Client, path: str) -> Proposal:
    proposal: Proposal
    polls = 0
    while (proposal := client.call("GET", path))["status"] in ("queued", "running"):
        polls += 1
        if polls == QUIET_QUEUE / POLL and proposal["status"] == "queued":
            say("It is waiting its turn. The service fits one at a time.", "dim", stderr=True)
        time.sleep(POLL)
    return proposal
