"""Training one small network for each fold, to correct damped multiplication.

The networks train side by side, so every array's first axis is the fold. The settings are the same
for every table. The penalties weaken as cases grow, as a prior does.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from deciban.learning.history import UNSEEN, History
from deciban.learning.sampling import kept
from deciban.weighing.documents import JointLayerDocument
from deciban.weighing.joint import CROWDING, Array

BATCH = 128
STEPS = 5_000
WIDE = 500
"""With more inputs than this, steps are fewer, so that the time stays about the same."""
PASSES = 300
RATE = 0.01
WIDTHS = 96, 48
FIRST_LAYER = 24_000
"""The most weights in one network's first layer, which bounds both training time and size."""
DECAY = 400
SPARSITY = 1.0
DROPOUT = 0.3
DROPOUT_CASES = 1_500
"""Beyond this many cases, dropout falls with their square root."""
SELF_TEACHING = 0.8


def base_share(findings: Array) -> Array:
    """What the plain sum keeps while the networks learn to correct it."""
    share: Array = 0.5 / np.sqrt(np.maximum(findings, 1))
    return share


class Inputs:
    """Each input asks whether a test's result lies in a range: one result, or all above a point.

    The second kind lets neighbouring bins share what they learn. Both fold into one row of weights
    for each finding, so serving knows nothing of them.
    """

    def __init__(self, history: History) -> None:
        sizes = [len(results) for results in history.results]
        ranges = [(test, at, at) for test, size in enumerate(sizes) for at in range(size)]
        self.findings = len(ranges)
        ranges += [
            (test, at, size)
            for test, size in enumerate(sizes)
            if size <= 16
            for at in range(2, size - 1)
        ]
        self.test, self.low, self.high = np.array(ranges, np.int16).T
        shares = [table.sum(axis=1) / max(table.sum(), 1) for table in history.counts]
        # Centring in full would leave no trace of which tests were run.
        self.centre = np.array([shares[t][a : b + 1].sum() / 2 for t, a, b in ranges], np.float32)

    def of(self, codes: Array) -> Array:
        picked = codes.take(self.test, axis=-1)
        inputs: Array = ((picked >= self.low) & (picked <= self.high)).astype(np.float32)
        inputs -= self.centre
        inputs *= picked != UNSEEN
        return inputs

    def of_each_finding(self) -> Array:
        rows = np.arange(self.findings)
        codes = np.full((self.findings, self.test.max() + 1), UNSEEN, np.int16)
        codes[rows, self.test[rows]] = self.low[rows]
        return self.of(codes)


