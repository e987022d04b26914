"""Numbers as a reader with no statistics would say them."""

from collections.abc import Sequence
from hashlib import sha256

import orjson

from deciban.weighing.policies import Policy


def percent(probability: float) -> str:
    """Never 0% or 100%, which no evidence can justify."""
    if probability < 1e-6:
        return "under 0.0001%"
    if probability > 0.9999:
        return "over 99.99%"
    return f"{100 * probability:.{4 if probability > 0.99 else 3}g}%"


def factor(ratio: float) -> str:
    if ratio >= 1e9:
        return "over a billion"
    return f"{ratio:,.0f}" if ratio >= 100 else f"{ratio:.3g}"


def movement(ratio: float) -> str:
    if ratio >= 1:
        return f"multiplied the odds by {factor(ratio)}"
    return f"divided the odds by {factor(1 / ratio)}"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def joined(parts: Sequence[str], most: int = 3) -> str:
    shown = [*parts[:most], f"{len(parts) - most:,} more"] if len(parts) > most else list(parts)
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def question(policy: Policy, hypothesis: int = 0) -> str:
    """What a probability is of. A bare 'yes' needs the policy's name to mean anything."""
    name = policy.hypotheses[hypothesis]
    return f"'{policy.name}'" if name == "yes" else f"'{name}'"


def model_name(joint: object) -> str:
    """It has thousands of weights, of which no single one means anything."""
    return (
        f"learned model {sha256(orjson.dumps(joint, option=orjson.OPT_SORT_KEYS)).hexdigest()[:8]}"
    )
