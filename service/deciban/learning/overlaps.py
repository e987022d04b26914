"""Finding the pairs of tests that are wrong together more often than chance allows."""

from collections.abc import Callable
from itertools import islice
from math import isqrt
from typing import Annotated, TypedDict

import numpy as np

from deciban.learning.chance import alarming, surprise
from deciban.learning.history import UNSEEN, History
from deciban.learning.scores import losses
from deciban.weighing.joint import Array

MOST_PAIRS = 20
MOST_CELLS = 500_000
"""Tests squared, times hypotheses. Beyond it, only the tests most reported are paired."""
LEAST_CORRELATION = 0.1
"""Of two tests' errors. With enough cases, less than this is certain too, and still harmless."""
OVERLAPS = np.linspace(0, 1, 21).round(2)


class OverlappingPair(TypedDict):
    tests: list[str]
    cases: Annotated[int, "Those with both tests."]
    wrong_together: Annotated[int, "Cases in which both spoke against what was true."]
    expected: Annotated[float, "How many that would be if they were independent."]
    overlap: Annotated[float, "The overlap that fits best for a group of these two."]
    allowed: Annotated[float, "The overlap that the policy gives them."]


def overlapping_pairs(
    history: History, allowed: Callable[[str, str], float | None] = lambda one, other: 0.0
) -> list[OverlappingPair]:
    """The closest first. `allowed` gives a pair's declared overlap, or None to pass it over."""
    by_use = np.argsort([-table.sum() for table in history.counts], kind="stable")
    history = history.with_tests(sorted(by_use[: isqrt(MOST_CELLS // len(history.hypotheses))]))
    observed, expected = _errors_together(history)
    cases, together, by_chance = observed.sum(axis=0), observed[0], expected[0]
    # A failure mode may show under one hypothesis alone, or faintly under each of many.
    observed, expected = (
        np.concatenate([cells, cells.sum(axis=1, keepdims=True)], axis=1)
        for cells in (observed, expected)
    )
    spread = np.sqrt(np.maximum(expected[0] * expected[3], 1e-9))
    correlation = (observed[0] - expected[0]) / spread
    limit = alarming(correlation.size)
    real = (surprise(observed, expected) > limit) & (correlation > LEAST_CORRELATION)
    strength = np.where(real, correlation, 0).max(axis=0)
    pairs = np.column_stack(np.triu_indices(len(history.tests), 1))

    def beyond_allowance(pair: int) -> OverlappingPair | None:
        one, other = pairs[pair]
        names = [history.tests[one], history.tests[other]]
        if (allowance := allowed(*names)) is None:
            return None
        loss = _losses_by_overlap(history, one, other, np.append(OVERLAPS, allowance))
        overlap = float(OVERLAPS[loss[:-1].argmin()])
        if allowance and (overlap <= allowance or loss[-1] - loss.min() < alarming(1)):
            return None
        return {
            "tests": names,
            "cases": int(cases[:, pair].sum()),
            "wrong_together": int(together[:, pair].sum()),
            "expected": float(by_chance[:, pair].sum()),
            "overlap": overlap,
            "allowed": allowance,
        }

    ranked = np.argsort(-strength, kind="stable")[: np.count_nonzero(strength)]
    return list(islice(filter(None, map(beyond_allowance, ranked)), MOST_PAIRS))


def _errors_together(history: History) -> tuple[Array, Array]:
    """Observed and expected counts by cell (both wrong, one, the other, neither), hypothesis, pair.

    A result is wrong for a case if it speaks against what turned out to be true.
    """
    upper = np.triu_indices(len(history.tests), 1)
    misleading = [rates < (rates @ history.prior)[:, None] for rates in history.rates]
    tables = []
    for hypothesis in range(len(history.hypotheses)):
        codes = history.codes[history.outcomes == hypothesis]
        seen = codes != UNSEEN
        against = [
            table[column, hypothesis] for table, column in zip(misleading, codes.T, strict=True)
        ]
        wrong = np.column_stack(against) & seen
        sides = wrong.astype(np.float32), (seen & ~wrong).astype(np.float32)
        tables.append([[(one.T @ other)[upper] for other in sides] for one in sides])
    observed = np.moveaxis(np.array(tables), 0, 2)
    total = np.maximum(observed.sum(axis=(0, 1)), 1)
    expected = observed.sum(axis=1)[:, None] * observed.sum(axis=0)[None] / total
    shape = 4, *observed.shape[2:]
    return observed.reshape(shape), expected.reshape(shape)


def _losses_by_overlap(history: History, one: int, other: int, overlaps: Array) -> Array:
    """The total log loss of these two tests alone, if they were a group with each overlap."""
    both = (history.codes[:, [one, other]] != UNSEEN).all(axis=1)
    rows = np.column_stack([history.codes[both, one], history.codes[both, other]])
    shape = len(history.results[one]), len(history.results[other]), len(history.hypotheses)
    flat = np.ravel_multi_index((*rows.T, history.outcomes[both]), shape)
    cells, counts = np.unique(flat, return_counts=True)
    ours, theirs, outcomes = np.unravel_index(cells, shape)
    first, second = np.log(history.rates[one])[ours], np.log(history.rates[other])[theirs]
    weaker = np.where((np.ptp(first, axis=1) < np.ptp(second, axis=1))[:, None], first, second)
    weaker *= (first.argmax(axis=1) == second.argmax(axis=1))[:, None]
    in_full = np.log(history.take(both).prior) + first + second
    return np.array([losses(in_full - share * weaker, outcomes) @ counts for share in overlaps])
