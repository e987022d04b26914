"""Daily work on cases: `deciban report`, `cases`, `show` and `explain`."""

from itertools import islice

import click

from deciban.cases.case_entries import STATUSES
from deciban.cli import views
from deciban.cli.console import connected, json_option, print_json, print_table, say
from deciban.client import Client
from deciban.schemas import limits
from deciban.weighing.flags import KINDS

PROBABILITY = click.FloatRange(0, 1)


@click.command()
@click.argument("case")
@click.argument("test")
@click.argument("result", required=False)
@click.option("--value", type=float, help="A measurement, in place of RESULT.")
@click.option("--policy", metavar="NAME", help="Opens the case if it is new.")
@click.option("--segment", metavar="NAME", help="The segment in which a new case opens.")
@click.option("--source", metavar="NAME", help="Who says so. Default: the key's name.")
@click.option("--origin", metavar="NAME", help="Who measured it. Default: the source.")
@click.option("--sample", metavar="NAME", help="Which measurement it is. Give a retest its own.")
@click.option("--observed-at", metavar="TIME", help="Such as 2026-11-05T14:30Z.")
@click.option("--id", metavar="ID", help="Makes it safe to run the command again.")
@json_option
@connected
def report(
    client: Client, case: str, test: str, result: str | None, as_json: bool, **fields: object
) -> None:
    """Report a test's result for a case, and show the decision."""
    if (result is None) == (fields["value"] is None):
        raise click.UsageError("Give either RESULT or --value.")
    reply = client.report(case, test, result, **fields)
    if as_json:
        print_json(reply)
        return
    views.print_standing(reply["case"])
    say()
    views.print_reports(reply["reports"])


@click.command()
@click.option("--policy", metavar="NAME", help="Under this policy.")
@click.option("--action", metavar="NAME", help="Now advised this action.")
@click.option("--status", type=click.Choice(STATUSES), help="In this state.")
@click.option("--flag", type=click.Choice(KINDS), help="With this flag on a standing report.")
@click.option("--test", metavar="NAME", help="With a report of this test.")
@click.option("--source", metavar="NAME", help="With a report from this source.")
@click.option("--id-prefix", metavar="TEXT", help="Whose id starts with this.")
@click.option("--min-probability", type=PROBABILITY, metavar="P", help="At least this likely.")
@click.option("--max-probability", type=PROBABILITY, metavar="P", help="At most this likely.")
@click.option("--since", metavar="TIME", help="Opened at or after.")
@click.option("--until", metavar="TIME", help="Opened before.")
@click.option("--order", type=click.Choice(["newest", "probability"]), help="Which come first.")
@click.option("--limit", type=click.IntRange(1), default=50, metavar="N", help="Default: 50.")
@json_option
@connected
def cases(client: Client, limit: int, as_json: bool, **filters: object) -> None:
    """List cases, such as those that wait for review."""
    # A page looks at cases in proportion to its limit, so tiny pages would make a search crawl.
    listed = client.cases(limit=min(max(limit + 1, 100), limits.PAGE_ITEMS), **filters)
    found = list(islice(listed, limit))
    if as_json:
        print_json(found)
    elif found:
        print_table(
            ["Case", "Policy", "Probability", "Action", "Status", "Flags"],
            (
                [
                    case["id"],
                    case["policy"],
                    views.chance(case),
                    case["decision"]["action"],
                    case["status"],
                    ", ".join(case["flags"]),
                ]
                for case in found
            ),
        )
    else:
        say("No case matches.")
    if next(listed, None):
        say(f"These are the first {limit:,}. Raise --limit for more.", stderr=True)


@click.command()
@click.argument("case_id", metavar="CASE")
@json_option
@connected
def show(client: Client, case_id: str, as_json: bool) -> None:
    """Show where a case stands, and its reports."""
    case, reports = client.case(case_id), list(client.evidence(case_id))
    if as_json:
        print_json({"case": case, "reports": reports})
        return
    views.print_standing(case)
    segment = f", segment {case['segment']}" if case["segment"] else ""
    policy = f"{case['policy']} (version {case['policy_version']}{segment})"
    say(f"  Policy {policy}; {case['status']} at entry {case['seq']}.")
    if decided := case["decided"]:
        reason = f": {decided['reason']}" if decided["reason"] else "."
        say(f"  Decided {decided['action']} by {decided['by'] or decided['actor']}{reason}")
    if case["outcome"]:
        say(f"  Outcome: {case['outcome']}.")
    if reports:
        say()
        views.print_reports(reports)


@click.command()
@click.argument("case")
@click.option("--as-of", metavar="SEQ|TIME", help="As it stood at this entry or recorded time.")
@click.option("--population", type=int, metavar="N", help="Count in this many cases.")
@json_option
@connected
def explain(client: Client, case: str, as_json: bool, **options: object) -> None:
    """Say in plain words why a case stands where it does, and what to test next."""
    explanation = client.explanation(case, **options)
    if as_json:
        print_json(explanation)
    else:
        views.print_explanation(explanation)
