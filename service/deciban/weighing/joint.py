"""The joint model: what a set of findings weighs together, as learned from outcomes.

For n findings, the log-likelihoods are

    shares[n - 1] * (the sum of what each weighs alone) + (the sum of the networks' outputs)

with the tail damped (see `tail_starts`). The networks correct for what the findings say about one
another, so a lone finding needs none of this and weighs what it weighs alone.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from deciban.weighing.documents import JointDocument, JointLayerDocument
from deciban.weighing.names import fold, listed
from deciban.weighing.odds import log_odds_of

Array = NDArray[Any]

CROWDING = 0.25
"""The networks' input is divided by n to this power, so that few findings are still heard."""
LARGEST = 1000
"""No number is larger, so nothing overflows and whole weights add up exactly in 32 bits."""


def tail_starts(base_rates: Array) -> Array:
    """The log-odds, at the base rates, beyond which a hypothesis keeps only `tail` of the excess.

    That is about 98%, or a little above its own base rate if that is higher.
    """
    starts: Array = np.maximum(4.0, np.log(base_rates / (1 - base_rates)) + 1)
    return starts


class Joint:
    """A policy's `joint` field, ready to weigh. A malformed one raises ValueError."""

    def __init__(self, document: JointDocument, hypotheses: Sequence[str]) -> None:
        if list(map(fold, document["hypotheses"])) != list(map(fold, hypotheses)):
            raise ValueError(
                f"This model was learned for the hypotheses {listed(document['hypotheses'])}, in "
                "that order. Restore them, or learn again without `joint`. In a file for "
                "`deciban apply`, write `joint: null`."
            )
        findings = document["findings"]
        self._rows = {(fold(f["test"]), fold(f["result"])): row for row, f in enumerate(findings)}
        if len(self._rows) < len(findings):
            raise ValueError("`findings` lists a test's result twice.")
        covers: dict[str, set[str]] = {}
        for test, result in self._rows:
            covers.setdefault(test, set()).add(result)
        self.covers = {test: frozenset(results) for test, results in covers.items()}

        self._alone = _array(
            "alone", [f["alone"] for f in findings], len(findings), len(hypotheses)
        )
        self._shares = _array("shares", document["shares"], len(covers)).tolist()
        self._tail = float(_array("tail", document["tail"]))
        if not 0 < self._tail <= 1:
            raise ValueError("`tail` must be above 0 and at most 1.")
        base_rates = _array("base_rates", document["base_rates"], len(hypotheses))
        if not ((base_rates > 0) & (base_rates < 1)).all():
            raise ValueError("`base_rates` must lie between 0 and 1.")
        self._base = np.log(base_rates)
        self._tail_starts = tail_starts(base_rates).tolist()
        layers = document["layers"]
        self._networks = _Networks(layers, len(findings), len(hypotheses)) if layers else None

    def weigh(self, findings: Mapping[str, str]) -> tuple[float, ...]:
        """Each hypothesis's log-likelihood, up to a constant, for one covered result a test."""
        # Sorted, so that the order of arrival cannot change the rounding.
        rows = np.array(sorted(map(self._rows.__getitem__, findings.items())), np.intp)
        total = np.add.reduce(self._alone.take(rows, 0))
        if len(rows) < 2:
            return tuple(total.tolist())
        total *= self._shares[len(rows) - 1]
        if self._networks:
            total += self._networks.correction(rows)
        weights, posterior = total.tolist(), (total + self._base).tolist()
        best = posterior.index(max(posterior))
        excess = log_odds_of(posterior, best) - self._tail_starts[best]
        weights[best] -= (1 - self._tail) * max(excess, 0.0)
        return tuple(weights)


class _Networks:
    """Several small networks of three layers, run side by side."""

    def __init__(
        self, layers: Sequence[JointLayerDocument], findings: int, hypotheses: int
    ) -> None:
        if len(layers) != 3:
            raise ValueError("`layers` must hold three layers, or none.")
        count, inputs = len(layers[0]["weights"]), findings
        weights, scales, biases = [], [], []
        for index, layer in enumerate(layers):
            name = f"layers/{index}"
            outputs = hypotheses if index == 2 else None
            whole = _array(f"{name}/weights", layer["weights"], count, inputs, outputs)
            if (whole % 1).any():
                raise ValueError(f"`{name}/weights` must hold whole numbers.")
            inputs = whole.shape[2]
            weights.append(whole)
            scales.append(float(_array(f"{name}/scale", layer["scale"])))
            biases.append(_array(f"{name}/biases", layer["biases"], count, inputs))
        self._shape = count, 1, -1
        self._first = np.hstack(list(weights[0])).astype(np.float32)
        self._ones = np.ones(findings, np.float32)
        self._scale = scales[0]
        self._second = weights[1] * scales[1]
        self._third = np.vstack(list(weights[2])) * scales[2]
        self._biases = biases[0].ravel(), biases[1].ravel(), biases[2].sum(0)

    def correction(self, rows: Array) -> Array:
        count = len(rows)
        hidden: Array = self._ones[:count].dot(self._first.take(rows, 0)).astype(float)
        hidden *= self._scale / count**CROWDING
        hidden += self._biases[0]
        hidden = (np.maximum(hidden, 0.0).reshape(self._shape) @ self._second).ravel()
        hidden += self._biases[1]
        output: Array = np.maximum(hidden, 0.0).dot(self._third) + self._biases[2]
        return output


def _array(name: str, numbers: Any, *shape: int | None) -> Array:
    """A side given as None may have any length but 0."""
    wanted = " × ".join(str(side or "n") for side in shape)
    refusal = f"`{name}` must be " + (f"{wanted} numbers." if shape else "a number.")
    try:
        array = np.array(numbers)
    except ValueError:
        raise ValueError(refusal) from None
    if array.dtype.kind not in "if" or not array.size or array.ndim != len(shape):
        raise ValueError(refusal)
    if any(side not in (None, has) for side, has in zip(shape, array.shape, strict=True)):
        raise ValueError(refusal)
    array = array.astype(float)
    if not (np.abs(array) <= LARGEST).all():
        raise ValueError(f"`{name}` must hold finite numbers from -{LARGEST} to {LARGEST}.")
    return array
