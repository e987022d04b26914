"""The offline verifier. It trusts the key that it is given and nothing in the export."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, cast

import orjson

from deciban.audit.chains import BadEntry, ChainChecker, unknown_format
from deciban.audit.checkpoints import Checkpoint, NoteError, VerifierKey
from deciban.audit.exports import EndLine, EntryLine, HeaderLine, LaterErasure, Scope
from deciban.audit.leaves import Leaves
from deciban.audit.tree import EMPTY_ROOT, leaf_hash, verify_consistency, verify_inclusion
from deciban.cases.chain import AnyEntry, parse_entry
from deciban.cases.entries import FORMAT


class VerificationError(Exception):
    """The export proves nothing. The message names the first fault."""


@dataclass
class Verdict:
    checkpoint: Checkpoint
    scope: Scope
    entries: int
    cases: int
    erased: int
    not_proved: list[str] = field(default_factory=list)


def verify(
    lines: Iterable[bytes],
    key: VerifierKey,
    since: str | None = None,
    chains: ChainChecker | None = None,
) -> Verdict:
    """Check an export. `since` is an older signed checkpoint that the log must extend."""
    records = _records(lines)
    header = _header(records)
    checkpoint = _opened(key, header["checkpoint"], "The export's checkpoint")
    older = _opened(key, since, "The --since checkpoint") if since is not None else None
    chains = chains or ChainChecker()
    walk = partial(_check_entries, records, chains, partial(_proved, key, checkpoint))
    if header["scope"] == "all":
        count = _check_whole_log(walk, checkpoint, older)
    else:
        count = _check_one_case(walk, chains, checkpoint)
        if older:
            _check_consistency(header, older, checkpoint)
    verdict = Verdict(checkpoint, header["scope"], count, chains.cases, chains.erased)
    verdict.not_proved = _not_proved(verdict, older)
    return verdict


class _Line(NamedTuple):
    number: int
    record: dict[str, object]
    """Anything may stand in a forged one, so what reads it runs under `_blaming`."""


Records = Iterator[_Line]
Place = Callable[[EntryLine, bytes], None]
"""Ties an entry's leaf to the checkpoint."""
Walk = Callable[[Place], int]
"""Checks the entries in turn, and counts them."""


def _records(lines: Iterable[bytes]) -> Records:
    for number, line in enumerate(lines, start=1):
        if line.isspace():
            continue
        try:
            record = orjson.loads(line.removeprefix(b"\xef\xbb\xbf"))
        except orjson.JSONDecodeError:
            record = None
        if not isinstance(record, dict):
            raise VerificationError(f"Line {number} is not a JSON object: cut off or damaged.")
        yield _Line(number, record)


def _header(records: Records) -> HeaderLine:
    _, header = next(records, _Line(0, {}))
    if header.get("export") != "deciban":
        raise VerificationError("This is empty or is not an export: it has no header line.")
    if header.get("format") not in range(1, FORMAT + 1):
        raise VerificationError(f"The export {unknown_format(header.get('format'), FORMAT)}.")
    if header.get("scope") not in ("all", "case") or not isinstance(header.get("checkpoint"), str):
        raise VerificationError("The header line is damaged.")
    return cast(HeaderLine, header)


def _opened(key: VerifierKey, note: str, what: str) -> Checkpoint:
    try:
        return key.open(note)
    except NoteError as error:
        raise VerificationError(f"{what} is not valid: {error}.") from None


def _check_whole_log(walk: Walk, checkpoint: Checkpoint, older: Checkpoint | None) -> int:
    with Leaves(checkpoint.size) as leaves:
        count = walk(lambda r, leaf: leaves.put(r["position"], leaf))
        if count < checkpoint.size:
            raise VerificationError(
                f"The entry at position {leaves.first_missing()} is missing: the checkpoint "
                f"covers {checkpoint.size:,} entries and the export has {count:,}."
            )
        roots = leaves.roots([checkpoint.size, older.size if older else 0])
    if roots[checkpoint.size] != checkpoint.root:
        raise VerificationError(
            "The entries do not hash to the signed root: some were rewritten or given other "
            "positions. Export single cases to find which."
        )
    if older and roots.get(older.size) != older.root:
        raise _forked(older, checkpoint)
    return count


def _check_one_case(walk: Walk, chains: ChainChecker, checkpoint: Checkpoint) -> int:
    def prove(record: EntryLine, leaf: bytes) -> None:
        proof = _steps(record["proof"])
        if not verify_inclusion(leaf, record["position"], checkpoint.size, proof, checkpoint.root):
            raise BadEntry("its proof does not lead to the signed root")

    chains.partial = True
    count = walk(prove)
    if chains.cases != 1:
        raise VerificationError(f"A one-case export holds {chains.cases} cases.")
    return count


