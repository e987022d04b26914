"""Proposals: drafts that await activation. They are written by hand, or `fitting` learns them."""

from collections.abc import Sequence
from dataclasses import replace
from os import urandom
from typing import Annotated, TypedDict, cast

import orjson
import sqlalchemy as sa

from deciban.actions.access.approval import check_may_approve
from deciban.actions.catalog import lookup
from deciban.actions.catalog.drafts import Applied, Disagreement, Draft, based, compared, drafts_in
from deciban.actions.catalog.publishing import because, checked, publish
from deciban.actions.learning.fit_results import FitResult, ProposalDrafts, ProposalReport
from deciban.actions.service import Service, Written
from deciban.cases.times import Timestamp, format_time
from deciban.learning.labelling import Labelling
from deciban.schemas.configuration import WrittenProposalRequest
from deciban.schemas.learning import ProposalRequest
from deciban.schemas.paging import Page, PageQuery
from deciban.schemas.policies import PolicyName
from deciban.schemas.problems import Problem
from deciban.schemas.requests import load
from deciban.storage import proposals
from deciban.storage.catalog import Key
from deciban.storage.proposals import Position, ProposalRow, ProposalWithResult, Status
from deciban.weighing.names import fold

STORED, BY_HAND = "stored outcomes", "written by hand"
MOST_WAITING = 20


class ProposalSummary(TypedDict):
    id: str
    policy: Annotated[str | None, "Null if it changes no policy, or several."]
    status: Status
    source: Annotated[str, "The table's name, `stored outcomes` or `written by hand`."]
    created_at: Timestamp
    created_by: str
    reason: Annotated[str | None, "Why it was refused or failed, or else why it was proposed."]
    activated_by: str | None
    policy_version: Annotated[int | None, "The one that activating it made."]


class Proposal(ProposalSummary):
    """These are null for one that was written by hand."""

    labelling: Labelling | None
    report: ProposalReport | None
    drafts: ProposalDrafts | None


def propose(service: Service, key: Key, name: str, request: ProposalRequest) -> Proposal:
    """Only a table can found a new policy."""
    name = load(PolicyName, {"name": name}).name.strip()
    catalog = service.catalog()
    if request.table is None or fold(name) in catalog.policies:
        name = catalog.policy(lookup.known(catalog, "policy", name)).name
    sent = {field: value for field, value in vars(request).items() if value is not None}
    source, encoded = request.table["name"] if request.table else STORED, orjson.dumps(sent)
    row = _new_row(service, key, name, source, request.reason)

    def work(connection: sa.Connection) -> None:
        if proposals.waiting(connection) >= MOST_WAITING:
            detail = f"{MOST_WAITING} proposals are waiting to be fitted. Wait, or delete one."
            raise Problem(409, detail)
        proposals.add(connection, row, encoded.decode())

    service.database.write(work)
    return view_of(find(service, row.id))


def write_proposal(service: Service, key: Key, request: WrittenProposalRequest) -> str:
    """Returns its id. It holds only the drafts that change something."""
    catalog = service.catalog()
    drafts = [based(catalog, draft) for draft in drafts_in(catalog, request)]
    try:
        items = checked(catalog, drafts)
    except Disagreement as problem:
        raise problem.in_configuration() from None
    result: FitResult = {
        "written": [
            {
                "kind": draft.kind,
                "name": item["name"],
                "document": item["after"],
                "base": draft.base,
            }
            for draft, item in zip(drafts, items, strict=True)
            if item["changed"]
        ]
    }
    if not result["written"]:
        raise Problem(422, "There is nothing to propose: all of this is already in force.")
    names = [draft["name"] for draft in result["written"] if draft["kind"] == "policy"]
    row = _new_row(service, key, names[0] if len(names) == 1 else "", BY_HAND, request.reason)
    row, encoded = replace(row, status="ready"), orjson.dumps(result).decode()
    service.database.write(lambda connection: proposals.add_ready(connection, row, encoded))
    return row.id


