"""Whether outcomes are known evenly. Blocked orders never get a chargeback."""

from collections import Counter
from collections.abc import Mapping
from typing import Annotated, NamedTuple, TypedDict

import numpy as np

from deciban.learning.chance import alarming, surprise
from deciban.learning.history import UNSEEN, History

LOPSIDED = 0.5
"""One group's outcomes are known less than this fraction as often as another's."""

_WHY = (
    "Ratios and priors learned from such cases are wrong, often a hundredfold. Get outcomes for a "
    "random sample of all cases, and learn from that sample."
)


class Label(NamedTuple):
    group: str
    """An action, or a test's result."""
    has_outcome: bool


Labels = Mapping[Label, int]
"""Numbers of cases."""


class ActionLabelling(TypedDict):
    action: Annotated[str, "The one recorded, or else the one advised."]
    cases: int
    labelled: int
    share: float


class Labelling(TypedDict):
    cases: int
    labelled: Annotated[int, "Those with an outcome."]
    actions: list[ActionLabelling]
    lopsided: Annotated[str | None, "Why the outcomes give a false picture, if they do."]


def labelling(by_action: Labels) -> Labelling:
    """Cases whose action is not known go under the empty name."""
    shares = _shares(by_action)
    named = {action: share for action, share in shares.items() if action}
    return {
        "cases": sum(by_action.values()),
        "labelled": sum(labelled for labelled, _ in shares.values()),
        "actions": [
            {"action": action, "cases": cases, "labelled": labelled, "share": labelled / cases}
            for action, (labelled, cases) in named.items()
        ],
        "lopsided": _lopsided(named, "with the action", checks=1),
    }


def lopsided_by_finding(rows: History) -> str | None:
    """For a table that names no actions: findings drive actions, so they show the same gap.

    Its rows with no outcome have UNSEEN for one.
    """
    known = (rows.outcomes != UNSEEN).tolist()
    checks = sum(map(len, rows.results))
    for test, results, column in zip(rows.tests, rows.results, rows.codes.T, strict=True):
        cells = Counter(zip(column.tolist(), known, strict=True))
        labels = {
            Label(results[code], has): n for (code, has), n in cells.items() if code != UNSEEN
        }
        if reason := _lopsided(_shares(labels), f"in which '{test}' is", checks):
            return reason
    return None


def _shares(labels: Labels) -> dict[str, tuple[int, int]]:
    """By name, the cases labelled and all the cases."""
    shares = {}
    for name in sorted({name for name, _ in labels}):
        labelled = labels.get(Label(name, True), 0)
        shares[name] = labelled, labelled + labels.get(Label(name, False), 0)
    return shares


def _lopsided(shares: Mapping[str, tuple[int, int]], having: str, checks: int) -> str | None:
    for few, (low, of_few) in shares.items():
        for many, (high, of_many) in shares.items():
            # A case or two may just be waiting for their outcomes.
            if low / of_few >= LOPSIDED * high / of_many or of_few - low < 3:
                continue
            observed = np.array([[low, of_few - low], [high, of_many - high]])
            expected = np.outer(observed.sum(axis=1), observed.sum(axis=0)) / observed.sum()
            if surprise(observed.ravel(), expected.ravel()) > alarming(checks * len(shares)):
                return (
                    f"The outcomes are lopsided: they are known for {high:,} of {of_many:,} cases "
                    f"{having} '{many}', but for {low:,} of {of_few:,} {having} '{few}'. {_WHY}"
                )
    return None
