"""Weighing many cases at once, as the service weighs one."""

from typing import NamedTuple

import numpy as np

from deciban.learning.origins.model import LearnedTest, Model
from deciban.learning.origins.panels import Panel, panels_of, sums
from deciban.learning.origins.ratings import Ratings
from deciban.learning.scores import log_probabilities
from deciban.weighing.joint import Array
from deciban.weighing.tests import LEAST_UNIT, Damping


def log_posteriors(model: Model, ratings: Ratings) -> Array:
    """A row for each of the ratings' cases. A test or result that is not known weighs nothing."""
    total = log_priors(model, ratings)
    for panel in panels_of(ratings):
        if test := model.tests.get(panel.test):
            panel = panel.with_echoes(group.origins for group in test.echoes)
            rows = np.flatnonzero(np.isin(panel.results, list(test.pooled))[panel.result])
            weights = _weights(test, panel, len(model.hypotheses))
            usual = np.log(list(test.pooled.values()))
            total += damped(summed(panel, weights, usual, rows), test.damping)
    return log_probabilities(total)


def log_priors(model: Model, ratings: Ratings) -> Array:
    if not (segments := ratings.segments):
        return np.tile(np.log(model.prior), (len(ratings.outcomes), 1))
    priors = [model.segment_priors.get(name, model.prior) for name in segments.names]
    chosen: Array = np.log([*priors, model.prior])[segments.codes]
    return chosen


class Sums(NamedTuple):
    """By case."""

    totals: Array
    heard: Array
    """The voices' strengths, in units of a usual origin's strongest result."""


def summed(panel: Panel, weights: Array, usual: Array, rows: Array) -> Sums:
    """Of these rows. Of a voice's that point one way, the strongest counts."""
    origin, result = panel.origin[rows], panel.result[rows]
    side = panel.voices.of_row[rows] * weights.shape[2] + weights.argmax(axis=2)[origin, result]
    order = np.lexsort((-np.ptp(weights, axis=2)[origin, result], side))
    strongest = order[np.diff(side[order], prepend=-1) != 0]
    vectors = weights[origin[strongest], result[strongest]]
    voices = sums(panel.voices.of_row[rows[strongest]], vectors, len(panel.voices.case))
    strengths = np.bincount(panel.voices.case, np.ptp(voices, axis=1), minlength=panel.cases)
    unit = max(np.ptp(usual, axis=1).max(), LEAST_UNIT)
    return Sums(sums(panel.voices.case, voices, panel.cases), strengths / unit)


def damped(said: Sums, damping: Damping) -> Array:
    kept = damping.scale / (1 + damping.overlap * np.maximum(said.heard - 1, 0))
    total: Array = said.totals * kept[:, None]
    if damping.caps:
        total = np.maximum(total, (total - np.log(damping.caps)).max(axis=1, keepdims=True))
    return total


def _weights(test: LearnedTest, panel: Panel, hypotheses: int) -> Array:
    tables = [test.origins.get(origin, test.pooled) for origin in panel.origins]
    flat = (1.0,) * hypotheses
    weights: Array = np.log([[table.get(name, flat) for name in panel.results] for table in tables])
    return weights
