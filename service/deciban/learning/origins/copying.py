"""Whether a pair agrees as a copy would, or as two origins that judge for themselves.

Accurate origins agree too, but they part where one of them is wrong. A copy slips as seldom there
as anywhere. Where one is wrong is told by the outcome, or by the voices outside the pair.
"""

from collections.abc import Iterator
from dataclasses import astuple, dataclass
from itertools import product

import numpy as np
from scipy.special import logsumexp, softmax

from deciban.learning.origins.damping import ASSUMED_OVERLAP
from deciban.learning.origins.inference import Fit
from deciban.learning.origins.pairs import Pairs
from deciban.learning.origins.panels import sums
from deciban.weighing.joint import Array

SLIPS = (0.002, 0.02, 0.05)
"""How often each of a pair may differ from their original, which may be one of them."""
LIKENESS = {0.0: 0.5, 0.1: 0.3, 0.2: 0.15, 0.35: 0.05}
"""The share of cases in which honest origins judge as one, and how common each share is.

They are trained alike, and are fooled by the same cases.
"""
LEAST_WITNESSES = 2
"""With no outcome. One that differs from a pair may simply be the worse origin."""


@dataclass(frozen=True)
class Copying:
    """Each has an entry for each pair."""

    log_ratio: Array
    """The Bayes factor for a copy."""
    cases: Array
    agreed: Array
    wrong_together: Array
    expected: Array

    def or_stronger(self, other: "Copying") -> "Copying":
        return Copying(*np.where(self.log_ratio >= other.log_ratio, astuple(self), astuple(other)))


@dataclass(frozen=True)
class _Shared:
    """An entry for each case of each pair: who they are, what each said, and what is true."""

    one: Array
    other: Array
    ours: Array
    theirs: Array
    truth: Array

    def chance(self, likelihoods: Array) -> Array:
        mean: Array = np.einsum("ch,ch->c", self.truth, likelihoods)
        return mean


def weigh_copying(fit: Fit, index: int, pairs: Pairs) -> Copying:
    """For the test at this index of the fit."""
    panel, own, right = fit.panels[index], fit.tables[index].own, fit.tables[index].right
    truth, checked = _truth(fit, index, pairs)
    one, other = panel.origin[pairs.one_row], panel.origin[pairs.other_row]
    shared = _Shared(one, other, panel.result[pairs.one_row], panel.result[pairs.other_row], truth)
    honest, copied = (
        np.array([pairs.total(checked * np.log(chances)) for chances in model(shared, own)])
        for model in (_if_honest, _if_copied)
    )
    honest += np.log(list(LIKENESS.values()))[:, None]
    copied -= np.log(len(copied))

    agree = checked & (shared.ours == shared.theirs)
    wrong = ~right[:, truth.argmax(axis=1)] & checked
    expected = np.zeros(len(truth))
    for result, is_wrong in enumerate(wrong):
        both = own[pairs.one, result] * own[pairs.other, result]
        expected += is_wrong * shared.chance(both[pairs.pair])
    return Copying(
        log_ratio=logsumexp(copied, axis=0) - logsumexp(honest, axis=0),
        cases=pairs.total(checked),
        agreed=pairs.total(agree),
        wrong_together=pairs.total(agree & wrong[shared.ours, np.arange(len(truth))]),
        expected=pairs.total(expected),
    )


def _if_honest(shared: _Shared, own: Array) -> Iterator[Array]:
    """The chance of each case's two results, at each likeness."""
    ours, theirs = own[shared.one, shared.ours], own[shared.other, shared.theirs]
    apart = shared.chance(ours * theirs)
    as_one = (shared.ours == shared.theirs) * shared.chance(ours + theirs) / 2
    return ((1 - likeness) * apart + likeness * as_one for likeness in LIKENESS)


def _if_copied(shared: _Shared, own: Array) -> Iterator[Array]:
    """The same, at each two rates of slips. The original is most like the one with fewer."""
    ways = max(own.shape[1] - 1, 1)

    def original_said(who: Array, slips: float) -> Array:
        # Likelihoods are estimates, so one may be lower than slips alone would make it.
        before = np.maximum(own - slips / ways, own / 4)
        before /= before.sum(axis=1, keepdims=True)
        return np.array([shared.chance(before[who, said]) for said in (shared.ours, shared.theirs)])

    by_one, by_other = (
        {s: original_said(who, s) for s in SLIPS} for who in (shared.one, shared.other)
    )
    for a, b in product(SLIPS, repeat=2):
        ours, theirs = (b * by_one[a] + a * by_other[b]) / (a + b)
        slipped = (a * theirs + b * ours) / ways
        yield np.where(shared.ours == shared.theirs, (1 - a - b) * ours, slipped)


def _truth(fit: Fit, index: int, pairs: Pairs) -> tuple[Array, Array]:
    """Each shared case's probabilities without the pair's own word, and whether they will do."""
    panel, case = fit.panels[index], fit.panels[index].case[pairs.one_row]
    total = sum(p.added(np.log(t.own)) for p, t in zip(fit.panels, fit.tables, strict=True))
    said = np.log(fit.tables[index].own)[panel.origin, panel.result] * panel.say[:, None]
    voices = sums(panel.voices.of_row, said, 0)
    ours, theirs = panel.voices.of_row[pairs.one_row], panel.voices.of_row[pairs.other_row]
    apart = ours != theirs
    witnesses = np.sum([p.heard for p in fit.panels], axis=0)[case] - 1 - apart
    outside = np.asarray(total)[case] - voices[ours] - voices[theirs] * apart[:, None]
    outside /= 1 + ASSUMED_OVERLAP * np.maximum(witnesses - 1, 0)[:, None]
    truth, known = softmax(fit.log_priors[case] + outside, axis=1), fit.ratings.known[case]
    truth[known] = fit.truth[case[known]]
    return truth, known | (witnesses >= LEAST_WITNESSES)
