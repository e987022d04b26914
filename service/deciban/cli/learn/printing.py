"""A proposal's report, for a terminal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from deciban.cli.console import print_table, say
from deciban.cli.sources import print_scoreboard
from deciban.explaining.wording import counted, factor, percent

if TYPE_CHECKING:
    from deciban.actions.learning.fit_results import HeldOutScores, ProposalReport
    from deciban.learning.drafts import ModelKind
    from deciban.learning.labelling import Labelling
    from deciban.learning.ratios import ObservedRatio

MODELS: dict[ModelKind, str] = {
    "plain": "plain multiplication of the ratios",
    "damped": "multiplication, damped as findings add up",
    "network": "damped multiplication, corrected by small networks",
    "origins": "each origin by its own accuracy, with echoes counted once and overlap damped",
}
MOST_PAIRS = 5


def print_labelling(labelling: Labelling) -> None:
    if labelling["actions"]:
        say("\nCases with an outcome, by action", "bold")
        rows = (
            (row["action"], f"{row['cases']:,}", f"{row['labelled']:,}", f"{row['share']:.0%}")
            for row in labelling["actions"]
        )
        print_table(("Action", "Cases", "Labelled", "Share"), rows)


def print_report(report: ProposalReport, labelling: Labelling) -> None:
    say("Tests", "bold")
    counted_as = "With outcome" if report["model"] == "origins" else "Cases"
    print_table(
        ("Test", "Result", counted_as, "For", "Ratio", "95% interval"),
        (
            (test["test"], result, f"{sum(shown['counts'].values()):,}", *_ratio(shown))
            for test in report["tests"]
            for result, shown in test["results"].items()
        ),
    )
    if report["left_out"]:
        say("\nLeft out", "bold")
        for name, reason in report["left_out"].items():
            say(f"  {name}: {reason}")
    if report["overlaps"]:
        say("\nTests that overlap most", "bold")
        print_table(
            ("Test", "With", "Wrong together", "If independent"),
            (
                (*pair["tests"], f"{pair['wrong_together']:,}", f"{pair['expected']:,.0f}")
                for pair in report["overlaps"][:MOST_PAIRS]
            ),
        )
    if any(one["origin"] for one in report.get("sources", ())):
        print_scoreboard(report["sources"], report["echoes"])
    print_labelling(labelling)
    if report["held_out"]:
        _print_scores(report["held_out"])

    outcomes = ", ".join(f"{cases:,} {name}" for name, cases in report["outcomes"].items())
    tests, cases = counted(len(report["tests"]), "test"), counted(report["cases"], "case")
    known = any(report["outcomes"].values())
    say(f"\nLearned {tests} from {cases}: {outcomes if known else 'none has an outcome'}.")
    if report["model"] != "origins" and (unlabelled := labelling["cases"] - labelling["labelled"]):
        say(f"Passed over {counted(unlabelled, 'case')} with no outcome.")
    prior, first = report["prior"], next(iter(report["outcomes"]))
    chance = prior.get("probability") or prior["probabilities"][first]
    say(f"Prior: {percent(chance)} for '{first}' ({prior['basis']}).")
    say(f"Model: {MODELS[report['model']]}.")
    for note in report["notes"]:
        say(note)


def _ratio(shown: ObservedRatio) -> tuple[str, str, str]:
    if shown["likelihood_ratio"] is None:
        return "", "", ""
    interval = " to ".join(map(factor, shown["interval"] or ()))
    return shown["hypothesis"], factor(shown["likelihood_ratio"]), interval


def _print_scores(held_out: HeldOutScores) -> None:
    say("\nOn held-out cases", "bold")
    models = {
        "Proposed": held_out["proposed"],
        "Plain multiplication": held_out["plain"],
        "Current policy": held_out["current"],
    }
    print_table(
        ("Model", "Log loss", "Brier", "Rated above 99%", "Of those, wrong"),
        (
            (
                name,
                f"{scores['log_loss']:.3f}",
                f"{scores['brier']:.3f}",
                f"{scores['sure']:,}",
                f"{scores['sure_but_wrong']:,}",
            )
            for name, scores in models.items()
            if scores
        ),
    )
    if held_out["current"]:
        say("If the current policy was learned from these cases, its score flatters it.", "dim")
