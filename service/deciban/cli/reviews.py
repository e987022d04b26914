"""A proposal as its approver needs it: a verdict, the difference and the backtests."""

from __future__ import annotations

from typing import TYPE_CHECKING

from deciban.cli.changes import print_change
from deciban.cli.console import print_json, print_table, say
from deciban.explaining.wording import counted

if TYPE_CHECKING:
    from deciban.actions.learning.backtest import Backtest, BacktestSide
    from deciban.actions.learning.reviews import Review
    from deciban.learning.scores import Verdict

VERDICTS: dict[Verdict | None, str] = {
    "better": "Better than what is in force",
    "worse": "Worse than what is in force",
    "unclear": "Not clearly different from what is in force",
    None: "There is no backtest to judge it by",
}


def print_proposed(review: Review, as_json: bool) -> None:
    if as_json:
        print_json(review)
        return
    print_review(review)
    print_next_step(review)


def print_review(review: Review) -> None:
    say(f"Proposal {review['id']} ({review['status']})", "bold")
    say(f"By {review['created_by']} on {review['created_at'][:10]}: {review['source']}.")
    if review["reason"]:
        say(f"Reason: {review['reason']}")
    if review["activated_by"]:
        say(f"Activated by {review['activated_by']}.")
    if review["status"] != "ready":
        return
    changed = f"{counted(review['decisions_changed'], 'decision')} would change."
    say(f"\n{VERDICTS[review['verdict']]}. {changed}\n", "bold")
    for change in review["changes"]:
        if change["changed"]:
            print_change(change)
    for one in review["comparisons"]:
        if one["not_run"]:
            say(f"No backtest of '{one['policy']}'. {one['not_run']}\n")
        if one["backtest"]:
            _print_backtest(f"Backtest of '{one['policy']}'", one["backtest"])
        if one["since_proposed"] and one["since_proposed"]["cases"]:
            _print_backtest("Since it was proposed", one["since_proposed"])


def print_next_step(review: Review) -> None:
    if review["stale"]:
        say("It cannot be activated: what it changes has changed since. Propose it again.", "bold")
    elif review["status"] == "ready":
        say("Nothing has changed yet. To activate this proposal:", "bold")
        say(f"  deciban activate {review['id']}")


def _print_backtest(title: str, run: Backtest) -> None:
    cases = f"{'the newest ' if run['truncated'] else ''}{counted(run['cases'], 'case')}"
    labelled = f"{run['labelling']['labelled']:,} with an outcome"
    say(f"{title}: {cases}, {labelled}; {run['changed']:,} would change", "bold")
    if run["cases"]:
        actions = list(run["before"]["actions"] | run["after"]["actions"])
        print_table(
            ["", *actions, "False alarms", "Misses", "Log loss", "Cost"],
            [
                ["In force", *_cells(run["before"], actions)],
                ["Proposed", *_cells(run["after"], actions)],
            ],
        )
    if run["labelling"]["lopsided"]:
        say(run["labelling"]["lopsided"])
    if run["skipped"]:
        say(f"It cannot weigh {counted(run['skipped'], 'case')}. {run['skips'][0]['reason']}")
    say()


def _cells(side: BacktestSide, actions: list[str]) -> list[str | None]:
    counts = [*(side["actions"].get(a, 0) for a in actions), side["false_alarms"], side["misses"]]
    return [
        *(f"{count:,}" for count in counts),
        None if side["log_loss"] is None else f"{side['log_loss']:.3f}",
        None if side["cost"] is None else f"{side['cost']:,.2f}",
    ]
