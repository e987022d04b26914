"""Streaming the trail, with all that is needed to check it, or as a table for people."""

import csv
import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import cast

import orjson
import sqlalchemy as sa

from deciban.actions.service import Service
from deciban.actions.trail import reading as trail
from deciban.actions.trail.sealing import await_sealing
from deciban.audit.exports import EndLine, EntryLine, HeaderLine
from deciban.audit.table import COLUMNS, table_rows
from deciban.audit.tree import consistency_spans, inclusion_spans
from deciban.cases.chain import parse_case_entry
from deciban.cases.entries import FORMAT, digest
from deciban.cases.mentions import tests_named_in
from deciban.schemas.problems import Problem
from deciban.schemas.trail import ExportQuery
from deciban.storage import configuration, log
from deciban.storage.database import Unavailable
from deciban.storage.tables import CONFIGURATION
from deciban.weighing.documents import Kind, PolicyDocument, own_tests_in
from deciban.weighing.names import fold

MEDIA_TYPES = {"jsonl": "application/jsonl", "csv": "text/csv"}

_PIECE = 1 << 16


def export(service: Service, query: ExportQuery) -> Iterator[bytes]:
    """Any refusal is raised here, before the first byte."""
    write = _table if query.format == "csv" else records

    def pieces() -> Iterator[bytes]:
        with sealed_snapshot(service) as connection:
            key = trail.case_key(connection, query.case) if query.case else None
            yield from _in_pieces(write(connection, key, query.old_size))

    stream = pieces()
    return _resumed(next(stream), stream)


def _resumed(first: bytes, rest: Iterator[bytes]) -> Iterator[bytes]:
    yield first
    yield from rest  # which passes on a close, so that the snapshot ends with the download


@contextmanager
def sealed_snapshot(service: Service) -> Iterator[sa.Connection]:
    """A moment at which all earlier entries are sealed, and every erasure is.

    An unsealed erasure would leave private data missing with no entry to say why.
    """
    for _ in range(10):
        await_sealing(service)
        with service.database.snapshot() as connection:
            if not log.erasure_is_pending(connection):
                yield connection
                return
    raise Unavailable("Cases are being erased faster than an export can begin.")


def records(
    connection: sa.Connection, case_key: int | None = None, old_size: int | None = None
) -> Iterator[bytes]:
    """The lines of an export."""
    head, tree = trail.head_on(connection), log.Tree(connection)
    header: HeaderLine = {
        "export": "deciban",
        "format": FORMAT,
        "scope": "all" if case_key is None else "case",
        "size": head.size,
        "checkpoint": head.note,
    }
    if old_size:
        if old_size > head.size:
            raise Problem.at(["old_size"], f"The log has only {head.size} sealed entries.")
        proof = tree.proof(consistency_spans(old_size, head.size))
        header["consistency"] = {"size": old_size, "proof": proof}
    yield _line(header)
    rows: Iterable[log.Sealed] = log.by_chain(connection, case_key)
    if case_key is not None:
        rows = chain(_versions_used(connection, case_key), rows)
    count = 0
    for row in rows:
        record: EntryLine = {
            "position": row.position,
            "hash": digest(row.entry.encode()),
            "entry": row.entry,
            "private": row.private,
        }
        if case_key is not None:
            record["proof"] = tree.proof(inclusion_spans(row.position, head.size))
        yield _line(record)
        count += 1
    yield _line({"end": count})


def _versions_used(connection: sa.Connection, case_key: int) -> Iterator[log.Sealed]:
    used: set[tuple[Kind, str, int]] = set()
    own: dict[tuple[Kind, str, int], set[str]] = {}
    for row in log.by_chain(connection, case_key):
        entry = parse_case_entry(row.entry, None)
        policy: tuple[Kind, str, int]
        policy = "policy", fold(entry.after["policy"]), entry.after["policy_version"]
        if policy not in used:
            document = configuration.published(connection, *policy).facts["document"]
            own[policy] = set(map(fold, own_tests_in(cast(PolicyDocument, document))))
            used.add(policy)
        for name, version in tests_named_in(entry).items():
            if fold(name) not in own[policy]:
                used.add(("test", fold(name), version))
    for seq in sorted(configuration.published(connection, *one).seq for one in used):
        yield log.sealed_at(connection, CONFIGURATION, seq)


def _table(connection: sa.Connection, case_key: int | None, _: int | None) -> Iterator[bytes]:
    text = io.StringIO()
    writer = csv.writer(text)
    text.write("\ufeff")  # without which Excel reads the file in a Windows code page
    writer.writerow(COLUMNS)
    entries = ((row.position, row.parsed()) for row in log.by_chain(connection, case_key))
    for row in table_rows(entries):
        writer.writerow(row)
        if text.tell() > _PIECE:
            yield text.getvalue().encode()
            text.seek(text.truncate(0))
    yield text.getvalue().encode()


def _line(record: HeaderLine | EntryLine | EndLine) -> bytes:
    return orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)


def _in_pieces(lines: Iterable[bytes]) -> Iterator[bytes]:
    piece = bytearray()
    for line in lines:
        piece += line
        if len(piece) > _PIECE:
            yield bytes(piece)
            piece.clear()
    yield bytes(piece)
