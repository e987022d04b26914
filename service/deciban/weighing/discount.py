"""The one operation that does all the discounting."""

from collections.abc import Sequence
from dataclasses import dataclass

from deciban.weighing.odds import TOLERANCE, Vector, add, scale

Direction = frozenset[int]
"""The hypotheses that a weight makes most likely. Empty if it fits them all equally."""


@dataclass(slots=True)
class Weight:
    """The log-likelihoods of a result, or the total of several that point the same way."""

    name: str
    vector: Vector
    direction: Direction
    strength: float
    margins: Vector | None = None
    """How far each log-likelihood may be too high, then how far each may be too low."""

    @classmethod
    def of(cls, name: str, vector: Vector, margins: Vector | None = None) -> "Weight":
        top = max(vector)
        likeliest = frozenset(i for i, value in enumerate(vector) if value >= top - TOLERANCE)
        direction = likeliest if len(likeliest) < len(vector) else frozenset()
        return cls(name, vector, direction, _strength(vector), margins)

    def opposes(self, other: "Weight") -> bool:
        ours, theirs = self.direction, other.direction
        return bool(ours and theirs) and ours.isdisjoint(theirs)


def strongest_first(weight: Weight) -> tuple[float, str]:
    return -weight.strength, weight.name


def discount(members: Sequence[Weight], overlap: float) -> list[float]:
    """The share of its weight that each member keeps.

    Among members that point the same way the strongest keeps all, the next (1 - overlap), the
    next (1 - overlap) squared, and so on.
    """
    shares = [1.0] * len(members)
    next_share: dict[Direction, float] = {}
    for index in sorted(range(len(members)), key=lambda i: strongest_first(members[i])):
        direction = members[index].direction
        shares[index] = share = next_share.get(direction, 1.0)
        next_share[direction] = share * (1 - overlap)
    return shares


def totals(name: str, members: Sequence[Weight], shares: Sequence[float]) -> list[Weight]:
    """What a discounted set hands up: one total for each direction."""
    kept: dict[Direction, list[tuple[Weight, float]]] = {}
    for member, share in zip(members, shares, strict=True):
        if share:
            kept.setdefault(member.direction, []).append((member, share))
    return [_total(name, direction, parts) for direction, parts in kept.items()]


def _total(name: str, direction: Direction, parts: list[tuple[Weight, float]]) -> Weight:
    vector = add([scale(member.vector, share) for member, share in parts])
    margins = add([scale(member.margins, share) for member, share in parts if member.margins])
    return Weight(name, vector, direction, _strength(vector), margins or None)


def _strength(vector: Vector) -> float:
    return round(max(vector) - min(vector), 9)
