"""Moving between probabilities, odds and log space without overflow."""

from collections.abc import Iterable, Sequence
from math import exp, fsum, log, log1p

Vector = tuple[float, ...]
"""A natural logarithm for each hypothesis. Only the differences between them matter."""

TOLERANCE = 1e-9
"""Log-odds this close count as equal: 0.5 times a ratio of 9 gives 0.8999999999999999."""


def logit(probability: float) -> float:
    return log(probability) - log1p(-probability)


def expit(log_odds: float) -> float:
    odds = exp(-abs(log_odds))
    return (1 if log_odds >= 0 else odds) / (1 + odds)


def as_ratio(log_ratio: float) -> float:
    """The ratio itself, held within what a float can carry."""
    return exp(max(-700.0, min(700.0, log_ratio)))


def as_decibans(log_ratio: float) -> float:
    return 10 * log_ratio / log(10)


def add(vectors: Iterable[Vector]) -> Vector:
    """The exactly rounded sum, which the order of the vectors cannot change."""
    return tuple(map(fsum, zip(*vectors, strict=False)))


def scale(vector: Vector, factor: float) -> Vector:
    return tuple([factor * value for value in vector])


def log_odds_of(vector: Sequence[float], hypothesis: int = 0) -> float:
    """The log-odds of one hypothesis against all the others."""
    if len(vector) == 2:
        return vector[hypothesis] - vector[1 - hypothesis]
    rest = [*vector[:hypothesis], *vector[hypothesis + 1 :]]
    top = max(rest)
    return vector[hypothesis] - top - log(fsum([exp(value - top) for value in rest]))


def probabilities_of(vector: Sequence[float]) -> list[float]:
    top = max(vector)
    weights = [exp(value - top) for value in vector]
    total = fsum(weights)
    return [weight / total for weight in weights]


def with_log_odds(vector: Vector, hypothesis: int, log_odds: float) -> Vector:
    """Move one hypothesis to the given log-odds, keeping the others in proportion."""
    moved = list(vector)
    moved[hypothesis] += log_odds - log_odds_of(vector, hypothesis)
    return tuple(moved)
