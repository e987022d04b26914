"""From counts to likelihoods, each origin's shrunk toward the pooled ones in two steps.

First the pooled table is tilted by the origin's skill: one number, which a few cases can show.
Then the origin's own counts move it from there, as far as origins are seen to differ.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import gammaln

from deciban.learning.origins.panels import Panel
from deciban.weighing.joint import Array

RIGHT_TO_WRONG = 4
"""Cases imagined in the pooled table for a result that names the truth, to one for any other."""
SKILL_CASES = 6
"""Cases of ordinary skill imagined for each origin."""
FULL_SAY = 20
"""Beyond about this many cases, a busy origin has no more say in what is typical."""
USUAL_STRENGTH = 10.0


@dataclass(frozen=True)
class Tables:
    pooled: Array
    """By result and hypothesis."""
    own: Array
    """By origin, result and hypothesis."""
    right: Array
    """Whether a result points to a hypothesis."""
    strength: float
    """How many cases under each hypothesis the tilted table is worth."""


def shrunk(panel: Panel, counts: Array, named: Array, strength: float | None = None) -> Tables:
    """`named` says which result names which hypothesis. With no strength, the best is found."""
    pooled = _pooled(panel, counts, named)
    likeliest = (pooled == pooled.max(axis=1, keepdims=True)) & (
        np.ptp(pooled, 1, keepdims=True) > 0
    )
    right = named if named.any() else likeliest
    tilted = _tilted(pooled, counts, right)
    strength = strength or _best_strength(counts, tilted)
    return Tables(pooled, _chances(counts + strength * tilted), right, strength)


def _pooled(panel: Panel, counts: Array, named: Array) -> Array:
    cases = counts.sum(axis=(1, 2))
    weight = 1 / (1 + cases / FULL_SAY) / np.bincount(panel.group)[panel.group]
    if cases.any():
        # Scaled to Kish's effective sample size, so that the imagined cases wash out.
        weight *= (weight @ cases) / (weight**2 @ cases)
    return _chances(np.tensordot(weight, counts, 1) + np.where(named, RIGHT_TO_WRONG, 1))


def _tilted(pooled: Array, counts: Array, right: Array) -> Array:
    """The odds of being right, times the origin's odds ratio to a typical one on its cases."""
    rates = (pooled * right).sum(axis=0).clip(1e-6, 1 - 1e-6)
    cases = counts.sum(axis=1)
    mix = cases.sum(axis=0) + 1
    imagined = SKILL_CASES * (rates @ mix) / mix.sum()
    total = cases.sum(axis=1) + SKILL_CASES
    seen, typical = (counts * right).sum(axis=(1, 2)) + imagined, cases @ rates + imagined
    skill = seen / (total - seen) * (total - typical) / typical
    return _chances(pooled * np.where(right, skill[:, None, None], 1))


def _best_strength(counts: Array, tilted: Array) -> float:
    """By the Dirichlet-multinomial likelihood, with a log-normal prior about the usual."""
    used = counts > 1e-3
    cells, chances, cases = counts[used], tilted[used], (counts * used).sum(axis=1)

    def loss(log_strength: float) -> float:
        strength = np.exp(log_strength)
        fit = (gammaln(cells + strength * chances) - gammaln(strength * chances)).sum()
        fit -= (gammaln(cases + strength) - gammaln(strength)).sum()
        return float((log_strength - np.log(USUAL_STRENGTH)) ** 2 / 2 - fit)

    return float(np.exp(minimize_scalar(loss, bounds=(0, 6), options={"xatol": 0.05}).x))


def _chances(counts: Array) -> Array:
    chances: Array = counts / counts.sum(axis=-2, keepdims=True)
    return chances
