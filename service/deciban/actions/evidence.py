"""Posting evidence. `record` is the one write function; a single POST is a list of one."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial

import orjson
import sqlalchemy as sa

from deciban.actions import resolving
from deciban.actions.batches import Reply, in_chunks
from deciban.actions.service import Service
from deciban.actions.transactions import Work, change_each
from deciban.actions.views import change_view, report_views
from deciban.audit.case import Case
from deciban.audit.entries import Entry, Stamp, digest
from deciban.schemas.problems import Document, Problem
from deciban.storage import cases, reports
from deciban.storage.catalog import Key
from deciban.storage.ledger import Ledger
from deciban.weighing.names import fold, listed

Recorded = tuple[int, Entry] | Problem
Seen = dict[tuple[str, str], tuple[str | None, Entry]]
"""By case and report id: the fingerprint of the request that brought it, and its entry."""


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
    posting = Posting(key, case_id, document)
    recorded = service.commits.submit(posting, partial(record, service, one_request=False))
    if isinstance(recorded, Problem):
        raise recorded
    return _reply(case_id, *recorded)


def post_batch(
    service: Service, key: Key, items: Sequence[Document | Problem]
) -> Iterator[tuple[int, Reply | Problem]]:
    """Yields each item's place and reply, as its chunk commits."""

    def write(documents: Sequence[Document]) -> Iterator[Reply | Problem]:
        postings = [_posting(key, document) for document in documents]
        recorded = iter(record(service, [p for p in postings if isinstance(p, Posting)], True))
        for posting, document in zip(postings, documents, strict=True):
            result = next(recorded) if isinstance(posting, Posting) else posting
            yield result if isinstance(result, Problem) else _reply(document["case"], *result)

    return in_chunks(items, write)


def record(service: Service, postings: Sequence[Posting], one_request: bool) -> list[Recorded]:
    """Apply the postings in order, in one transaction. Each is applied whole or refused alone."""
    results: dict[int, Recorded] = {}
    by_case: dict[str, list[tuple[int, Posting]]] = {}
    for place, posting in enumerate(postings):
        by_case.setdefault(posting.case, []).append((place, posting))

    def plan(connection: sa.Connection, keys: Mapping[str, int]) -> Work:
        return partial(work, _seen_before(connection, keys, postings))

    def work(seen: Seen, ledger: Ledger, case_id: str, now: int) -> None:
        for place, posting in by_case[case_id]:
            try:
                results[place] = _apply(ledger, seen, posting, now)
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
        seen[case.id, report_id] = posting.fingerprint, entry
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
) -> Seen:
    ids = {
        (keys[posting.case], report_id): posting.case
        for posting in postings
        if posting.fingerprint and posting.case in keys
        for report_id in posting.ids
    }
    found = reports.by_id(connection, ids)
    entries = cases.entries_at(connection, list({(r.case_key, r.seq) for r in found}))
    return {
        (ids[r.case_key, r.id], r.id): (r.fingerprint, entries[r.case_key, r.seq]) for r in found
    }


def _first_time(seen: Seen, posting: Posting) -> Entry | None:
    """The entry that an earlier sending of this very request wrote."""
    for report_id in posting.ids:
        if earlier := seen.get((posting.case, report_id)):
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
