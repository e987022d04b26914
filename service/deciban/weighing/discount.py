"""Discounting a set of weights that overlap: each side by itself, or as a whole."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import starmap
from math import fsum
from operator import mul

from deciban.weighing.odds import TOLERANCE, Vector, add, scale

Direction = frozenset[int]
"""The hypotheses that a weight makes most likely. Empty if it fits them all equally."""


@dataclass(slots=True)
class Weight:
    """The log-likelihoods of a result, or the total of several."""

    name: str
    vector: Vector
    direction: Direction
    strength: float
    margins: Vector | None = None
    """How far each log-likelihood may be too high, then how far each may be too low."""

    @classmethod
    def of(cls, name: str, vector: Vector, margins: Vector | None = None) -> "Weight":
        top = max(vector)
        likeliest = frozenset([i for i, value in enumerate(vector) if value >= top - TOLERANCE])
        direction = likeliest if len(likeliest) < len(vector) else frozenset()
        return cls(name, vector, direction, round(top - min(vector), 9), margins)

    def opposes(self, other: "Weight") -> bool:
        ours, theirs = self.direction, other.direction
        return bool(ours and theirs) and ours.isdisjoint(theirs)


def strongest_first(weight: Weight) -> tuple[float, str, Vector]:
    return -weight.strength, weight.name, weight.vector


def discount(members: Sequence[Weight], overlap: float) -> list[float]:
    """The share of its weight that each member keeps, when each side is discounted by itself.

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


def discount_as_a_whole(members: Sequence[Weight], overlap: float) -> list[float]:
    """The side that is heaviest in full is discounted, and the rest keep the fraction that it kept.

    So the total points where independent evidence would point, and is never larger.
    """
    shares = discount(members, overlap)
    sides: dict[Direction, list[tuple[float, float]]] = {}
    for member, share in zip(members, shares, strict=True):
        if member.direction:
            sides.setdefault(member.direction, []).append((_spread(member.vector), share))
    if len(sides) < 2:
        return shares
    full = {side: fsum(strength for strength, _ in parts) for side, parts in sides.items()}
    kept = {side: fsum(starmap(mul, parts)) / full[side] for side, parts in sides.items()}
    tied = [side for side in sides if full[side] >= max(full.values()) - TOLERANCE]
    heaviest = min(tied, key=lambda side: (round(kept[side], 9), sorted(side)))
    return [
        share if member.direction == heaviest else kept[heaviest]
        for member, share in zip(members, shares, strict=True)
    ]


def net(members: Sequence[Weight], shares: Sequence[float], name: str = "") -> Weight:
    """What a discounted set hands up. With no name, its members name it, to break ties above."""
    parts = [(member, share) for member, share in zip(members, shares, strict=True) if share]
    vector = add([scale(member.vector, share) for member, share in parts])
    margins = add([scale(member.margins, share) for member, share in parts if member.margins])
    name = name or repr(sorted([member.name for member, _ in parts]))
    return Weight.of(name, vector, margins or None)


def _spread(vector: Vector) -> float:
    return max(vector) - min(vector)
