"""How far to discount a test's total, since its origins find the same cases hard.

Only outcomes can show that. So the damping starts as assumed, and outcomes move it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from deciban.learning.origins.inference import Fit
from deciban.learning.origins.serving import Sums, damped, summed
from deciban.learning.origins.shrinkage import shrunk
from deciban.learning.scores import losses
from deciban.weighing.joint import Array
from deciban.weighing.tests import Damping

ASSUMED_OVERLAP = 0.25
ASSUMED_ODDS = 90.0
"""The highest that one test's origins may lead to, since all may be wrong together unseen."""
LEAST_CAP = 8.0
"""What is left to a test where the prior is itself near those odds."""
FOLDS = 10
MOST_CASES = 10_000

# The log of the scale, the overlap, and the log of the highest odds.
ASSUMED = np.array([0.0, ASSUMED_OVERLAP, np.log(ASSUMED_ODDS)])
SPREADS = np.array([0.5, 0.5, 2.0])
# A scale above 1 would suit cases with retests, and overstate a lone report.
BOUNDS = [(-3.0, 0.0), (0.0, 1.0), (np.log(ASSUMED_ODDS), 14.0)]


@dataclass(frozen=True)
class _Evidence:
    """One test's, on cases with outcomes."""

    said: Sums
    prior: Array | None
    """From which its caps are set. None if no case has two of its origins."""

    def damping(self, numbers: Sequence[float] | Array) -> Damping:
        log_scale, overlap, log_odds = numbers
        caps = None
        if self.prior is not None:
            ratios = np.exp(log_odds) * (1 - self.prior) / self.prior
            caps = tuple(np.maximum(ratios, LEAST_CAP).tolist())
        return Damping(float(np.exp(log_scale)), float(overlap), caps)

    def weight(self, numbers: Array) -> Array:
        return damped(self.said, self.damping(numbers))


def dampings(fit: Fit) -> list[Damping]:
    """For each test in turn, the one with the least held-out log loss given the others'."""
    cases = np.random.default_rng(0).permutation(np.flatnonzero(fit.ratings.known))[:MOST_CASES]
    tests = [_held_out(fit, index, cases) for index in range(len(fit.panels))]
    numbers = [ASSUMED] * len(tests)
    if len(cases):
        total = fit.log_priors[cases] + sum(test.weight(ASSUMED) for test in tests)
        for index in list(range(len(tests))) * min(len(tests), 3):
            rest = total - tests[index].weight(numbers[index])
            numbers[index] = _best(tests[index], rest, fit.ratings.outcomes[cases])
            total = rest + tests[index].weight(numbers[index])
    return [test.damping(best) for test, best in zip(tests, numbers, strict=True)]


def _held_out(fit: Fit, index: int, cases: Array) -> _Evidence:
    """Each case is weighed by tables that were counted without it."""
    panel = fit.panels[index]
    fold = np.full(panel.cases, FOLDS)
    fold[cases] = np.arange(len(cases)) % FOLDS
    totals, heard = np.zeros_like(fit.truth), np.zeros(panel.cases)
    for out in range(min(FOLDS, len(cases))):
        counts = panel.counts(fit.truth * (fit.trust * (fold != out))[:, None])
        tables = shrunk(panel, counts, fit.named[index], fit.tables[index].strength)
        rows = np.flatnonzero(fold[panel.case] == out)
        said = summed(panel, np.log(tables.own), np.log(tables.pooled), rows)
        totals += said.totals
        heard += said.heard
    prior = fit.priors[-1] if panel.heard.max() > 1 else None
    return _Evidence(Sums(totals[cases], heard[cases]), prior)


def _best(test: _Evidence, rest: Array, outcomes: Array) -> Array:
    def loss(numbers: Array) -> float:
        departure = (((numbers - ASSUMED) / SPREADS) ** 2).sum() / 2
        return float(losses(rest + test.weight(numbers), outcomes).sum() + departure)

    best: Array = minimize(loss, ASSUMED, bounds=BOUNDS, options={"ftol": 1e-7}).x
    return best
