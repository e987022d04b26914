"""Posting evidence. `record` is the one write function; a single POST is a list of one."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import TypeVar

import orjson
import sqlalchemy as sa

from deciban.actions.cases import submissions as resolving
from deciban.actions.cases.batches import Reply, in_chunks
from deciban.actions.cases.replies import change_view, report_views
from deciban.actions.cases.transactions import Work, change_each
from deciban.actions.service import Service
from deciban.cases.case import Case
from deciban.cases.entries import Entry, Stamp, digest
from deciban.schemas.problems import Document, Problem
from deciban.storage import cases, reports
from deciban.storage.catalog import Key
from deciban.storage.ledger import Ledger
from deciban.weighing.names import fold, listed

T = TypeVar("T")
Seen = dict[str, tuple[str | None, Entry]]
"""One case's reports by id: the fingerprint of the request that brought it, and its entry."""


class Posting:
    """One report or one set of findings, checked as far as it can be before its case is locked."""

    __slots__ = ("actor", "case", "document", "fingerprint", "ids", "source")

    def __init__(self, key: Key, case_id: str, document: Document) -> None:
        self.actor, self.case, self.document = key.name, case_id, document
        self.source: str = document.get("source", key.name)
        source, readings = fold(self.source), resolving.readings(document)
        if not key.may_report_as(source):
            detail = f"This key may report only as {listed([key.name, *(key.sources or ())])}."
            raise Problem.at(["source"], detail, 403)
        self.ids = resolving.report_ids(document.get("id"), len(readings))
        self.fingerprint = None
        if "id" in document:
            content = (
                {fold(t): fold(r) if isinstance(r, str) else r for t, r in readings.items()},
                source,
                fold(document["origin"]) if "origin" in document else source,
                document.get("observed_at"),
                document.get("details"),
            )
            self.fingerprint = digest(orjson.dumps(content, option=orjson.OPT_SORT_KEYS))[:24]


def post_evidence(service: Service, key: Key, case_id: str, document: Document) -> Reply:
    # Others are waiting for the lock, so the reply is made after it.
    write = partial(record, service, one_request=False, keep=lambda *recorded: recorded)
    recorded = service.commits.submit(Posting(key, case_id, document), write)
    if isinstance(recorded, Problem):
        raise recorded
    return _reply(*recorded)


def post_batch(
    service: Service, key: Key, items: Sequence[Document | Problem], encode: Callable[[Reply], T]
) -> Iterator[tuple[int, T | Problem]]:
    """Yields each item's place and reply, as its chunk commits.

    A reply is encoded as soon as it is drafted, so that its entry need not be kept.
    """

    def write(documents: Sequence[Document]) -> Iterator[T | Problem]:
        postings = [_posting(key, document) for document in documents]
        valid = [posting for posting in postings if isinstance(posting, Posting)]
        recorded = iter(record(service, valid, True, lambda *one: encode(_reply(*one))))
        return (next(recorded) if isinstance(one, Posting) else one for one in postings)

    return in_chunks(items, write)


def record(
    service: Service,
    postings: Sequence[Posting],
    one_request: bool,
    keep: Callable[[str, int, Entry], T],
) -> list[T | Problem]:
    """Apply the postings in order, in one transaction. Each is applied whole or refused alone.

    Returns what `keep` makes of each one's case id, status and entry.
    """
    results: dict[int, T | Problem] = {}
    by_case: dict[str, list[tuple[int, Posting]]] = {}
    for place, posting in enumerate(postings):
        by_case.setdefault(posting.case, []).append((place, posting))

    def plan(connection: sa.Connection, keys: Mapping[str, int]) -> Work:
        return partial(work, _seen_before(connection, keys, postings))

    def work(stored: dict[str, Seen], ledger: Ledger, case_id: str, now: int) -> None:
        seen = stored.get(case_id, {})
        for place, posting in by_case[case_id]:
            try:
                results[place] = keep(case_id, *_apply(ledger, seen, posting, now))
            except Problem as problem:
                results[place] = problem.with_traceback(None)
            else:
                if not one_request:
                    ledger.announce(ledger.held[case_id].case)

    change_each(service, plan, by_case, sum(len(posting.ids) for posting in postings))
    return [results[place] for place in range(len(postings))]


def _apply(ledger: Ledger, seen: Seen, posting: Posting, now: int) -> tuple[int, Entry]:
    document, case = posting.document, ledger.get(posting.case)
    if case is None:
        case = _new_case(ledger, posting, now)
    else:
        _check_same_question(case, document)
        if first := _first_time(seen, posting):
            return 200, first
    catalog, stamp = ledger.catalog, Stamp(posting.actor, now)
    sent = resolving.submissions(catalog, case.evidence, document, posting.source, posting.ids, now)
    resolving.check_room(case, sent)

    # Nothing below refuses, so a case is never left half changed.
    if not case.chain.seq:
        case.open(None, stamp)
        ledger.add(case)
    entry = case.report(sent, stamp)
    ledger.add_reports(case, sent, entry, posting.fingerprint)
    for report_id in posting.ids:
        seen[report_id] = posting.fingerprint, entry
    return 201, entry


def _new_case(ledger: Ledger, posting: Posting, now: int) -> Case:
    if "policy" not in posting.document:
        detail = f"There is no case '{posting.case}'. To open it, send `policy` with this report."
        raise Problem.at(["policy"], detail, 404)
    policy = resolving.policy_named(ledger.catalog, posting.document["policy"])
    chain = ledger.new_chain(now)
    return resolving.new_case(ledger.catalog, policy, posting.case, posting.document, chain)


def _check_same_question(case: Case, document: Document) -> None:
    for field, own in ("policy", case.evidence.policy.key), ("segment", case.segment):
        if field in document and fold(document[field]) != own:
            has = f"the {field} '{own}'" if own else f"no {field}"
            detail = f"The case '{case.id}' was opened with {has}. Leave `{field}` out, or use "
            raise Problem.at([field], detail + "another case id.", 409)


def _seen_before(
    connection: sa.Connection, keys: Mapping[str, int], postings: Iterable[Posting]
) -> dict[str, Seen]:
    ids = {
        (keys[posting.case], report_id): posting.case
        for posting in postings
        if posting.fingerprint and posting.case in keys
        for report_id in posting.ids
    }
    found = reports.by_id(connection, ids)
    entries = cases.entries_at(connection, list({(r.case_key, r.seq) for r in found}))
    seen: dict[str, Seen] = {}
    for r in found:
        seen.setdefault(ids[r.case_key, r.id], {})[r.id] = r.fingerprint, entries[r.case_key, r.seq]
    return seen


def _first_time(seen: Seen, posting: Posting) -> Entry | None:
    """The entry that an earlier sending of this very request wrote."""
    for report_id in posting.ids:
        if earlier := seen.get(report_id):
            fingerprint, entry = earlier
            assert entry.private
            first_id = entry.private["reports"][0]["id"]
            if (fingerprint, first_id) == (posting.fingerprint, posting.ids[0]):
                return entry
            raise Problem.at(
                ["id"],
                f"This case already has a report '{report_id}' with other content. "
                "Resend a report unchanged, or give a new report a new id.",
            )
    return None


def _posting(key: Key, document: Document) -> Posting | Problem:
    try:
        return Posting(key, document["case"], document)
    except Problem as problem:
        return problem


def _reply(case_id: str, status: int, entry: Entry) -> Reply:
    return status, {"reports": report_views(entry), **change_view(case_id, entry)}
