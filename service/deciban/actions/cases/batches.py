"""Cutting a batch into transactions that are short enough to let other writers in."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from deciban.schemas.problems import Document, Problem

T = TypeVar("T")
Reply = tuple[int, Document]
"""An HTTP status and a body."""

_CHUNK_REPORTS = 500


def in_chunks(
    items: Sequence[Document | Problem],
    write: Callable[[Sequence[Document]], Iterable[T | Problem]],
) -> Iterator[tuple[int, T | Problem]]:
    """Yields each item's place and reply. One case's items share a chunk, in their order."""
    by_case: dict[str, list[tuple[int, Document]]] = {}
    for place, item in enumerate(items):
        if isinstance(item, Problem):
            yield place, item
        else:
            by_case.setdefault(item["case"], []).append((place, item))
    for chunk in _chunks(by_case.values()):
        replies = write([document for _, document in chunk])
        yield from zip([place for place, _ in chunk], replies, strict=True)


def _chunks(cases: Iterable[list[tuple[int, Document]]]) -> Iterator[list[tuple[int, Document]]]:
    chunk: list[tuple[int, Document]] = []
    size = 0
    for items in cases:
        chunk += items
        for _, document in items:
            size += len(document.get("findings", ())) or 1
        if size >= _CHUNK_REPORTS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk
