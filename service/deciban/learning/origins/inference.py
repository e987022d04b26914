"""Dawid and Skene's EM: the likelihoods from the truth, and the truth from the likelihoods."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from deciban.learning.origins.identifying import named_results
from deciban.learning.origins.panels import Panel, sums
from deciban.learning.origins.ratings import UNKNOWN, Ratings
from deciban.learning.origins.shrinkage import Tables, shrunk
from deciban.weighing.joint import Array

MOST_ROUNDS = 300
MOST_WORK = 200_000_000
"""Cases times hypotheses times rounds, so that a large table ends in good time."""
SETTLED = 2e-5
"""The mean change of a case's probabilities in one round."""
SEGMENT_CASES = 2
"""Cases at the overall prior imagined in each segment."""


@dataclass(frozen=True)
class Fit:
    ratings: Ratings
    panels: Sequence[Panel]
    named: Sequence[Array]
    tables: Sequence[Tables]
    priors: Array
    """Each segment's, and last the overall one."""
    truth: Array
    """Each case's probabilities: its outcome, or else as if its voices were independent."""
    trust: Array
    """How much each case counts toward the likelihoods."""

    @property
    def log_priors(self) -> Array:
        chosen: Array = np.log(self.priors)[_segments(self.ratings)]
        return chosen


def infer(ratings: Ratings, panels: Sequence[Panel]) -> Fit:
    known, segments = ratings.known, _segments(ratings)
    outcomes = np.eye(len(ratings.hypotheses))[ratings.outcomes[known]]
    named = [named_results(panel, ratings) for panel in panels]
    trust = _trust(ratings, panels)
    truth = _votes(panels, named)
    truth[known] = outcomes
    tables: list[Tables] = []
    for turn in range(max(min(MOST_ROUNDS, MOST_WORK // truth.size), 20)):
        # The strengths are slow to find and quick to settle, so they are found ever more seldom.
        strengths = [t.strength for t in tables] if turn.bit_count() > 1 else [None] * len(panels)
        tables = [
            shrunk(panel, panel.counts(truth * trust[:, None]), names, strength)
            for panel, names, strength in zip(panels, named, strengths, strict=True)
        ]
        priors = _priors(truth, segments)
        total = np.log(priors)[segments]
        for panel, table in zip(panels, tables, strict=True):
            total += panel.added(np.log(table.own))
        before, truth = truth, softmax(total, axis=1)
        truth[known] = outcomes
        if np.abs(truth - before).sum() <= SETTLED * (~known).sum():
            break
    return Fit(ratings, panels, named, tables, priors, truth, trust)


def _votes(panels: Sequence[Panel], named: Sequence[Array]) -> Array:
    """Each hypothesis's share of the results that name one. All 0 where none does."""
    votes = np.zeros((panels[0].cases, named[0].shape[1]))
    for panel, names in zip(panels, named, strict=True):
        votes += panel.added(np.tile(names, (len(panel.origins), 1, 1)).astype(float))
    shares: Array = votes / np.maximum(votes.sum(axis=1, keepdims=True), 1e-9)
    return shares


def _trust(ratings: Ratings, panels: Sequence[Panel]) -> Array:
    """An inferred truth flatters origins that err together, so it gives way as outcomes come.

    And a lone voice would only confirm itself.
    """
    checked = np.sum([panel.heard for panel in panels], axis=0) > 1
    return np.where(ratings.known, 1, checked * max(1 - ratings.known.mean(), 0.5))


def _priors(truth: Array, segments: Array) -> Array:
    overall = (truth.sum(axis=0) + 1) / (truth.sum() + truth.shape[1])
    counts = sums(segments + 1, truth, 1)[1:] + SEGMENT_CASES * overall
    return np.vstack([counts / counts.sum(axis=1, keepdims=True), overall])


def _segments(ratings: Ratings) -> Array:
    return ratings.segments.codes if ratings.segments else np.full(len(ratings.outcomes), UNKNOWN)
