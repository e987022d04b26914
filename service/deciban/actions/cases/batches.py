"""Many requests about cases at once, of which a bad one fails alone."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Protocol, TypeVar

from deciban.actions.cases.changing import CaseBusy
from deciban.actions.service import Service
from deciban.schemas.problems import Problem
from deciban.storage.drafts import Draft

_CHUNK_REPORTS = 500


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

    One case's items share a chunk, in their order.
    """
    by_case: dict[str, dict[int, Item]] = {}
    for place, item in enumerate(items):
        if isinstance(item, Problem):
            yield place, item
        else:
            by_case.setdefault(item.case, {})[place] = item
    chunk: dict[int, Item] = {}
    filled = 0
    for number, of_case in enumerate(by_case.values(), start=1):
        chunk |= of_case
        filled += sum(map(size, of_case.values()))
        if filled >= _CHUNK_REPORTS or number == len(by_case):
            yield from zip(chunk, write(list(chunk.values())), strict=True)
            chunk, filled = {}, 0
