"""Replies too large to build whole: batches, and sweeps over many cases."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Generic, NotRequired, TypedDict, TypeVar

import orjson
from flask import stream_with_context

from deciban.actions.cases.bulk import ChangedDecision, Progress, Skip
from deciban.api.errors import as_problem
from deciban.api.routing import Encoded
from deciban.schemas.problems import Problem, ProblemDocument

T = TypeVar("T")
Reply = TypeVar("Reply", bound=Mapping[str, object])

_MOST_SKIPPED_SHOWN = 100


@dataclass(slots=True)
class BatchItem(Generic[Reply]):
    """One reply of a batch, encoded with its `status`."""

    status: int
    text: bytes

    @classmethod
    def of(cls, reply: Reply, status: int = 200) -> "BatchItem[Reply]":
        return cls(status, _compact({"status": status, **reply}))


class Batch(TypedDict, Generic[Reply]):
    items: list[BatchItem[Reply] | ProblemDocument]


class BulkTotals(TypedDict):
    cases: int
    reports: int
    skipped: Annotated[int, "Cases that cannot move to the current versions."]
    skipped_examples: list[Skip]
    complete: bool
    problem: NotRequired[ProblemDocument]


class BulkReply(BulkTotals):
    """Streamed as the work commits. If `complete` is false, send the request again."""

    dry_run: bool
    changes: Annotated[list[ChangedDecision], "Every case whose action changes."]


def batch_response(
    size: int, replies: Iterable[tuple[int, T | Problem]], encode: Callable[[T], BatchItem[Reply]]
) -> Encoded[Batch[Reply]]:
    """`replies` come with their places, in any order."""
    items: list[bytes | None] = [None] * size
    committed = False
    unreached, busy = b"", None
    try:
        for place, reply in replies:
            if isinstance(reply, Problem):
                items[place] = _compact(reply.document())
                busy = reply if reply.status == 503 else busy
            else:
                item = encode(reply)
                items[place] = item.text
                committed |= item.status == 201
    except Exception as error:
        if not committed:
            raise
        # Earlier chunks are stored, so the caller must be told which items were not.
        unreached = orjson.dumps(as_problem(error).document())
    if busy and not committed:
        raise busy  # so that 503 on an item always means that others were stored
    return Encoded(b'{"items":[%b]}' % b",".join([text or unreached for text in items]))


def _compact(reply: Mapping[str, object]) -> bytes:
    return memoryview(orjson.dumps(reply)).tobytes()  # orjson's own buffer has room to spare


def sweep_response(dry_run: bool, sweep: Iterator[Progress]) -> Encoded[BulkReply]:
    """One JSON document, sent as the work commits, so that no time-out sees a silence."""

    def pieces() -> Iterator[bytes]:
        yield b'{"dry_run":%b,"changes":[' % orjson.dumps(dry_run)
        end = BulkTotals(cases=0, reports=0, skipped=0, skipped_examples=[], complete=False)
        comma = b""
        try:
            for progress in sweep:
                end["cases"] += progress.cases
                end["reports"] += progress.reports
                end["skipped"] += len(progress.skipped)
                examples = end["skipped_examples"] + progress.skipped
                end["skipped_examples"] = examples[:_MOST_SKIPPED_SHOWN]
                if progress.changes:
                    yield comma + orjson.dumps(progress.changes)[1:-1]
                    comma = b","
                else:
                    yield b" "
            end["complete"] = True
        except Exception as error:
            end["problem"] = as_problem(error).document()
        yield b"]," + orjson.dumps(end)[1:]

    return Encoded(stream_with_context(pieces()))
