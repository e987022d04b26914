"""Leaf hashes that arrive case by case, put in the order of the log."""

from collections.abc import Collection
from mmap import mmap
from typing import Self

from deciban.audit.chains import BadEntry
from deciban.audit.tree import Frontier

_WIDTH = 32
_ABSENT = bytes(_WIDTH)


class Leaves:
    """Takes 32 bytes an entry, and only for the entries that do arrive."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._hashes = mmap(-1, max(1, size * _WIDTH))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._hashes.close()

    def put(self, position: int, leaf: bytes) -> None:
        if not 0 <= position < self._size:
            raise BadEntry("its position is outside the signed tree")
        if self._at(position) != _ABSENT:
            raise BadEntry("its position is already taken, so it is repeated or moved")
        self._hashes[position * _WIDTH : (position + 1) * _WIDTH] = leaf

    def first_missing(self) -> int:
        return next(position for position in range(self._size) if self._at(position) == _ABSENT)

    def roots(self, sizes: Collection[int]) -> dict[int, bytes]:
        """The root at each of these sizes that the tree reaches."""
        frontier = Frontier()
        roots = {0: frontier.root()}
        for position in range(self._size):
            frontier.append(self._at(position))
            if frontier.size in sizes:
                roots[frontier.size] = frontier.root()
        return roots

    def _at(self, position: int) -> bytes:
        return self._hashes[position * _WIDTH : (position + 1) * _WIDTH]
