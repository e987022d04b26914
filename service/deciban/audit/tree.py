"""The Merkle tree of RFC 6962, section 2.1: roots, proofs, and checking them."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from hashlib import sha256

Node = tuple[int, int]
"""A perfect subtree, as (level, index): it covers 2**level leaves from index * 2**level."""

Span = tuple[int, int]
"""The leaves from one position up to, but not including, another."""

EMPTY_ROOT = sha256().digest()


def leaf_hash(entry: bytes) -> bytes:
    return sha256(b"\x00" + entry).digest()


def node_hash(left: bytes, right: bytes) -> bytes:
    return sha256(b"\x01" + left + right).digest()


def nodes_of(start: int, end: int) -> Iterator[Node]:
    """The perfect subtrees that make up a span, largest first.

    The span must be a subtree of some tree, as every span in a proof is.
    """
    while start < end:
        level = (end - start).bit_length() - 1
        yield level, start >> level
        start += 1 << level


def root_of(subtrees: Sequence[bytes]) -> bytes:
    if not subtrees:
        return EMPTY_ROOT
    return reduce(lambda right, left: node_hash(left, right), reversed(subtrees))


class Frontier:
    """The right edge of a tree, which is all that is needed to extend it."""

    def __init__(self, size: int = 0, subtrees: Sequence[bytes] = ()) -> None:
        self.size = size
        self.subtrees = list(subtrees)

    def append(self, leaf: bytes) -> list[bytes]:
        """Returns the hashes of the nodes that the leaf completes, by level, itself first."""
        completed = [leaf]
        index = self.size
        while index & 1:
            completed.append(node_hash(self.subtrees.pop(), completed[-1]))
            index >>= 1
        self.subtrees.append(completed[-1])
        self.size += 1
        return completed

    def root(self) -> bytes:
        return root_of(self.subtrees)


def inclusion_spans(position: int, size: int) -> list[Span]:
    """The subtrees whose hashes prove a leaf, from the bottom up. Needs position < size."""
    return _descend(position, size, lambda start, end: end - start == 1)[1]


def consistency_spans(old: int, new: int) -> list[Span]:
    """The subtrees whose hashes prove that one tree extends another. Needs 0 < old <= new."""
    last, siblings = _descend(old - 1, new, lambda _, end: end == old)
    # A last subtree that starts at 0 is the old root, which the verifier has.
    return [last, *siblings] if last[0] else siblings


def verify_inclusion(
    leaf: bytes, position: int, size: int, proof: Sequence[bytes], root: bytes
) -> bool:
    if not 0 <= position < size or len(leaf) != len(EMPTY_ROOT):
        return False
    spans = inclusion_spans(position, size)
    if len(spans) != len(proof):
        return False
    for (start, _), sibling in zip(spans, proof, strict=True):
        leaf = node_hash(sibling, leaf) if start < position else node_hash(leaf, sibling)
    return leaf == root


def verify_consistency(
    old: int, new: int, proof: Sequence[bytes], old_root: bytes, new_root: bytes
) -> bool:
    """False for an old tree that is empty, about which a proof says nothing."""
    if not 0 < old <= new:
        return False
    spans = consistency_spans(old, new)
    if len(spans) != len(proof):
        return False
    path = list(zip(spans, proof, strict=True))
    was = now = path.pop(0)[1] if spans and spans[0][1] == old else old_root
    for (start, _), sibling in path:
        if start < old:
            was, now = node_hash(sibling, was), node_hash(sibling, now)
        else:
            now = node_hash(now, sibling)
    return (was, now) == (old_root, new_root)


def _descend(position: int, size: int, stop: Callable[[int, int], bool]) -> tuple[Span, list[Span]]:
    """Walk from the root toward a leaf. Returns where it stopped and the siblings passed."""
    start, end, siblings = 0, size, []
    while not stop(start, end):
        split = start + (1 << ((end - start - 1).bit_length() - 1))
        if position < split:
            siblings.append((split, end))
            end = split
        else:
            siblings.append((start, split))
            start = split
    return (start, end), siblings[::-1]
