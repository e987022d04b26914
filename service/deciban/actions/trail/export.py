"""Streaming the trail, with all that is needed to check it, or as a table for people."""

import csv
import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain

import orjson
import sqlalchemy as sa

from deciban.actions.operating.switching import switching
from deciban.actions.service import Service
from deciban.actions.trail import reading as trail
from deciban.actions.trail.sealing import await_sealing
from deciban.audit.exports import EndLine, EntryLine, HeaderLine, LaterErasure
from deciban.audit.table import COLUMNS, table_rows
from deciban.audit.tree import consistency_spans, inclusion_spans
from deciban.cases.case_entries import Reported
from deciban.cases.chain import parse_case_entry
from deciban.cases.entries import FORMAT, digest
from deciban.cases.mentions import tests_named_in
from deciban.schemas.problems import Problem
from deciban.schemas.trail import ExportQuery
from deciban.storage import configuration, log, log_pages
from deciban.storage.database import Unavailable
from deciban.storage.tables import CONFIGURATION
from deciban.weighing.documents import Kind
from deciban.weighing.names import fold

MEDIA_TYPES = {"jsonl": "application/jsonl", "csv": "text/csv"}

_PIECE = 1 << 16


@dataclass(frozen=True)
class Extent:
    """What an export covers. It is fixed at the start, whatever is sealed during the download."""

    head: log.Head
    case_key: int | None
    last_key: int

    @classmethod
    def of(cls, connection: sa.Connection, case: str | None = None) -> "Extent":
        key = trail.case_key(connection, case) if case else None
        return cls(trail.head_on(connection), key, key or log.last_chain(connection))

    def pages(self, service: Service) -> Iterator[list[log.Sealed]]:
        first = self.case_key or CONFIGURATION
        return log_pages.by_chain(service.database, self.head.size, first, self.last_key)


def export(service: Service, query: ExportQuery) -> Iterator[bytes]:
    """Any refusal is raised here, before the first byte. No connection is held between pieces."""
    with sealed_snapshot(service) as connection:
        extent = Extent.of(connection, query.case)
    as_table = query.format == "csv"
    lines = _table(service, extent) if as_table else records(service, extent, query.old_size)
    pieces = _in_pieces(lines)
    return _resumed(next(pieces), pieces)


def _resumed(first: bytes, rest: Iterator[bytes]) -> Iterator[bytes]:
    yield first
    yield from rest  # which passes on a close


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


def records(service: Service, extent: Extent, old_size: int | None = None) -> Iterator[bytes]:
    """The lines of an export."""
    yield _line(_header(service, extent, old_size))
    pages = extent.pages(service)
    if extent.case_key is not None:
        pages = chain([_versions_used(service, extent)], pages)
    lines = chain.from_iterable(
        zip(page, _entry_lines(service, extent, page), strict=True) for page in pages
    )
    count, ahead = 0, next(lines, None)
    while ahead:
        (row, record), ahead = ahead, next(lines, None)
        # An erasure keeps its own private data, so if one took this, it came after the checkpoint.
        ends_bare = row.private is None and not (ahead and ahead[0].case_key == row.case_key)
        if ends_bare and (erasure := _later_erasure(service, row, extent.head.size)):
            record["erasure"] = erasure
        yield _line(record)
        count += 1
    yield _line({"end": count})


def _header(service: Service, extent: Extent, old_size: int | None) -> HeaderLine:
    head = extent.head
    header: HeaderLine = {
        "export": "deciban",
        "format": FORMAT,
        "scope": "all" if extent.case_key is None else "case",
        "size": head.size,
        "checkpoint": head.note,
    }
    if old_size:
        if old_size > head.size:
            raise Problem.at(["old_size"], f"The log has only {head.size} sealed entries.")
        with service.database.read() as connection:
            proof = log.Tree(connection).proof(consistency_spans(old_size, head.size))
        header["consistency"] = {"size": old_size, "proof": proof}
    return header


def _entry_lines(service: Service, extent: Extent, page: list[log.Sealed]) -> list[EntryLine]:
    lines: list[EntryLine] = [
        {
            "position": row.position,
            "hash": digest(row.entry.encode()),
            "entry": row.entry,
            "private": row.private,
        }
        for row in page
    ]
    if extent.case_key is not None:
        with service.database.read() as connection:
            tree = log.Tree(connection)
            for line in lines:
                line["proof"] = tree.proof(inclusion_spans(line["position"], extent.head.size))
    return lines


def _later_erasure(service: Service, last: log.Sealed, size: int) -> LaterErasure | None:
    with service.database.read() as connection:
        seq = log.erasure_after(connection, last.case_key, last.seq)
    if seq is None:
        return None  # the data was removed behind our back, as the verifier will say
    await_sealing(service)
    with service.database.snapshot() as connection:
        head, tree = trail.head_on(connection), log.Tree(connection)
        erasure = log.sealed_at(connection, last.case_key, seq)
        return {
            "position": erasure.position,
            "entry": erasure.entry,
            "private": erasure.private,
            "checkpoint": head.note,
            "proof": tree.proof(inclusion_spans(erasure.position, head.size)),
            "consistency": tree.proof(consistency_spans(size, head.size)),
        }


def _versions_used(service: Service, extent: Extent) -> list[log.Sealed]:
    used: set[tuple[Kind, str, int]] = set()
    versions, suspensions = service.catalog().versions, set[int]()
    for row in chain.from_iterable(extent.pages(service)):
        entry = parse_case_entry(row.entry, None)
        policy = versions.policy_at(fold(entry.after["policy"]), entry.after["policy_version"])
        used.add(("policy", policy.key, policy.version))
        for name, version in tests_named_in(entry).items():
            if fold(name) not in policy.own_tests:
                used.add(("test", fold(name), version))
        if isinstance(entry, Reported):
            suspensions.update(r["suspension"] for r in entry.facts["reports"] if "suspension" in r)
    with service.database.read() as connection:
        seqs = sorted({configuration.published(connection, *one).seq for one in used} | suspensions)
        return [log.sealed_at(connection, CONFIGURATION, seq) for seq in seqs]


def _table(service: Service, extent: Extent) -> Iterator[bytes]:
    text = io.StringIO()
    writer = csv.writer(text)
    text.write("\ufeff")  # without which Excel reads the file in a Windows code page
    writer.writerow(COLUMNS)
    entries = ((row.position, row.parsed()) for page in extent.pages(service) for row in page)
    for row in table_rows(entries):
        writer.writerow(row)
        if text.tell() > _PIECE:
            yield text.getvalue().encode()
            text.seek(text.truncate(0))
    yield text.getvalue().encode()


def _line(record: HeaderLine | EntryLine | EndLine) -> bytes:
    return orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)


def _in_pieces(lines: Iterator[bytes]) -> Iterator[bytes]:
    while True:
        piece = bytearray()
        with switching.computing():
            for line in lines:
                piece += line
                if len(piece) > _PIECE:
                    break
        if not piece:
            return
        yield bytes(piece)
