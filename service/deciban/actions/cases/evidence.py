"""Posting evidence. `record` is the one write function; a single POST is a list of one."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

import orjson

from deciban.actions.cases.admission import check_not_superseding, make_room
from deciban.actions.cases.batches import each_item, in_chunks
from deciban.actions.cases.changing import CaseBusy
from deciban.actions.cases.opening import check_not_erased, new_case
from deciban.actions.cases.replies import Change, WeighedReport, change_view, report_views
from deciban.actions.cases.submissions import Sent, submissions
from deciban.actions.catalog.lookup import policy_named
from deciban.actions.service import Service, Written
from deciban.cases.case import Case
from deciban.cases.case_entries import Reported
from deciban.cases.chain import Stamp
from deciban.cases.entries import digest
from deciban.schemas.cases import OpeningRequest
from deciban.schemas.evidence import EvidenceItemRequest, EvidenceRequest
from deciban.schemas.problems import Problem
from deciban.storage.catalog import Key
from deciban.storage.drafts import Draft
from deciban.weighing.names import fold, listed

T = TypeVar("T")


class EvidenceReply(Change):
    reports: list[WeighedReport]


class Posting:
    """One report or one set of findings, checked as far as it can be before its case is read."""

    __slots__ = ("case", "fingerprint", "key", "request", "sent")

    def __init__(self, key: Key, case_id: str, request: EvidenceRequest) -> None:
        self.key, self.case, self.request = key, case_id, request
        self.sent = Sent(request, key.name)
        if not key.may_report_as(self.sent.source):
            detail = f"This key may report only as {listed([key.name, *(key.sources or ())])}."
            raise Problem.at(["source"], detail, 403)
        self.fingerprint = _fingerprint(self.sent) if request.id else None


def post_evidence(
    service: Service, key: Key, case_id: str, request: EvidenceRequest
) -> Written[EvidenceReply]:
    def work(draft: Draft, posting: Posting) -> Written[Reported]:
        recorded = record(draft, posting)
        draft.announce()  # the others in this commit are other requests
        return recorded

    posting = Posting(key, case_id, request)
    recorded = service.commits.submit(posting, partial(_commit, service, work, patient=False))
    if isinstance(recorded, CaseBusy):  # it waits alone, so that the shared commits go on
        (recorded,) = _commit(service, work, [posting])
    if isinstance(recorded, Problem):
        raise recorded
    return _reply(case_id, recorded)  # only now, since others were waiting for the lock


def post_batch(
    service: Service,
    key: Key,
    items: Sequence[EvidenceItemRequest | Problem],
    encode: Callable[[Written[EvidenceReply]], T],
) -> Iterator[tuple[int, T | Problem]]:
    """Yields each item's place and reply, as its chunk commits.

    A reply is encoded as soon as it is drafted, so that its entry need not be kept.
    """

    def work(draft: Draft, posting: Posting) -> T:
        return encode(_reply(draft.id, record(draft, posting)))

    postings = [item if isinstance(item, Problem) else _posting(key, item) for item in items]
    return in_chunks(postings, partial(_commit, service, work), lambda one: len(one.sent.ids))


def record(draft: Draft, posting: Posting) -> Written[Reported]:
    """A posting is applied whole or refused."""
    if case := draft.case:
        _check_same_question(case, posting.request)
        if posting.fingerprint and (first := _first_time(draft, posting)):
            return Written(first, new=False)
    else:
        case = _new_case(draft, posting.request)
    stamp = Stamp(posting.key.name, draft.round.now)
    sent = submissions(draft.round.catalog, case.evidence, posting.sent, stamp.time)
    if posting.key.sources:
        check_not_superseding(posting.key, case, sent)
    make_room(draft, case, sent)

    # Nothing below refuses, so a case is never left half changed.
    if not draft.case:
        case.open(stamp)
        draft.adopt(case)
    entry = case.report(sent, stamp)
    draft.add_reports(sent, entry, posting.fingerprint)
    return Written(entry, new=True)


def _commit(
    service: Service,
    work: Callable[[Draft, Posting], T],
    postings: Sequence[Posting],
    patient: bool = True,
) -> list[T | Problem]:
    resent: dict[str, list[str]] = {}
    for posting in postings:
        if posting.fingerprint:
            resent.setdefault(posting.case, []).extend(posting.sent.ids)
    size = sum([len(posting.sent.ids) for posting in postings])
    return each_item(service, postings, work, size=size, report_ids=resent, patient=patient)


def _fingerprint(sent: Sent) -> str:
    """Tells a retry from another report under the same id. Releases stored these, so only add."""
    request = sent.request
    content = (
        {fold(t): fold(r) if isinstance(r, str) else r for t, r in sent.readings.items()},
        fold(sent.source),
        fold(request.origin or sent.source),
        request.observed_at,
        request.details,
        *([fold(request.sample)] if request.sample else []),
    )
    return digest(orjson.dumps(content, option=orjson.OPT_SORT_KEYS))[:24]


def _new_case(draft: Draft, request: EvidenceRequest) -> Case:
    check_not_erased(draft)
    if not request.policy:
        detail = f"There is no case '{draft.id}'. To open it, send `policy` with this report."
        raise Problem.at(["policy"], detail, 404)
    catalog, opening = draft.round.catalog, OpeningRequest(segment=request.segment)
    policy = policy_named(catalog, request.policy)
    return new_case(catalog, policy, draft.id, opening, draft.round.new_chain())


def _check_same_question(case: Case, request: EvidenceRequest) -> None:
    for field, sent, own in (
        ("policy", request.policy, case.evidence.policy.key),
        ("segment", request.segment, case.segment),
    ):
        if sent and fold(sent) != own:
            has = f"the {field} '{own}'" if own else f"no {field}"
            detail = f"The case '{case.id}' was opened with {has}. Leave `{field}` out, or use "
            raise Problem.at([field], detail + "another case id.", 409)


def _first_time(draft: Draft, posting: Posting) -> Reported | None:
    """The entry that an earlier sending of this very request wrote."""
    for report_id in posting.sent.ids:
        if earlier := draft.report(report_id):
            entry = draft.entry(earlier.seq)
            assert isinstance(entry, Reported)
            first_id = entry.unerased["reports"][0]["id"]
            if (earlier.fingerprint, first_id) == (posting.fingerprint, posting.sent.ids[0]):
                return entry
            raise Problem.at(
                ["id"],
                f"This case already has a report '{report_id}' with other content. "
                "Resend a report unchanged, or give a new report a new id.",
            )
    return None


def _posting(key: Key, request: EvidenceItemRequest) -> Posting | Problem:
    try:
        return Posting(key, request.case, request)
    except Problem as problem:
        return problem


def _reply(case_id: str, recorded: Written[Reported]) -> Written[EvidenceReply]:
    entry = recorded.reply
    return Written({"reports": report_views(entry), **change_view(case_id, entry)}, recorded.new)
