"""The scoreboard as people read it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, TypedDict

from deciban.learning.origins.model import EchoGroup
from deciban.learning.origins.ratings import NOBODY

if TYPE_CHECKING:  # importing it loads SciPy
    from deciban.learning.origins.scoreboard import Accuracy, Scoreboard, Standing

MOST_LISTED = 1_000


class TrackRecord(TypedDict):
    share: Annotated[float, "How often its result pointed to the truth."]
    interval: Annotated[list[float], "95%."]
    others: Annotated[float | None, "The same for the test's other origins."]
    worse: Annotated[bool, "Than the others: beyond chance, and by enough to matter."]


class StandingView(TypedDict):
    test: str
    origin: Annotated[str | None, "Null where a test's origins are not told apart."]
    reports: int
    cases: int
    with_outcome: int
    accuracy: TrackRecord | None
    by_hypothesis: Annotated[dict[str, TrackRecord], "With two: sensitivity and specificity."]
    agreement: Annotated[float | None, "The share of the other origins that said the same."]
    echoes: Annotated[list[str], "The origins that it counts as one with."]
    worse: bool


class EchoPair(TypedDict):
    origins: list[str]
    cases: int
    agreed: int
    wrong_together: int
    expected: Annotated[float, "If they were independent."]


class EchoView(TypedDict):
    """The data cannot say which of them copies."""

    test: str
    origins: list[str]
    reason: str
    pairs: Annotated[list[EchoPair], "The surest first."]


def standings_of(board: "Scoreboard") -> list[StandingView]:
    """Those that are worse first, and then the busiest."""
    group_of = {
        (test, origin): group.origins
        for test, groups in board.echoes.items()
        for group in groups
        for origin in group.origins
    }

    def view(one: "Standing") -> StandingView:
        return {
            "test": one.test,
            "origin": None if one.origin == NOBODY else one.origin,
            "reports": one.reports,
            "cases": one.cases,
            "with_outcome": one.with_outcome,
            "accuracy": _accuracy(one.accuracy) if one.accuracy else None,
            "by_hypothesis": {name: _accuracy(under) for name, under in one.under.items()},
            "agreement": one.agreement,
            "echoes": [o for o in group_of.get((one.test, one.origin), ()) if o != one.origin],
            "worse": one.worse,
        }

    return sorted(map(view, board.standings), key=lambda one: (not one["worse"], -one["cases"]))


def echoes_of(board: "Scoreboard") -> Iterator[EchoView]:
    for test, groups in board.echoes.items():
        for group in groups:
            yield {
                "test": test,
                "origins": list(group.origins),
                "reason": evidence_of(group),
                "pairs": [
                    {
                        "origins": [pair.origin, pair.other],
                        "cases": pair.cases,
                        "agreed": pair.agreed,
                        "wrong_together": pair.wrong_together,
                        "expected": pair.expected,
                    }
                    for pair in group.evidence
                ],
            }


def evidence_of(group: EchoGroup) -> str:
    pair = group.evidence[0]
    return (
        f"'{pair.origin}' and '{pair.other}' agreed in {pair.agreed:,} of {pair.cases:,} cases, "
        f"and were wrong together {pair.wrong_together:,} times; {pair.expected:,.0f} expected."
    )


def _accuracy(one: "Accuracy") -> TrackRecord:
    interval = [one.low, one.high]
    return {"share": one.share, "interval": interval, "others": one.peers, "worse": one.worse}
