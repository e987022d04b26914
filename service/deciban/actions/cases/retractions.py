"""Withdrawing reports, one at a time or in bulk."""

from collections.abc import Iterator, Sequence
from typing import Annotated

from deciban.actions.access.permissions import Permission
from deciban.actions.cases.bulk import Progress, advice_of, changed, sweep
from deciban.actions.cases.changing import change_case, no_such_report
from deciban.actions.cases.replies import Change, change_view
from deciban.actions.cases.report_lists import status_of
from deciban.actions.catalog.lookup import check_filters
from deciban.actions.service import Service, Written
from deciban.cases.case import Case
from deciban.cases.chain import Stamp
from deciban.cases.copies import Copies, is_withdrawn, one_of_each
from deciban.schemas.cases import BulkRetractionRequest, ReportFilter, RetractionRequest
from deciban.schemas.queries import CaseFilter
from deciban.storage import reports
from deciban.storage.catalog import Key
from deciban.storage.drafts import Draft
from deciban.storage.reports import ReportId


class RetractionReply(Change):
    retracted: list[str]
    copies_standing: int
    assumed: Annotated[str | None, "The result now assumed for the test."]
    message: str


def retract(
    service: Service, key: Key, case_id: str, report_id: str, request: RetractionRequest
) -> Written[RetractionReply]:
    """Retracting what is already withdrawn changes nothing."""

    def work(draft: Draft, case: Case) -> Written[RetractionReply]:
        found = reports.by_id(draft.round.connection, [ReportId(draft.key, report_id)])
        if not found:
            raise no_such_report(case_id, report_id)
        (target,) = found
        test = case.evidence.tests[target.test]
        of_origin = draft.matching(ReportFilter(test=target.test, origin=target.origin))
        alike = Copies(case, of_origin).of(target)
        going = alike if request.with_copies else [row for row in alike if row.id == report_id]
        if any(row.actor != key.name for row in [target, *going]):
            Permission.RETRACT_ANY.require(key)
        withdrawn = []
        if request.with_copies and (going or not is_withdrawn(case, target)):
            withdrawn = one_of_each(case, [*going, target])
        if new := bool(going or withdrawn):
            live = [row for row in of_origin if not row.ended and row.id not in case.ended]
            stamp = Stamp(key.name, draft.round.now)
            case.retract(going, withdrawn, live=live, reason=request.reason, stamp=stamp)
            draft.expire()  # it may have left standing only what has lapsed
        left = (row for row in alike if row.id not in case.ended)
        standing = sum(status_of(case, row) == "standing" for row in left)
        entry = draft.entry(case.chain.seq)
        assumed = entry.after["assessment"]["assumed"].get(test.name)
        reply: RetractionReply = {
            "retracted": [row.id for row in going],
            "copies_standing": standing,
            "assumed": assumed,
            "message": _message(len(going), standing, test.name, assumed),
            **change_view(case_id, entry),
        }
        return Written(reply, new)

    return change_case(service, case_id, work)


def retract_in_bulk(
    service: Service, key: Key, request: BulkRetractionRequest
) -> Iterator[Progress]:
    check_filters(service.catalog(), request.test, request.policy)

    def narrow(keys: Sequence[int]) -> Sequence[int]:
        with service.database.read() as connection:
            return sorted(reports.matching(connection, keys, request), reverse=True)

    def work(draft: Draft, case: Case) -> Progress:
        if not (named := draft.matching(request)):
            return Progress()
        before, live = advice_of(case), draft.live()
        going, whole = Copies(case, live).with_relayed(named)
        stamp = Stamp(key.name, draft.round.now)
        case.retract(going, one_of_each(case, whole), live=live, reason=request.reason, stamp=stamp)
        draft.expire()
        return changed(case, before, len(going))

    wanted = CaseFilter(policy=request.policy, test=request.test, source=request.source)
    return sweep(service, wanted, work, request.dry_run, narrow)


def _message(retracted: int, copies: int, test: str, assumed: str | None) -> str:
    sentences = ["Retracted." if retracted else "It was already retracted."]
    if copies:
        sentences.append(
            f"The observation still counts, through {copies:,} of its reports. "
            "Send `with_copies` to withdraw them all."
        )
    if assumed:
        sentences.append(f"No report of '{test}' stands, so '{assumed}' is now assumed.")
    return " ".join(sentences)
