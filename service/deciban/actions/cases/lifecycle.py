"""Recording a case's decision and its outcome."""

from collections.abc import Iterator, Sequence

from deciban.actions.cases.batches import each_item, in_chunks
from deciban.actions.cases.changing import change_case, existing
from deciban.actions.cases.replies import Change, change_view
from deciban.actions.service import Service, Written
from deciban.cases.case import Case, DecidedView
from deciban.cases.case_entries import Resolved
from deciban.cases.chain import Stamp
from deciban.schemas.cases import DecisionTakenRequest, OutcomeItemRequest, OutcomeRequest
from deciban.schemas.problems import Problem
from deciban.storage import entries
from deciban.storage.catalog import Key
from deciban.storage.drafts import Draft
from deciban.weighing.names import fold, index_of, listed


class DecisionReply(Change):
    decided: DecidedView


class OutcomeReply(Change):
    outcome: str


def decide(
    service: Service, key: Key, case_id: str, request: DecisionTakenRequest
) -> Written[DecisionReply]:
    def work(draft: Draft, case: Case) -> Written[DecisionReply]:
        known, seen, last = case.evidence.policy.actions, request.seq, case.decided
        action = next((a for a in known if fold(a) == fold(request.action)), request.action)
        this = action, seen, request.reason, request.by, key.name
        new = not last or this != (
            last["action"],
            last["seen_seq"],
            last["reason"],
            last["by"],
            last["actor"],
        )
        if new:
            _check_decision(case, action, request)
            case.decide(action, request.reason, request.by, Stamp(key.name, draft.round.now))
        assert case.decided
        return Written(
            {"decided": case.decided, **change_view(case_id, draft.entry(seen + 1))}, new
        )

    return change_case(service, case_id, work)


def _check_decision(case: Case, action: str, request: DecisionTakenRequest) -> None:
    if request.seq != case.chain.seq:
        raise Problem.at(
            ["seq"],
            f"The case is at seq {case.chain.seq}, not {request.seq}, and the advice is "
            f"'{case.action}'. Read it again before deciding.",
            409,
        )
    if action != case.action and not request.reason:
        detail = (
            f"The advice is '{case.action}', of the policy's "
            f"{listed(case.evidence.policy.actions)}. Give a `reason` for taking '{action}'."
        )
        raise Problem.at(["reason"], detail)


def resolve(
    service: Service, key: Key, case_id: str, request: OutcomeRequest
) -> Written[OutcomeReply]:
    return change_case(service, case_id, lambda draft, _: _resolve(draft, key, request))


def resolve_batch(
    service: Service, key: Key, items: Sequence[OutcomeItemRequest | Problem]
) -> Iterator[tuple[int, Written[OutcomeReply] | Problem]]:
    return in_chunks(
        items, lambda chunk: each_item(service, chunk, lambda draft, one: _resolve(draft, key, one))
    )


def _resolve(draft: Draft, key: Key, request: OutcomeRequest) -> Written[OutcomeReply]:
    """The same outcome again changes nothing. Another corrects it, on the record."""
    case = existing(draft)
    names = case.evidence.policy.hypotheses
    if (index := index_of(request.hypothesis, names)) is None:
        raise Problem.at(["hypothesis"], f"Name one of the policy's: {listed(names)}.")
    if new := case.outcome != names[index]:
        if case.outcome and not request.reason:
            _check_not_going_back(draft, case, names[index])
        case.resolve(names[index], request.reason, Stamp(key.name, draft.round.now))
    change = change_view(case.id, draft.entry(case.chain.seq))
    return Written({"outcome": names[index], **change}, new)


def _check_not_going_back(draft: Draft, case: Case, hypothesis: str) -> None:
    """It is most likely a late retry of the outcome that was corrected."""
    earlier = [*entries.of_kind(draft.round.connection, draft.key, Resolved), *case.chain.written]
    if any(isinstance(one, Resolved) and one.facts["hypothesis"] == hypothesis for one in earlier):
        detail = (
            f"The outcome '{hypothesis}' was corrected to '{case.outcome}'. "
            "Give a `reason` to go back to it."
        )
        raise Problem.at(["reason"], detail, 409)
