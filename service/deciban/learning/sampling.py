"""Holding cases out, and thinning them."""

import numpy as np
from scipy.special import logsumexp

from deciban.learning.history import History
from deciban.weighing.joint import Array

FOLDS = 5
WHOLE = 0.2
"""The share of draws that keep all of a case's findings."""
MOST_COPIES = 20


def folds(history: History, random: np.random.Generator) -> Array:
    """Each case's fold, with every outcome spread evenly.

    Identical cases may be one record entered twice, which would leak into its own held-out score,
    so they share a fold. But where tests are few or a pattern is common, cases match by chance,
    and keeping those together would hide the whole pattern from one fold's model.
    """
    _, pattern, copies = np.unique(history.codes, axis=0, return_inverse=True, return_counts=True)
    chance = np.exp(logsumexp(history.plain_sum(history.codes) + np.log(history.prior), axis=1))
    by_chance = (chance * len(history) > 0.1) | (copies[pattern] > MOST_COPIES)
    units = np.where(by_chance, len(copies) + np.arange(len(history)), pattern)
    _, first, unit = np.unique(units, return_index=True, return_inverse=True)
    order = np.lexsort((random.random(len(first)), history.outcomes[first]))
    dealt: Array = np.argsort(order)[unit] % FOLDS
    return dealt


def kept(shape: tuple[int, ...], random: np.random.Generator) -> Array:
    """Which findings survive thinning, for cases whose last axis is the tests.

    A live case is weighed after every report, so the model must be right on any part of one.
    """
    each = (*shape[:-1], 1)
    share = np.where(random.random(each) < WHOLE, 1, random.random(each) ** 0.6)
    return random.random(shape, np.float32) < share.astype(np.float32)
