"""How well stated probabilities bore out."""

from itertools import pairwise
from typing import Annotated, Literal, TypedDict

import numpy as np

from deciban.learning.chance import alarming, share_interval, surprise_of_share
from deciban.weighing.joint import Array

Verdict = Literal["better", "worse", "unclear"]

SURE = 0.99
BANDS = (0.0, 0.01, 0.05, 0.1, 0.3, 0.5, 0.7, 0.9, 0.95, 0.99, 1.0)


class ReliabilityBand(TypedDict):
    """Of the first of two hypotheses, or else of each case's likeliest."""

    low: float
    high: float
    cases: int
    predicted: float
    observed: float
    interval: Annotated[list[float], "95%, of `observed`."]
    alarm: Annotated[bool, "Whether the difference is beyond chance."]


class Scores(TypedDict):
    log_loss: Annotated[float | None, "Natural. Lower is better."]
    brier: Annotated[float | None, "From 0 to 1 for two hypotheses, and to 2 for more."]
    sure: Annotated[int, "Cases with a hypothesis rated above 99%."]
    sure_but_wrong: int
    reliability: list[ReliabilityBand]


def log_probabilities(posteriors: Array) -> Array:
    normal: Array = posteriors - np.logaddexp.reduce(posteriors, axis=1, keepdims=True)
    return normal


def losses(posteriors: Array, outcomes: Array) -> Array:
    """Each case's log loss. A posterior is a logarithm for each hypothesis, up to a constant."""
    return -np.take_along_axis(log_probabilities(posteriors), outcomes[:, None], 1)[:, 0]


def verdict_of(before: Array, after: Array) -> Verdict:
    """From each case's loss or cost on both sides. A clear change is beyond chance and 1%."""
    gains = before - after
    if len(gains) < 2 or abs(gains.mean()) <= 0.01 * abs(before.mean()):
        return "unclear"
    # The spread is taken about zero, so that a few like changes do not pass for certainty.
    if abs(gains.sum()) <= 2 * np.sqrt((gains**2).sum()):
        return "unclear"
    return "better" if gains.sum() > 0 else "worse"


def sure_and_wrong(posteriors: Array, outcomes: Array) -> tuple[int, int]:
    """How many cases had a hypothesis rated above 99%, and in how many of those it was false."""
    sure = log_probabilities(posteriors).max(axis=1) > np.log(SURE)
    return int(sure.sum()), int((posteriors.argmax(axis=1) != outcomes)[sure].sum())


def scores(posteriors: Array, outcomes: Array) -> Scores:
    """For at least one case."""
    chances = np.exp(log_probabilities(posteriors))
    truth = np.eye(chances.shape[1])[outcomes]
    binary = chances.shape[1] == 2
    rated = np.arange(len(outcomes)), 0 if binary else chances.argmax(axis=1)
    sure, wrong = sure_and_wrong(posteriors, outcomes)
    return {
        "log_loss": float(losses(posteriors, outcomes).mean()),
        "brier": float(((chances - truth) ** 2).sum(axis=1).mean()) / (2 if binary else 1),
        "sure": sure,
        "sure_but_wrong": wrong,
        "reliability": _reliability(chances[rated], truth[rated]),
    }


def _reliability(predicted: Array, happened: Array) -> list[ReliabilityBand]:
    band_of = np.digitize(predicted, BANDS[1:-1])
    rows: list[ReliabilityBand] = []
    for band, (low, high) in enumerate(pairwise(BANDS)):
        within = band_of == band
        if cases := int(within.sum()):
            mean, count = float(predicted[within].mean()), float(happened[within].sum())
            rows.append(
                {
                    "low": low,
                    "high": high,
                    "cases": cases,
                    "predicted": mean,
                    "observed": count / cases,
                    "interval": share_interval(count, cases),
                    "alarm": surprise_of_share(count, cases, mean) > alarming(len(BANDS)),
                }
            )
    return rows
