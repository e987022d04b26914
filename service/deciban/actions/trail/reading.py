"""Reading the sealed trail: its checkpoint, the feed and proofs."""

from typing import Annotated, TypedDict

import sqlalchemy as sa

from deciban.actions.cases.changing import no_such_case
from deciban.actions.service import Service
from deciban.audit.tree import consistency_spans, inclusion_spans
from deciban.schemas.paging import Page
from deciban.schemas.problems import Problem
from deciban.schemas.trail import ConsistencyQuery, FeedQuery, InclusionQuery
from deciban.storage import cases, log


class FeedItem(TypedDict):
    position: int
    entry: Annotated[str, "The leaf is the UTF-8 of this string."]


class Proof(TypedDict):
    size: int
    root: Annotated[str, "In hex, as are the others."]
    proof: list[str]


class InclusionProof(Proof):
    position: int
    leaf_hash: str


class ConsistencyProof(Proof):
    old_size: int
    old_root: str


def head(service: Service) -> log.Head:
    with service.database.read() as connection:
        return head_on(connection)


def head_on(connection: sa.Connection) -> log.Head:
    found = log.head(connection)
    assert found, "start-up makes it"
    return found


def feed(service: Service, query: FeedQuery) -> Page[FeedItem]:
    start = query.after(int)
    with service.database.read() as connection:
        rows = log.from_position(
            connection, query.start if start is None else start, query.limit + 1
        )
    return query.page(
        rows,
        lambda row: FeedItem(position=row.position, entry=row.entry),
        lambda row: row.position + 1,
    )


def inclusion_proof(service: Service, query: InclusionQuery) -> InclusionProof:
    with service.database.read() as connection:
        position, size = query.position, _size(connection, query.size)
        if position >= size:
            detail = f"A tree of size {size} has no such position. It may not be sealed yet."
            raise Problem.at(["position"], detail)
        tree = log.Tree(connection)
        leaf, root = tree.proof([(position, position + 1), (0, size)])
        proof = tree.proof(inclusion_spans(position, size))
    return {"position": position, "size": size, "leaf_hash": leaf, "root": root, "proof": proof}


def consistency_proof(service: Service, query: ConsistencyQuery) -> ConsistencyProof:
    with service.database.read() as connection:
        old, size = query.old_size, _size(connection, query.size)
        if old > size:
            raise Problem.at(["old_size"], f"Send a size no greater than {size}.")
        tree = log.Tree(connection)
        old_root, root = tree.proof([(0, old), (0, size)])
        proof = tree.proof(consistency_spans(old, size))
    return {"old_size": old, "size": size, "old_root": old_root, "root": root, "proof": proof}


def case_key(connection: sa.Connection, id_or_token: str) -> int:
    if key := cases.key_of(connection, id_or_token):
        return key
    raise no_such_case(id_or_token)


def _size(connection: sa.Connection, asked: int | None) -> int:
    sealed = head_on(connection).size
    if asked is not None and asked > sealed:
        raise Problem.at(["size"], f"The log has only {sealed} sealed entries.")
    return sealed if asked is None else asked
