"""Posterior against prior, for a given likelihood ratio."""

from dataclasses import dataclass
from math import log

from deciban.weighing.odds import expit, logit

PRIORS = (0.001, 0.01, 0.1, 0.5, 0.9)
"""Those that the chart's table lists."""


@dataclass(frozen=True)
class Curve:
    ratio: float

    def after(self, prior: float) -> float:
        return expit(logit(prior) + log(self.ratio))

    @property
    def points(self) -> str:
        """For a polyline in a square of side 100. They are dense where either axis moves fast."""
        shift = log(self.ratio)
        priors = sorted(step / 5 - centre for step in range(-35, 36) for centre in (0, shift))
        inner = (f"{100 * expit(at):.2f},{100 * expit(-at - shift):.2f}" for at in priors)
        return " ".join(["0,100", *inner, "100,0"])
