"""Loading the scenarios, and telling their stories from the service's own replies."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from deciban.cli import views
from deciban.cli.console import Failure, connected, say
from deciban.cli.demo.simulation import CARELESS, COPIED, COPIER, simulate
from deciban.cli.sources import print_scoreboard
from deciban.cli.yaml_file import YamlFile
from deciban.client import Client, route
from deciban.explaining.wording import counted, percent

if TYPE_CHECKING:
    from deciban.actions.learning.sources import Sources
    from deciban.client import EvidenceItem, OutcomeItem
    from deciban.schemas.problems import ProblemDocument

CASE = "demo-order-1042"
STORY = [
    ("The gateway sees many orders from one card.", "demo-velocity", "gateway"),
    ("A retry delivers that alert a second time.", "demo-velocity", "gateway"),
    ("The order comes from a device never seen before.", "demo-new-device", "device-sdk"),
    ("It also comes through a proxy.", "demo-proxy", "ip-lookup"),
]


@click.command()
@connected
def demo(client: Client) -> None:
    """Load simulated fraud and quality-control cases, narrate one, and find two bad sources.

    Everything that it makes is named demo-..., and stays in the audit trail. Running it again adds
    nothing.
    """
    client.apply(YamlFile(Path(__file__).with_name("scenarios.yaml")).document)
    cases = simulate()
    _require(client.report_batch(item for case in cases for item in case.items()))
    outcomes = ({"case": one.case, "hypothesis": one.outcome} for one in cases if one.outcome)
    _require(client.outcome_batch(outcomes))
    loaded = counted(len(cases), "simulated case")
    say(f"Loaded {loaded} under demo-fraud, demo-qc and demo-welds.")
    _narrate(client)
    _find_bad_sources(client)
    say("\nLook around", "bold")
    say(f"  {client.url}/ui/cases/{CASE}")
    say(f"  deciban show {CASE}")
    say("  deciban cases --policy demo-fraud --action review")
    say("  deciban cases --policy demo-qc --flag conflict")
    say(f"  {client.url}/ui/health/demo-welds/sources")
    say("  deciban sources demo-welds")
    say("\nTo weigh each inspector by their own record, and count the echo once", "bold")
    say("  deciban learn --policy demo-welds")


def _narrate(client: Client) -> None:
    prior = client.evaluate("demo-fraud")["probability"]
    say(f"\nOne more order, {CASE}, starts at a {percent(prior)} chance of fraud.")
    for number, (event, test, source) in enumerate(STORY, 1):
        reply = client.report(
            CASE, test, "positive", policy="demo-fraud", source=source, id=f"r{number}"
        )
        (report,), case = reply["reports"], reply["case"]
        say(f"\n{number}. {event}", "bold")
        for flag in report["flags"]:
            say(f"Flagged {flag['kind']}: {flag['message']}", "yellow")
        odds, action = views.ratio(report["applied_ratio"]), case["decision"]["action"]
        say(f"Odds {odds}: {percent(case['probability'])}, so {action}.")
        if report["flags"]:
            say(f"Multiplying every report would give {percent(case['naive_probability'])}.")
    say("\nWhy", "bold")
    say(client.explanation(CASE, as_of=reply["receipt"]["seq"])["text"])


def _find_bad_sources(client: Client) -> None:
    board: Sources = client.call("GET", route("policies", "demo-welds", "sources"))
    inspectors, welds = counted(len(board["items"]), "inspector"), counted(board["cases"], "weld")
    say(f"\nIn the weld shop, {inspectors} looked at {welds}.", "bold")
    say(f"The simulation made '{CARELESS}' careless, and had '{COPIER}' copy '{COPIED}'.")
    say("The service was told neither. Its scoreboard says:")
    for alarm in board["alarms"]:
        say(f"  {alarm['text']}", "yellow")
    if not board["alarms"]:
        say("  Nothing is wrong that the published versions do not already allow for.")
    print_scoreboard(board["items"], echoes=())


def _require(replies: Iterable[EvidenceItem | OutcomeItem | ProblemDocument]) -> None:
    for reply in replies:
        if "detail" in reply:
            raise Failure(f"The service refused a demo case: {reply['detail']}")