def list_proposals(service: Service, name: str | None, query: PageQuery) -> Page[ProposalSummary]:
    """Newest first. Without a policy's name, all of them."""
    before = query.after(Position)
    with service.database.read() as connection:
        rows = proposals.newest(connection, name and fold(name), before, query.limit + 1)
    if name and not rows and not before:
        lookup.known(service.catalog(), "policy", name, even_retired=True)
    return query.page(rows, _summary, lambda row: Position(row.created_at, row.id))


def find(service: Service, id_: str, policy: str | None = None) -> ProposalWithResult:
    with service.database.read() as connection:
        row = proposals.find(connection, id_)
    if row and (not policy or fold(policy) == row.policy):
        return row
    owner = f"The policy '{policy}' has" if policy else "There is"
    raise Problem(404, f"{owner} no proposal '{id_}'.")


def view_of(row: ProposalWithResult) -> Proposal:
    result = _result(row)
    return {
        **_summary(row),
        "labelling": result.get("labelling"),
        "report": result.get("report"),
        "drafts": result.get("drafts"),
    }


def drafts_of(row: ProposalWithResult) -> list[Draft]:
    """A proposal that has none is refused."""
    if row.status not in ("ready", "activated"):
        why = row.reason or "Ask again when it is 'ready'."
        raise Problem(409, f"This proposal's status is '{row.status}'. {why}")
    result = _result(row)
    if "written" in result:
        return [Draft(**draft) for draft in result["written"]]
    drafts, bases = result["drafts"], result["bases"]
    return [
        *(Draft("test", name, one, bases["tests"][name]) for name, one in drafts["tests"].items()),
        Draft("policy", row.policy_name, drafts["policy"], bases["policy"]),
    ]


def activate(service: Service, key: Key, row: ProposalWithResult) -> Written[ProposalSummary]:
    """Publish its drafts together, unless any has changed since. A retry is safe."""
    drafts = drafts_of(row)
    if row.status == "activated":
        for item in (compared(service.catalog(), draft) for draft in drafts):
            if item["changed"]:
                raise Problem(
                    409,
                    f"This proposal was activated before, and the {item['kind']} "
                    f"'{item['name']}' has changed since. To go back to it, roll the policy back.",
                )
        return Written(_summary(row), new=False)
    check_may_approve(service, key, row.created_by)

    def mark(connection: sa.Connection, items: Sequence[Applied]) -> None:
        published = (one for one in items if one["kind"] == "policy" and one["after"])
        made = [one["version"] for one in published if row.policy]
        marked = proposals.mark_activated(connection, row.id, key.name, max(made, default=None))
        if not marked and any(one["changed"] for one in items):
            raise Problem(409, "This proposal was deleted or activated a moment ago.")

    grounds = because(row.proposed_because)
    grounds["proposal"], grounds["proposed_by"] = row.id, row.created_by
    publish(service, key, lambda _: drafts, grounds, also=mark)
    return Written(_summary(find(service, row.id)), new=True)


def delete_proposal(service: Service, row: ProposalRow) -> None:
    """This also stops a fit. What was activated stays published."""
    service.database.write(lambda connection: proposals.remove(connection, row.id))


def _new_row(
    service: Service, key: Key, policy: str, source: str, reason: str | None
) -> ProposalRow:
    return ProposalRow(
        id=urandom(8).hex(),
        policy=fold(policy),
        policy_name=policy,
        source=source,
        created_at=service.now(),
        created_by=key.name,
        proposed_because=reason,
    )


def _result(row: ProposalWithResult) -> FitResult:
    stored = orjson.loads(row.result or "{}")
    for test in stored.get("report", {}).get("tests", ()):
        test.pop("kept", None)  # which 1.0 stored
    return cast(FitResult, stored)


def _summary(row: ProposalRow) -> ProposalSummary:
    return {
        "id": row.id,
        "policy": row.policy_name or None,
        "status": row.status,
        "source": row.source,
        "created_at": format_time(row.created_at),
        "created_by": row.created_by,
        "reason": row.reason or row.proposed_because,
        "activated_by": row.activated_by,
        "policy_version": row.policy_version,
    }
