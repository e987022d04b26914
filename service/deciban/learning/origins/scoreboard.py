"""Each origin's volume, accuracy and agreement with the others, and who echoes whom."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from deciban.learning.chance import alarming, share_interval
from deciban.learning.origins.echoes import Search
from deciban.learning.origins.fitting import search
from deciban.learning.origins.identifying import (
    NotIdentified,
    identified_by_agreement,
    named_results,
)
from deciban.learning.origins.model import EchoGroup
from deciban.learning.origins.panels import Panel, panels_of
from deciban.learning.origins.ratings import Ratings
from deciban.learning.origins.records import Records, records_of
from deciban.weighing.joint import Array

LEAST_WORTH = 0.5
"""In cases with outcomes. With less, an accuracy is not stated."""


@dataclass(frozen=True)
class Accuracy:
    share: float
    low: float
    high: float
    """With `low`, the 95% interval."""
    peers: float | None
    worse: bool
    """Than the peers: beyond chance, and by enough to matter."""


@dataclass(frozen=True)
class Standing:
    test: str
    origin: str
    reports: int
    cases: int
    with_outcome: int
    accuracy: Accuracy | None
    """How often its result pointed to the truth."""
    under: Mapping[str, Accuracy]
    """The same for each hypothesis's cases: with two, its sensitivity and specificity."""
    agreement: float | None
    """The share of the other origins, echoes apart, that said the same of a case."""
    worse: bool
    """Whether any of its accuracies is."""


@dataclass(frozen=True)
class Scoreboard:
    standings: Sequence[Standing]
    """Those that are worse first, and then by test and origin."""
    echoes: Mapping[str, Sequence[EchoGroup]]
    """By test."""
    unchecked: str | None
    """Why only cases with outcomes were judged, if so."""


def scoreboard(ratings: Ratings) -> Scoreboard:
    """Of any ratings. Where they cannot identify a model, it gives what needs none."""
    ratings = ratings.in_order()
    try:
        return scoreboard_of(search(ratings))
    except NotIdentified as error:
        panels = panels_of(ratings)
        right = [named_results(panel, ratings) for panel in panels]
        standings = _standings(ratings, panels, right, _outcomes(ratings))
        return Scoreboard(standings, {}, f"Echoes were not looked for. {error}")


def scoreboard_of(found: Search) -> Scoreboard:
    fit, unchecked = found.fit, None
    truth = fit.truth * (fit.trust > 0)[:, None]
    if not fit.ratings.known.all() and not identified_by_agreement(fit.ratings, fit.panels):
        truth = _outcomes(fit.ratings)
        unchecked = "Too few cases have three origins for those with no outcome to be judged."
    return Scoreboard(
        _standings(fit.ratings, fit.panels, [tables.right for tables in fit.tables], truth),
        {panel.test: groups for panel, groups in zip(fit.panels, found.echoes, strict=True)},
        unchecked,
    )


def _outcomes(ratings: Ratings) -> Array:
    return np.equal.outer(ratings.outcomes, np.arange(len(ratings.hypotheses))).astype(float)


def _standings(
    ratings: Ratings, panels: Sequence[Panel], right: Sequence[Array], truth: Array
) -> list[Standing]:
    checks = sum(len(panel.origins) for panel in panels) * (len(ratings.hypotheses) + 1)
    standings: list[Standing] = []
    for panel, points in zip(panels, right, strict=True):
        records = records_of(panel, points, truth * points.any())
        standings += _of_panel(ratings, panel, records, records.shortfall() > alarming(checks))
    return sorted(standings, key=lambda standing: not standing.worse)


def _of_panel(ratings: Ratings, panel: Panel, records: Records, worse: Array) -> Iterator[Standing]:
    def accuracy(*cell: int) -> Accuracy | None:
        share, worth = float(records.accuracy[cell]), float(records.worth[cell])
        if worth < LEAST_WORTH:
            return None
        peers = float(records.peers[cell]) if records.peers_worth[cell] >= LEAST_WORTH else None
        low, high = share_interval(share * worth, worth)
        return Accuracy(share, low, high, peers, bool(worse[cell]))

    others = panel.heard[panel.case] - 1
    alike = _said(panel.case, panel) - _said(panel.voices.of_row, panel)
    reports = np.bincount(panel.origin, panel.reports)
    cases, with_outcome, compared, agreed = (
        np.bincount(panel.origin, panel.share * each)
        for each in (1, ratings.known[panel.case], others > 0, alike / np.maximum(others, 1))
    )
    for index, origin in enumerate(panel.origins):
        under = {name: accuracy(index, column) for column, name in enumerate(ratings.hypotheses)}
        yield Standing(
            test=panel.test,
            origin=origin,
            reports=round(reports[index]),
            cases=round(cases[index]),
            with_outcome=round(with_outcome[index]),
            accuracy=accuracy(index, -1),
            under={name: one for name, one in under.items() if one},
            agreement=float(agreed[index] / compared[index]) if compared[index] else None,
            worse=bool(worse[index].any()),
        )


def _said(within: Array, panel: Panel) -> Array:
    """For each row, how many voices gave its result among the rows with its value of `within`."""
    _, same = np.unique(within * len(panel.results) + panel.result, return_inverse=True)
    said: Array = np.bincount(same, panel.say)[same]
    return said
