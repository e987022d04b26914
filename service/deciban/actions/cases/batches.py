"""Many requests about cases at once, of which a bad one fails alone."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Protocol, TypeVar

from deciban.actions.cases.changing import CaseBusy
from deciban.actions.service import Service
from deciban.schemas.problems import Problem
from deciban.storage.drafts import Draft

_CHUNK_REPORTS = 500
_CHUNK_REPORTS_OF_CASE = 200
"""Fewer, since they are all drafted again if another writer reaches the case first."""


class _AboutCase(Protocol):
    @property
    def case(self) -> str: ...


Item = TypeVar("Item", bound=_AboutCase)
T = TypeVar("T")


def each_item(
    service: Service,
    items: Sequence[Item],
    work: Callable[[Draft, Item], T],
    *,
    size: int = 0,
    report_ids: Mapping[str, Iterable[str]] | None = None,
    patient: bool = True,
) -> list[T | Problem]:
    """Apply a case's items in order, in one transaction. `work` refuses before it changes any."""
    by_case: dict[str, list[Item]] = {}
    for item in items:
        by_case.setdefault(item.case, []).append(item)

    def on_case(draft: Draft) -> Iterator[T | Problem]:
        results: list[T | Problem] = []
        for item in by_case[draft.id]:
            try:
                results.append(work(draft, item))
            except Problem as problem:
                results.append(problem.with_traceback(None))
        return iter(results)

    done = service.change_cases(by_case, on_case, size=size, report_ids=report_ids, patient=patient)
    return [next(done[item.case]) if item.case in done else CaseBusy(item.case) for item in items]


def in_chunks(
    items: Sequence[Item | Problem],
    write: Callable[[Sequence[Item]], Iterable[T | Problem]],
    size: Callable[[Item], int] = lambda item: 1,
) -> Iterator[tuple[int, T | Problem]]:
    """Yields each item's place and reply, in transactions short enough to let other writers in.

    One case's items go in their order, and share a chunk unless they are many.
    """
    by_case: dict[str, dict[int, Item]] = {}
    for place, item in enumerate(items):
        if isinstance(item, Problem):
            yield place, item
        else:
            by_case.setdefault(item.case, {})[place] = item
    busy: dict[str, CaseBusy] = {}
    for chunk in _chunks(by_case.values(), size):
        if busy:  # stored now, these would come before the earlier items that must be sent again
            yield from ((place, busy[one.case]) for place, one in chunk.items() if one.case in busy)
            chunk = {place: one for place, one in chunk.items() if one.case not in busy}
        for place, reply in zip(chunk, write(list(chunk.values())) if chunk else (), strict=True):
            if isinstance(reply, CaseBusy):
                busy[chunk[place].case] = reply
            yield place, reply


def _chunks(
    cases: Iterable[dict[int, Item]], size: Callable[[Item], int]
) -> Iterator[dict[int, Item]]:
    chunk: dict[int, Item] = {}
    filled = 0
    for of_case in cases:
        own = 0
        for place, item in of_case.items():
            if own >= _CHUNK_REPORTS_OF_CASE:
                yield chunk
                chunk, filled, own = {}, 0, 0
            chunk[place] = item
            own += size(item)
        filled += own
        if filled >= _CHUNK_REPORTS:
            yield chunk
            chunk, filled = {}, 0
    if chunk:
        yield chunk
