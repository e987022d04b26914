"""Cases, reports and explanations as they look in a terminal."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from deciban.cli.console import print_table, say
from deciban.explaining.wording import factor, percent

if TYPE_CHECKING:
    from deciban.actions.cases.replies import CaseSummary, WeighedReport
    from deciban.explaining.explanation import Explanation

NEXT_TESTS_SHOWN = 3


def ratio(value: float) -> str:
    return f"x {factor(value)}" if value >= 1 - 1e-9 else f"/ {factor(1 / value)}"


def print_standing(case: CaseSummary) -> None:
    """Where a case stands, in a few lines."""
    decision, chances = case["decision"], case["probabilities"]
    say(f"{case['id']}: {decision['action']} at {chance(case)}", "bold")
    if len(chances) > 2:
        say("  " + ", ".join(f"{name} {percent(value)}" for name, value in chances.items()))
    if decision.get("conflict"):
        say("  A test contradicts itself, so this is the policy's action for a conflict.")
    if missing := decision.get("incomplete"):
        say(f"  Still required: {', '.join(missing)}.")
    if bounds := case["range"]:
        holds = "holds throughout" if decision["robust"] else "could differ"
        say(f"  Range {percent(bounds[0])} to {percent(bounds[1])}: the action {holds}.")
    if (naive := percent(case["naive_probability"])) != percent(case["probability"]):
        say(f"  Multiplying every report would give {naive}.")
    for test, result in case["assumed"].items():
        say(f"  Assumed, since it is not reported: {test} is {result}.")


def chance(case: CaseSummary) -> str:
    """The probability, and what it is of wherever that is more than the policy's plain `yes`."""
    first = next(iter(case["probabilities"]))
    return percent(case["probability"]) + ("" if first == "yes" else f" {first}")


def print_reports(reports: Sequence[WeighedReport]) -> None:
    print_table(
        ["Report", "Finding", "Source", "Ratio", "Applied", "Flags"], map(_report_row, reports)
    )
    for report in reports:
        for flag in report["flags"]:
            say(f"{report['id']}: {flag['message']}", "yellow")


def print_explanation(explanation: Explanation) -> None:
    say(explanation["text"])
    if observations := explanation["observations"]:
        say()
        print_table(
            ["Finding", "Ratio", "Counted", "Discounted as", "Without it"],
            (
                [
                    f"{one['test']}: {one['result']}" + ("" if one["report"] else " (assumed)"),
                    ratio(one["likelihood_ratio"]),
                    ratio(one["counted_ratio"]),
                    one["discounted_as"],
                    f"{one['action_without']} at {percent(one['probability_without'])}",
                ]
                for one in observations
            ),
        )
    useful = [
        test
        for test in explanation["next_tests"]
        if test["could_change_action"] and not test["only_repeats"]
    ]
    if useful:
        say()
        print_table(
            ["Next test", "If it gives", "Then"],
            (
                [test["test"], result, f"{then['action']} at {percent(then['probability'])}"]
                for test in useful[:NEXT_TESTS_SHOWN]
                for result, then in test["results"].items()
            ),
        )


def _report_row(report: WeighedReport) -> list[str]:
    value = f" ({report['value']:.12g})" if "value" in report else ""
    origin = f" ({report['origin']})" if report["origin"] != report["source"] else ""
    origin += f", sample {report['sample']}" if "sample" in report else ""
    notes: list[str] = [flag["kind"] for flag in report["flags"]]
    if report["status"] != "standing":
        notes.insert(0, report["status"])
    return [
        report["id"],
        f"{report['test']}: {report['result']}{value}",
        report["source"] + origin,
        ratio(report["likelihood_ratio"]),
        ratio(report["applied_ratio"]),
        ", ".join(notes),
    ]
