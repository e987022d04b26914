"""Showing what a publication would change, and asking before it is made."""

from __future__ import annotations

import sys
from collections.abc import Collection, Mapping
from difflib import unified_diff
from typing import TYPE_CHECKING, Any, cast

import click

from deciban.cli.console import say
from deciban.cli.yaml_text import as_yaml, compact
from deciban.explaining.wording import counted, joined, model_name
from deciban.weighing.documents import PolicyDocument, own_tests_in, use_in
from deciban.weighing.names import fold

if TYPE_CHECKING:
    from deciban.actions.catalog.drafts import Applied

STYLES = {"+": "green", "-": "red", "@": "dim"}
MOST_IN_FULL = 3
"""So that an edit to a learned test is shown, and a whole new fit is only summed up."""
CASES_STAY = "Existing cases keep their versions until they are re-weighed."

yes_option = click.option(
    "--yes", "-y", is_flag=True, help="Do not ask first. Only a terminal is asked."
)
reason_option = click.option("--reason", metavar="TEXT", help="Why. The audit trail keeps it.")
propose_option = click.option(
    "--propose", is_flag=True, help="Make a proposal for someone to activate. Publish nothing."
)


def confirm(question: str, yes: bool) -> None:
    if not yes and sys.stdin.isatty():
        click.confirm(question, abort=True)


def print_change(change: Applied, copied: Collection[str] = ()) -> None:
    """`copied` names tests that nobody wrote for this change, besides the learned ones."""
    version, before, after = change["version"], change["before"], change["after"]
    step = f"version {version - 1} -> {version}" if before else "new"
    say(f"{change['kind']} {change['name']} ({step if after else 'retire'})", "bold")
    if after:
        old, new = (cast(PolicyDocument, side or {}) for side in (before, after))
        brief = _too_many(old, new, set(map(fold, copied)))
        difference = unified_diff(_lines(old, brief), _lines(new, brief), n=4, lineterm="")
        for line in list(difference)[3:]:
            say(f"  {'...' if line[0] == '@' else line}", STYLES.get(line[0], ""))
        _sum_up(old, new, brief)
    say()


def _too_many(before: PolicyDocument, after: PolicyDocument, copied: set[str]) -> set[str]:
    """The tests whose numbers to leave out. One that ends up written by hand never is."""
    old, new = own_tests_in(before), own_tests_in(after)
    last = {name: (after if name in new else before)["tests"][name] for name in old | new}
    unwritten = {name for name, test in last.items() if test.get("learned") or fold(name) in copied}
    changed = {name for name in unwritten if old.get(name) != new.get(name)}
    return unwritten if len(changed) > MOST_IN_FULL else unwritten - changed


def _sum_up(before: PolicyDocument, after: PolicyDocument, brief: set[str]) -> None:
    old, new = own_tests_in(before), own_tests_in(after)
    for verb, names in (
        ("Adds", [name for name in new if name not in old]),
        ("Changes", [name for name in new if old.get(name, new[name]) != new[name]]),
        ("Drops", [name for name in old if name not in new]),
    ):
        if hidden := [name for name in names if name in brief]:
            tests = counted(len(hidden), "test")
            say(f"  {verb} {tests} of its own: {joined(hidden, 8)}. --json shows the numbers.")


def _lines(document: Mapping[str, Any], brief: set[str]) -> list[str]:
    if not document:
        return []
    shown = dict(document)
    if "joint" in shown:
        shown["joint"] = model_name(shown["joint"])
    if brief:
        tests = {n: use_in(t) if n in brief else t for n, t in shown.pop("tests", {}).items()}
        if left := {name: test for name, test in tests.items() if test or name not in brief}:
            shown["tests"] = left
    return [f" {line}" for line in as_yaml(compact(shown)).splitlines()]
