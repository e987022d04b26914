"""Asking for a proposal, reading it and activating it. `fitting` fits it, in the background."""

from dataclasses import replace
from os import urandom
from typing import Annotated, TypedDict

import orjson
import sqlalchemy as sa

from deciban.actions.catalog import lookup
from deciban.actions.catalog.publishing import Draft, publish
from deciban.actions.learning.fit_results import FitResult, ProposalDrafts, ProposalReport
from deciban.actions.service import Service, Written
from deciban.cases.times import Timestamp, format_time
from deciban.learning.labelling import Labelling
from deciban.schemas.learning import ProposalRequest
from deciban.schemas.paging import Page, PageQuery
from deciban.schemas.policies import PolicyName
from deciban.schemas.problems import Problem
from deciban.schemas.requests import load
from deciban.storage import proposals
from deciban.storage.catalog import Key
from deciban.storage.proposals import Position, ProposalRow, ProposalWithResult, Status
from deciban.weighing.names import fold

STORED = "stored outcomes"
MOST_WAITING = 20


class ProposalSummary(TypedDict):
    id: str
    policy: str
    status: Status
    source: Annotated[str, "The table's name, or `stored outcomes`."]
    created_at: Timestamp
    created_by: str
    reason: Annotated[str | None, "Why it was refused, or failed."]
    policy_version: Annotated[int | None, "The one that activating it made."]


class Proposal(ProposalSummary):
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
    id_, encoded = urandom(8).hex(), orjson.dumps(sent).decode()

    def work(connection: sa.Connection) -> None:
        if proposals.waiting(connection) >= MOST_WAITING:
            detail = f"{MOST_WAITING} proposals are waiting to be fitted. Wait, or delete one."
            raise Problem(409, detail)
        row = ProposalRow(
            id=id_,
            policy=fold(name),
            policy_name=name,
            source=request.table["name"] if request.table else STORED,
            created_at=service.now(),
            created_by=key.name,
        )
        proposals.add(connection, row, encoded)

    service.database.write(work)
    return get_proposal(service, name, id_)


def list_proposals(service: Service, name: str, query: PageQuery) -> Page[ProposalSummary]:
    """Newest first."""
    before = query.after(Position)
    with service.database.read() as connection:
        rows = proposals.newest(connection, fold(name), before, query.limit + 1)
    if not rows and not before:
        lookup.known(service.catalog(), "policy", name)
    return query.page(rows, _summary, lambda row: Position(row.created_at, row.id))


def get_proposal(service: Service, name: str, id_: str) -> Proposal:
    row = _row(service, name, id_)
    result = _result(row)
    return {
        **_summary(row),
        "labelling": result.get("labelling"),
        "report": result.get("report"),
        "drafts": result.get("drafts"),
    }


def fitted(service: Service, name: str, id_: str) -> FitResult:
    """The whole result. A proposal that has none is refused."""
    row = _row(service, name, id_)
    if row.status not in ("ready", "activated"):
        why = row.reason or "Ask again when it is 'ready'."
        raise Problem(409, f"This proposal's status is '{row.status}'. {why}")
    return _result(row)


def activate(service: Service, key: Key, name: str, id_: str) -> Written[ProposalSummary]:
    """Publish its tests and policy together, unless any has changed since. A retry is safe."""
    row = _row(service, name, id_)
    if row.status == "activated":
        return Written(_summary(row), new=False)
    result = fitted(service, name, id_)
    drafts, bases = result["drafts"], result["bases"]
    tests = [
        Draft("test", test, one, bases["tests"][test]) for test, one in drafts["tests"].items()
    ]
    policy = Draft("policy", row.policy_name, drafts["policy"], bases["policy"])
    # Should the service stop between these two, a retry publishes nothing new and does the second.
    version = publish(service, key, [*tests, policy])[-1].version
    service.database.write(lambda connection: proposals.mark_activated(connection, id_, version))
    return Written(_summary(replace(row, status="activated", policy_version=version)), new=True)


def delete_proposal(service: Service, name: str, id_: str) -> None:
    """This also stops a fit. What was activated stays published."""
    if not service.database.write(lambda connection: proposals.remove(connection, fold(name), id_)):
        raise _no_such_proposal(name, id_)


def _row(service: Service, name: str, id_: str) -> ProposalWithResult:
    with service.database.read() as connection:
        if row := proposals.find(connection, fold(name), id_):
            return row
    raise _no_such_proposal(name, id_)


def _no_such_proposal(name: str, id_: str) -> Problem:
    return Problem(404, f"The policy '{name}' has no proposal '{id_}'.")


def _result(row: ProposalWithResult) -> FitResult:
    result: FitResult = orjson.loads(row.result or "{}")
    return result


def _summary(row: ProposalRow) -> ProposalSummary:
    return {
        "id": row.id,
        "policy": row.policy_name,
        "status": row.status,
        "source": row.source,
        "created_at": format_time(row.created_at),
        "created_by": row.created_by,
        "reason": row.reason,
        "policy_version": row.policy_version,
    }
