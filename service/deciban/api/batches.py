"""Replies too large to build whole: batches, and sweeps over many cases."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import orjson
from flask import Response, stream_with_context
from marshmallow import Schema

from deciban.actions.cases.batches import Reply
from deciban.actions.cases.bulk import Progress
from deciban.api.errors import as_problem
from deciban.schemas.problems import Document, Problem
from deciban.schemas.replies import whole

_MOST_SKIPPED_SHOWN = 100


def batch_of(schema: type[Schema]) -> Document:
    """The shape of a batch's reply."""
    item = type(f"{schema.__name__}Item", (schema,), {"status": whole()})
    either = {"anyOf": [item, {"$ref": "#/components/schemas/ProblemDocument"}]}
    items = {"type": "array", "items": either}
    return {"type": "object", "required": ["items"], "properties": {"items": items}}


class Item(NamedTuple):
    """One reply of a batch, encoded."""

    status: int
    text: bytes

    @classmethod
    def of(cls, reply: Reply) -> "Item":
        return cls(reply[0], _compact({"status": reply[0], **reply[1]}))


def batch_response(size: int, replies: Iterable[tuple[int, Item | Reply | Problem]]) -> Response:
    items: list[bytes | None] = [None] * size
    committed = False
    unreached = b""
    try:
        for place, reply in replies:
            if isinstance(reply, Problem):
                items[place] = _compact(reply.document())
            else:
                status, items[place] = reply if isinstance(reply, Item) else Item.of(reply)
                committed |= status == 201
    except Exception as error:
        if not committed:
            raise
        # Earlier chunks are stored, so the caller must be told which items were not.
        unreached = orjson.dumps(as_problem(error).document())
    body = b'{"items":[%b]}' % b",".join([item or unreached for item in items])
    return Response(body, content_type="application/json")


def _compact(document: Document) -> bytes:
    return memoryview(orjson.dumps(document)).tobytes()  # orjson's own buffer has room to spare


def sweep_response(dry_run: bool, sweep: Iterator[Progress]) -> Response:
    """One JSON document, sent as the work commits, so that no time-out sees a silence."""

    def pieces() -> Iterator[bytes]:
        yield b'{"dry_run":%b,"changes":[' % orjson.dumps(dry_run)
        end: Document = {"cases": 0, "reports": 0, "skipped": 0, "skipped_examples": []}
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
            end |= {"complete": False, "problem": as_problem(error).document()}
        yield b"]," + orjson.dumps(end)[1:]

    return Response(stream_with_context(pieces()), content_type="application/json")
