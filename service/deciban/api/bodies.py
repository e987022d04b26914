"""Reading a request's JSON body, within the stated limits."""

import json
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from threading import Lock

from flask import Request

from deciban.schemas import limits
from deciban.schemas.problems import Problem
from deciban.storage.database import PATIENCE, Unavailable

_LARGE_BODY = Lock()


def turn(data: bytes) -> AbstractContextManager[None]:
    """Large bodies take turns. Together they would be no faster, and could exhaust memory."""
    return _large_turn() if len(data) > limits.BODY_BYTES else nullcontext()


@contextmanager
def _large_turn() -> Iterator[None]:
    if not _LARGE_BODY.acquire(timeout=3 * PATIENCE):
        raise Unavailable("Too many large requests are in progress.")
    try:
        yield
    finally:
        _LARGE_BODY.release()


def read(asked: Request, most: int) -> bytes:
    declared = asked.content_length or 0
    try:
        data = asked.input_stream.read(most + 1) if declared <= most else b""
    except OSError:
        raise Problem(400, "The body stopped arriving, or its chunks are malformed.") from None
    if max(declared, len(data)) > most:
        raise Problem(413, f"Send at most {most:,} bytes. Split a batch into several.")
    return data


def parse(data: bytes) -> object:
    # Parsed, a small container takes thirty times its size in text.
    if len(data) > limits.BODY_CONTAINERS and (
        data.count(b"[") + data.count(b"{") > limits.BODY_CONTAINERS
        or data.count(b",") > limits.BODY_VALUES
    ):
        raise Problem(413, "The body holds too many values. Split a batch into several.")
    try:
        # The standard parser lets NaN and lone surrogates through, so their fields can be named.
        return json.loads(
            data, object_hook=_not_too_wide if len(data) > limits.BODY_BYTES else None
        )
    except RecursionError:
        raise Problem.at([], "The body is nested too deeply.", 400) from None
    except ValueError as error:
        raise Problem.at([], f"Send a JSON object in UTF-8. {error}.", 400) from None


def _not_too_wide(members: dict[str, object]) -> dict[str, object]:
    if len(members) > limits.OBJECT_MEMBERS:
        raise Problem(413, f"Send at most {limits.OBJECT_MEMBERS:,} members in one object.")
    return members
