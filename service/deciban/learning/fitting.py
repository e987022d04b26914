"""Fitting the joint model: networks by fold, then a blend that held-out cases decide."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import betaincinv

from deciban.learning.history import UNSEEN, History
from deciban.learning.networks import Networks, base_share
from deciban.learning.sampling import FOLDS, folds, kept
from deciban.learning.scores import SURE, losses, sure_and_wrong
from deciban.weighing.documents import JointDocument
from deciban.weighing.joint import Array, tail_starts

BLEND_CASES = 30_000
LEAST_TAIL = 0.2
"""With it, a case is rated above 99% only if it would otherwise be above 99.9%."""
FLAT_TAIL = 0.05


@dataclass(frozen=True)
class HeldOut:
    """The parts of the model's answer for cases that those parts were not fitted on."""

    prior: Array
    outcomes: Array
    findings: Array
    plain: Array
    correction: Array


@dataclass(frozen=True)
class Blend:
    """With the defaults, it is plain multiplication."""

    networks: float = 0.0
    plain: float = 1.0
    damping: float = 0.0
    tail: float = 1.0

    def share(self, findings: Array) -> Array:
        damped = self.plain / (1 + self.damping * np.maximum(findings - 1, 0))
        share: Array = np.where(findings > 1, damped + self.networks * base_share(findings), 1.0)
        return share

    def posteriors(self, cases: HeldOut) -> Array:
        """`Joint.weigh` and the prior, for many cases at once."""
        together = cases.findings > 1
        weights: Array = self.share(cases.findings) * cases.plain
        weights += self.networks * together * cases.correction
        weights += np.log(cases.prior)
        best = np.eye(len(cases.prior), dtype=bool)[weights.argmax(axis=1)]
        log_odds = weights[best] - np.logaddexp.reduce(np.where(best, -np.inf, weights), axis=1)
        excess = np.maximum(log_odds - best @ tail_starts(cases.prior), 0)
        weights[best] -= (1 - self.tail) * together[:, 0] * excess
        return weights

    def loss(self, cases: HeldOut) -> float:
        return float(losses(self.posteriors(cases), cases.outcomes).mean())


@dataclass(frozen=True)
class Fit:
    document: JointDocument
    """The policy's `joint` field."""
    joint: Array
    plain: Array
    """Each case's posterior under either model, fitted without that case."""


def fit(history: History, with_networks: bool) -> Fit:
    """The same cases in the same order give the same model."""
    random = np.random.default_rng(0)
    fold = folds(history, random)
    parts = [history.take(fold != held) for held in range(FOLDS)]
    networks = Networks(history, FOLDS, random) if with_networks else None
    if networks:
        networks.train(parts)

    def held_out(cases: Array, codes: Array) -> HeldOut:
        plain, correction = np.zeros((2, len(cases), len(history.hypotheses)))
        for held, part in enumerate(parts):
            ours = fold[cases] == held
            plain[ours] = part.plain_sum(codes[ours])
            if networks:
                correction[ours] = networks.correction(held, codes[ours])
        findings = (codes != UNSEEN).sum(axis=1, keepdims=True)
        return HeldOut(history.prior, history.outcomes[cases], findings, plain, correction)

    drawn = np.resize(random.permutation(len(history)), min(BLEND_CASES, 30 * len(history)))
    codes = history.codes[drawn]
    thinned = held_out(drawn, np.where(kept(codes.shape, random), codes, UNSEEN))
    whole = held_out(np.arange(len(history)), history.codes)
    blend = _with_earned_tail(_best_blend(thinned, with_networks), whole)
    document = _document(history, blend)
    if networks and blend.networks:
        document["layers"] = networks.layers(blend.networks)
    return Fit(document, blend.posteriors(whole), Blend().posteriors(whole))


def plain_document(history: History) -> JointDocument:
    """A `joint` field that only multiplies the history's ratios."""
    return _document(history, Blend())


def _best_blend(cases: HeldOut, with_networks: bool) -> Blend:
    bounds = [(0, 2 * with_networks), (0, 1), (0, 1), (LEAST_TAIL, 1)]
    start = [0.7 * with_networks, 0.3, 0.05, 0.9]
    best = minimize(lambda point: Blend(*point).loss(cases), start, bounds=bounds)
    return Blend(*best.x.round(4).tolist())


def _with_earned_tail(blend: Blend, cases: HeldOut) -> Blend:
    """Damp the tail until the held-out cases rated above 99% bear that out, at 99% confidence.

    Log loss hardly feels a few confident errors, but those are the ones that get acted on. It takes
    460 such cases to show, so a small table ends at the least tail, or flat if that costs under 1%.
    """
    for tail in np.linspace(blend.tail, LEAST_TAIL, 9).round(4).tolist():
        blend = replace(blend, tail=tail)
        sure, wrong = sure_and_wrong(blend.posteriors(cases), cases.outcomes)
        if betaincinv(wrong + 1, sure - wrong, 0.99) <= 1 - SURE:
            return blend
    flat = replace(blend, tail=FLAT_TAIL)
    return flat if flat.loss(cases) < 1.01 * blend.loss(cases) else blend


def _document(history: History, blend: Blend) -> JointDocument:
    return {
        "hypotheses": list(history.hypotheses),
        "findings": [
            {"test": test, "result": result, "alone": np.log(row / row[-1]).tolist()}
            for test, results, rates in zip(
                history.tests, history.results, history.rates, strict=True
            )
            for result, row in zip(results, rates, strict=True)
        ],
        "shares": blend.share(np.arange(len(history.tests)) + 1).round(6).tolist(),
        "layers": [],
        "base_rates": history.prior.tolist(),
        "tail": blend.tail,
    }