def _steps(proof: list[str]) -> list[bytes]:
    return [bytes.fromhex(step) for step in proof]


def _proved(key: VerifierKey, checkpoint: Checkpoint, erasure: LaterErasure) -> AnyEntry:
    later = _opened(key, erasure["checkpoint"], "The checkpoint of a later erasure")
    leaf, position = leaf_hash(erasure["entry"].encode()), erasure["position"]
    path = _steps(erasure["consistency"])
    if not (
        position >= checkpoint.size
        and verify_inclusion(leaf, position, later.size, _steps(erasure["proof"]), later.root)
        and verify_consistency(checkpoint.size, later.size, path, checkpoint.root, later.root)
    ):
        raise BadEntry("its erasure is not proved to come later in this log")
    return parse_entry(erasure["entry"], erasure["private"])


def _check_entries(
    records: Records, chains: ChainChecker, proved: Callable[[LaterErasure], AnyEntry], place: Place
) -> int:
    count = 0
    for line in records:
        with _blaming(line):
            if "end" in line.record:
                chains.finish()
                counted = cast(EndLine, line.record)["end"]
                if counted != count or next(records, None):
                    raise VerificationError(
                        f"The last line counts {counted!r:.20} entries, but {count:,} come "
                        "before it: some were dropped or added."
                    )
                return count
            record = cast(EntryLine, line.record)
            entry = parse_entry(record["entry"], record["private"])
            if entry.hash != record["hash"]:
                raise BadEntry("its text does not match its hash, so it was changed")
            chains.check(entry, record["position"])
            if "erasure" in record:
                chains.note_erasure(proved(record["erasure"]))
            place(record, leaf_hash(entry.text.encode()))
        count += 1
    raise VerificationError(f"The export is cut off after {count:,} entries: it has no end line.")


@contextmanager
def _blaming(line: _Line) -> Iterator[None]:
    where = f"line {line.number:,} (position {line.record.get('position')!r:.20})"
    try:
        yield
    except BadEntry as fault:
        where = where if fault.position is None else f"position {fault.position}"
        raise VerificationError(f"The first bad entry is at {where}: {fault}.") from None
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError, StopIteration):
        # Replay assumes well-formed entries, and anything may stand in a forged one.
        raise VerificationError(f"The first bad entry is at {where}: it is malformed.") from None


def _check_consistency(header: HeaderLine, older: Checkpoint, checkpoint: Checkpoint) -> None:
    proof: list[bytes] = []
    if 0 < older.size < checkpoint.size:
        try:
            if header["consistency"]["size"] != older.size:
                raise ValueError
            proof = _steps(header["consistency"]["proof"])
        except (KeyError, TypeError, ValueError):
            raise VerificationError(
                "This one-case export holds no proof from that checkpoint. "
                "Export it again with the same --since."
            ) from None
    if (older.size, older.root) != (0, EMPTY_ROOT) and not verify_consistency(
        older.size, checkpoint.size, proof, older.root, checkpoint.root
    ):
        raise _forked(older, checkpoint)


def _forked(older: Checkpoint, checkpoint: Checkpoint) -> VerificationError:
    if older.size > checkpoint.size:
        return VerificationError(
            f"The --since checkpoint covers {older.size:,} entries and this export only "
            f"{checkpoint.size:,}: the export is the older of the two, or the log was rolled back."
        )
    return VerificationError(
        f"The log has forked: its first {older.size:,} entries are not the ones that the --since "
        "checkpoint covers. It was rewritten, or restored from an old backup."
    )


def _not_proved(verdict: Verdict, older: Checkpoint | None) -> list[str]:
    gaps = []
    if verdict.scope == "case":
        gaps.append("Completeness: a one-case export shows inclusion. Later entries may exist.")
    if older:
        gaps.append(f"That the key's holder did not rewrite entries from position {older.size:,}.")
    else:
        gaps.append(
            "That the key's holder did not rewrite the log, or restore an old backup. "
            "Keep checkpoints elsewhere and give one as --since."
        )
    if verdict.erased:
        gaps.append(f"The ids, sources, origins and values of erased cases ({verdict.erased:,}).")
    return [
        *gaps,
        "Anything after this checkpoint.",
        "That each case began on the newest versions: only that it kept to the ones it names.",
        "That reports were true, that all were sent, or that the server's clock was right.",
    ]
