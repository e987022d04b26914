"""The joint model: what a set of findings weighs together, as learned from outcomes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np


class Joint:
    """A policy's `joint` field, ready to weigh."""

    def __init__(self, document: Mapping[str, Any], hypotheses: Sequence[str]) -> None:
        if list(document["hypotheses"]) != list(hypotheses):
            raise ValueError("The joint model was learned for other hypotheses.")
        self._alone = {
            (test, result): np.array(weights, dtype=float)
            for test, results in document["alone"].items()
            for result, weights in results.items()
        }
        self._nothing = np.zeros(len(hypotheses))
        self.covers = {test: frozenset(results) for test, results in document["alone"].items()}

    def weigh(self, findings: Mapping[str, str]) -> tuple[float, ...]:
        """Return a log-likelihood for each hypothesis, up to a constant."""
        total = sum((self._alone[finding] for finding in sorted(findings.items())), self._nothing)
        return tuple(total.tolist())