class Networks:
    def __init__(self, history: History, count: int, random: np.random.Generator) -> None:
        self._random = random
        self._tests = len(history.tests)
        self._dropout = DROPOUT * min(1, DROPOUT_CASES / len(history)) ** 0.5
        self._inputs = Inputs(history)
        inputs = len(self._inputs.test)
        first = int(np.clip(FIRST_LAYER // inputs, 8, WIDTHS[0]))
        sides = [inputs, first, WIDTHS[1], len(history.hypotheses)]
        # A layer's last row holds its biases.
        self._shapes = [(count, ins + 1, outs) for ins, outs in pairwise(sides)]
        self._flat = np.zeros(sum(np.prod(shape) for shape in self._shapes), np.float32)
        self._layers = self._as_layers(self._flat)
        for layer, active in zip(self._layers, (self._tests, first), strict=False):
            layer[:, :-1] = random.normal(0, active**-0.5, layer[:, :-1].shape)

    def train(self, parts: Sequence[History]) -> None:
        """Each network on its own part of the cases, by Adam."""
        cases = sum(map(len, parts)) / (len(parts) - 1)
        most = STEPS * min(1, WIDE / len(self._inputs.test))
        steps = max(int(min(PASSES * cases / BATCH, most)), 200)
        findings = self._inputs.findings
        alone = np.array([np.log(np.vstack(part.rates)) for part in parts], np.float32)
        prior = np.log([[part.prior] for part in parts]).astype(np.float32)
        truth = np.eye(prior.shape[-1], dtype=np.float32)
        gradient, mean, square = (np.zeros_like(self._flat) for _ in range(3))
        gradients = self._as_layers(gradient)

        def predict(codes: Array, dropout: float) -> tuple[list[Array], Array]:
            inputs, seen = self._inputs.of(codes), _seen(codes)
            plain = (inputs[..., :findings] > 0).astype(np.float32) @ alone
            *states, output = self._forward(inputs, seen, dropout)
            output += prior + base_share(seen) * plain
            odds = np.exp(np.maximum(output - output.max(-1, keepdims=True), -30))
            return states, odds / odds.sum(-1, keepdims=True)

        for step in range(1, steps + 1):
            drawn = [part.take(self._random.integers(len(part), size=BATCH)) for part in parts]
            whole = np.array([batch.codes for batch in drawn])
            thinned = np.where(kept(whole.shape, self._random), whole, UNSEEN)
            # The outcome is a noisy target for a thinned case. What the network makes of the whole
            # case has the same mean and less noise, so it takes over as findings are hidden.
            hidden = 1 - _seen(thinned) / _seen(whole)
            taught = np.minimum(4 * hidden, SELF_TEACHING) * min(1, 3 * step / steps)
            target = truth[[batch.outcomes for batch in drawn]]
            target += taught * (predict(whole, 0)[1] - target)
            states, predicted = predict(thinned, self._dropout)
            self._backward(states, (predicted - target) / BATCH, gradients)

            rate = RATE * min(step / 30, 1 - step / (steps + 1))
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient + 1e-16 - square)
            self._flat *= 1 - min(rate * DECAY / cases, 0.5)
            self._flat -= rate * (1 - 0.99**step) ** 0.5 * mean / (np.sqrt(square) + 1e-7)
            first, shrink = self._layers[0][:, :-1], rate * SPARSITY / cases**0.5
            first -= np.clip(first, -shrink, shrink)
            if step % 50 == 0:
                # Dead units decay into subnormal numbers, on which processors crawl.
                for values in self._flat, mean:
                    values[np.abs(values) < 1e-12] = 0

    def correction(self, network: int, codes: Array) -> Array:
        """What one network adds to these cases' log-likelihoods."""
        chunks = np.array_split(codes, len(codes) // 1_000 + 1)
        outputs = [self._forward(self._inputs.of(c), _seen(c), 0)[-1][network] for c in chunks]
        return np.vstack(outputs).astype(float)

    def layers(self, share: float) -> list[JointLayerDocument]:
        """As the policy holds them, such that the outputs add up to `share` times their mean."""
        first, second, third = (layer.astype(float) for layer in self._layers)
        third *= share / len(third)
        by_finding = self._inputs.of_each_finding() @ first[:, :-1] * self._tests**CROWDING
        return [
            _in_whole_numbers(by_finding, first[:, -1]),
            _in_whole_numbers(second[:, :-1], second[:, -1]),
            _in_whole_numbers(third[:, :-1], third[:, -1]),
        ]

    def _forward(self, inputs: Array, seen: Array, dropout: float) -> list[Array]:
        """Each layer's input, then the output."""
        states = [inputs * (self._tests / seen) ** CROWDING]
        for layer in self._layers:
            state = states[-1] @ layer[:, :-1]
            state += layer[:, -1:]
            if layer is not self._layers[-1]:
                np.maximum(state, 0, out=state)
                if dropout:
                    draws = np.frombuffer(self._random.bytes(state.size), np.uint8)
                    state *= draws.reshape(state.shape) >= round(256 * dropout)
                    state *= 1 / (1 - dropout)
            states.append(state)
        return states

    def _backward(self, states: list[Array], error: Array, gradients: list[Array]) -> None:
        for index in reversed(range(len(states))):
            gradients[index][:, :-1] = states[index].mT @ error
            gradients[index][:, -1] = error.sum(axis=1)
            if index:
                error = error @ (self._layers[index][:, :-1].mT / (1 - self._dropout))
                error *= states[index] > 0

    def _as_layers(self, flat: Array) -> list[Array]:
        ends = np.cumsum([np.prod(shape) for shape in self._shapes[:-1]])
        return [p.reshape(s) for p, s in zip(np.split(flat, ends), self._shapes, strict=True)]


def _seen(codes: Array) -> Array:
    """The number of findings in each case, and at least 1."""
    count: Array = np.maximum((codes != UNSEEN).sum(axis=-1, keepdims=True, dtype=np.float32), 1)
    return count


def _in_whole_numbers(weights: Array, biases: Array) -> JointLayerDocument:
    """Small whole numbers keep the policy compact, and cost no accuracy that can be measured."""
    scale = float(np.abs(weights).max()) / 127 or 1.0
    return {
        "weights": np.rint(weights / scale).astype(int).tolist(),
        "scale": scale,
        "biases": biases.round(4).tolist(),
    }
