"""Asking for a proposal, reading it and activating it. `proposing` fits it, in the background."""

from os import urandom

import orjson
import sqlalchemy as sa

from deciban.actions.cases import submissions as resolving
from deciban.actions.catalog.publishing import Draft, publish
from deciban.actions.service import Service
from deciban.cases.times import format_time
from deciban.schemas.policies import PolicyNameSchema
from deciban.schemas.problems import Document, Problem, load
from deciban.schemas.queries import page, unpack
from deciban.storage import proposals
from deciban.storage.catalog import Key
from deciban.weighing.names import fold

STORED = "stored outcomes"
MOST_WAITING = 20


def propose(service: Service, key: Key, name: str, document: Document) -> Document:
    """`document` is as `ProposalRequestSchema` loads it. Only a table can found a new policy."""
    name = load(PolicyNameSchema(), {"name": name})["name"].strip()
    catalog = service.catalog()
    if "table" not in document or fold(name) in catalog.policies:
        name = catalog.policy(resolving.known(catalog, "policy", name)).name
    id_, request = urandom(8).hex(), orjson.dumps(document).decode()

    def work(connection: sa.Connection) -> None:
        if proposals.waiting(connection) >= MOST_WAITING:
            detail = f"{MOST_WAITING} proposals are waiting to be fitted. Wait, or delete one."
            raise Problem(409, detail)
        now = service.now()
        proposals.add(
            connection,
            id=id_,
            policy=fold(name),
            policy_name=name,
            source=document["table"]["name"] if "table" in document else STORED,
            created_at=now,
            created_by=key.name,
            due_at=now,
            request=request,
        )

    service.database.write(work)
    return get_proposal(service, name, id_)


def list_proposals(service: Service, name: str, query: Document) -> Document:
    """Newest first. `query` is as `PageQuery` loads it."""
    before = unpack(query.get("cursor"), int, str)
    with service.database.read() as connection:
        rows = proposals.newest(connection, fold(name), before, query["limit"] + 1)
    if not rows and not before:
        resolving.known(service.catalog(), "policy", name)
    return page(rows, query["limit"], _summary, lambda row: [row.created_at, row.id])


def get_proposal(service: Service, name: str, id_: str) -> Document:
    row = _row(service, name, id_)
    result = orjson.loads(row.result or "{}")
    return _summary(row) | {part: result.get(part) for part in ("labelling", "report", "drafts")}


def fitted(service: Service, name: str, id_: str) -> Document:
    """Its `drafts`, and under `bases` the versions that they were drawn up from."""
    row = _row(service, name, id_)
    if row.status not in ("ready", "activated"):
        why = row.reason or "Ask again when it is 'ready'."
        raise Problem(409, f"This proposal's status is '{row.status}'. {why}")
    result: Document = orjson.loads(row.result)
    return result


def activate(service: Service, key: Key, name: str, id_: str) -> tuple[int, Document]:
    """Publish its tests and policy together, unless any has changed since. Once is all it does."""
    row = _row(service, name, id_)
    if row.status == "activated":
        return 200, _summary(row)
    result = fitted(service, name, id_)
    drafts, bases = result["drafts"], result["bases"]
    tests = [
        Draft("test", test, one, bases["tests"][test]) for test, one in drafts["tests"].items()
    ]
    policy = Draft("policy", row.policy_name, drafts["policy"], bases["policy"])
    # Should the service stop between these two, a retry publishes nothing new and does the second.
    version = publish(service, key, [*tests, policy])[-1].version
    service.database.write(lambda connection: proposals.mark_activated(connection, id_, version))
    return 201, _summary(row) | {"status": "activated", "policy_version": version}


def delete_proposal(service: Service, name: str, id_: str) -> None:
    """This also stops a fit. What was activated stays published."""
    if not service.database.write(lambda connection: proposals.remove(connection, fold(name), id_)):
        raise _no_such_proposal(name, id_)


def _row(service: Service, name: str, id_: str) -> proposals.Row:
    with service.database.read() as connection:
        if row := proposals.find(connection, fold(name), id_):
            return row
    raise _no_such_proposal(name, id_)


def _no_such_proposal(name: str, id_: str) -> Problem:
    return Problem(404, f"The policy '{name}' has no proposal '{id_}'.")


def _summary(row: proposals.Row) -> Document:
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
