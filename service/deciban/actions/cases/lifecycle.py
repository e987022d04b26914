"""Opening a case, recording its decision and outcome, and erasing it."""

from collections.abc import Iterator, Sequence
from os import urandom

from deciban.actions.cases import submissions as resolving
from deciban.actions.cases.batches import Reply, in_chunks
from deciban.actions.cases.reading import get_case
from deciban.actions.cases.replies import change_view
from deciban.actions.cases.transactions import change_case, change_cases, entry_of, no_such_case
from deciban.actions.service import Service
from deciban.cases.case import Case
from deciban.cases.entries import Entry, Stamp
from deciban.schemas.problems import Document, Problem
from deciban.storage import cases
from deciban.storage.catalog import Key
from deciban.storage.ledger import Ledger
from deciban.weighing.names import fold, index_of, listed


def open_case(service: Service, key: Key, document: Document) -> Reply:
    """Opening the same case again in the same way is a retry, and changes nothing."""
    case_id = document.get("id") or urandom(8).hex()

    def work(ledger: Ledger, now: int) -> bool:
        if ledger.get(case_id):
            return False
        policy = resolving.policy_named(ledger.catalog, document["policy"])
        case = resolving.new_case(ledger.catalog, policy, case_id, document, ledger.new_chain(now))
        case.open(document.get("details"), Stamp(key.name, now))
        ledger.add(case)
        return True

    opened = change_cases(service, work, ids=[case_id])
    view = get_case(service, case_id)
    for field in "policy", "segment", "prior", "details":
        stored, sent = (
            fold(v) if isinstance(v, str) else v for v in (view[field], document.get(field))
        )
        if stored != sent:
            detail = f"The case '{case_id}' already exists, with another `{field}`."
            raise Problem.at(["id"], detail, 409)
    return 201 if opened else 200, view


def decide(service: Service, key: Key, case_id: str, document: Document) -> Reply:
    def work(ledger: Ledger, case: Case, now: int) -> Reply:
        known = case.evidence.policy.actions
        action = next((a for a in known if fold(a) == fold(document["action"])), document["action"])
        reason, by, seen = document.get("reason"), document.get("by"), document["seq"]
        this = {"action": action, "seen_seq": seen, "reason": reason, "by": by, "actor": key.name}
        if case.decided and this.items() <= case.decided.items():
            status, entry = 200, entry_of(ledger, case, seen + 1)
        elif seen != case.chain.seq:
            raise Problem.at(
                ["seq"],
                f"The case is at seq {case.chain.seq}, not {seen}, and the advice is "
                f"'{case.action}'. Read it again before deciding.",
                409,
            )
        elif action != case.action and not reason:
            detail = (
                f"The advice is '{case.action}', of the policy's {listed(known)}. "
                f"Give a `reason` for taking '{action}'."
            )
            raise Problem.at(["reason"], detail)
        else:
            status, entry = 201, case.decide(action, reason, by, Stamp(key.name, now))
        return status, {"decided": case.decided, **change_view(case_id, entry)}

    return change_case(service, case_id, work)


def resolve(service: Service, key: Key, case_id: str, hypothesis: str) -> Reply:
    (reply,) = _resolve(service, key, [{"case": case_id, "hypothesis": hypothesis}])
    if isinstance(reply, Problem):
        raise reply
    return reply


def resolve_batch(
    service: Service, key: Key, items: Sequence[Document | Problem]
) -> Iterator[tuple[int, Reply | Problem]]:
    return in_chunks(items, lambda documents: _resolve(service, key, documents))


def _resolve(service: Service, key: Key, documents: Sequence[Document]) -> list[Reply | Problem]:
    """The same outcome again changes nothing. Another corrects it, on the record."""

    def one(ledger: Ledger, document: Document, now: int) -> Reply | Problem:
        case = ledger.get(document["case"])
        if case is None:
            return no_such_case(document["case"])
        names = case.evidence.policy.hypotheses
        index = index_of(document["hypothesis"], names)
        if index is None:
            return Problem.at(["hypothesis"], f"Name one of the policy's: {listed(names)}.")
        if case.outcome == names[index]:
            status, entry = 200, entry_of(ledger, case, case.chain.seq)
        else:
            status, entry = 201, case.resolve(names[index], Stamp(key.name, now))
        return status, {"outcome": case.outcome, **change_view(case.id, entry)}

    return change_cases(
        service,
        lambda ledger, now: [one(ledger, document, now) for document in documents],
        ids=[document["case"] for document in documents],
    )


def erase(service: Service, key: Key, case_id: str, reason: str) -> Document:
    """Afterwards the case is known only by its token, and its id is free again."""

    def work(ledger: Ledger, case: Case, now: int) -> Entry:
        entry, case_key = case.erase(reason, Stamp(key.name, now)), ledger.key(case)
        ledger.save()
        cases.erase(ledger.connection, case_key, case.chain.seq)
        return entry

    entry = change_case(service, case_id, work)
    service.database.scrub()
    return {"token": entry.body["case"], "receipt": change_view(case_id, entry)["receipt"]}
