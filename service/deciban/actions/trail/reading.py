"""Reading the sealed trail: the feed, proofs, and search."""

from contextlib import suppress

import sqlalchemy as sa

from deciban.actions.cases.transactions import no_such_case
from deciban.actions.service import Service
from deciban.actions.trail.sealing import await_sealing
from deciban.audit.tree import consistency_spans, inclusion_spans
from deciban.cases.entries import Entry
from deciban.schemas.problems import Document, Problem
from deciban.schemas.queries import page, unpack
from deciban.storage import cases, log
from deciban.storage.catalog import Catalog
from deciban.storage.database import Unavailable
from deciban.weighing.names import fold


def head(service: Service) -> log.Head:
    with service.database.read() as connection:
        return head_on(connection)


def head_on(connection: sa.Connection) -> log.Head:
    found = log.head(connection)
    assert found, "start-up makes it"
    return found


def feed(service: Service, query: Document) -> Document:
    (start,) = unpack(query.get("cursor"), int) or [query["start"]]
    with service.database.read() as connection:
        rows = log.from_position(connection, start, query["limit"] + 1)
    return page(
        rows,
        query["limit"],
        lambda row: {"position": row.position, "entry": row.entry},
        lambda row: [row.position + 1],
    )


def inclusion_proof(service: Service, position: int, size: int | None) -> Document:
    with service.database.read() as connection:
        size = _size(connection, size, "size")
        if position >= size:
            detail = f"A tree of size {size} has no such position. It may not be sealed yet."
            raise Problem.at(["position"], detail)
        tree = log.Tree(connection)
        leaf, root = tree.proof([(position, position + 1), (0, size)])
        proof = tree.proof(inclusion_spans(position, size))
    return {"position": position, "size": size, "leaf_hash": leaf, "root": root, "proof": proof}


def consistency_proof(service: Service, old: int, size: int | None) -> Document:
    with service.database.read() as connection:
        size = _size(connection, size, "size")
        if old > size:
            raise Problem.at(["old_size"], f"Send a size no greater than {size}.")
        tree = log.Tree(connection)
        old_root, root = tree.proof([(0, old), (0, size)])
        proof = tree.proof(consistency_spans(old, size))
    return {"old_size": old, "size": size, "old_root": old_root, "root": root, "proof": proof}


def search(service: Service, query: Document) -> Document:
    """`query` is as `TrailQuery` loads it. Entries committed before the call are included."""
    with suppress(Unavailable):
        await_sealing(service)
    catalog, filters = service.catalog(), dict(query)
    with service.database.read() as connection:
        if "case" in query:
            filters["case_key"] = case_key(connection, query["case"])
        before = unpack(query.get("cursor"), int, int, int)
        rows = log.search(connection, filters, before, query["limit"] + 1)
        ids = cases.ids_of(connection, {row.case_key for row in rows})
    return page(
        rows,
        query["limit"],
        lambda row: _view(catalog, row, ids.get(row.case_key)),
        lambda row: [row.seq, row.recorded_at, row.position],
    )


def case_key(connection: sa.Connection, id_or_token: str) -> int:
    if key := cases.key_of(connection, id_or_token):
        return key
    raise no_such_case(id_or_token)


def _size(connection: sa.Connection, asked: int | None, name: str) -> int:
    sealed = head_on(connection).size
    if asked is not None and asked > sealed:
        raise Problem.at([name], f"The log has only {sealed} sealed entries.")
    return sealed if asked is None else asked


def _view(catalog: Catalog, row: log.Sealed, case_id: str | None) -> Document:
    entry = Entry.parse(row.entry, row.private)
    body, private = entry.body, entry.private and dict(entry.private)
    if private:
        del private["salt"]
    view = {
        "position": row.position,
        **{name: body[name] for name in ("seq", "kind", "recorded_at", "actor")},
        "case": case_id,
        "token": body["case"],
        "hash": entry.hash,
        "entry": body,
        "private": private,
    }
    if body["case"] is None:
        view["before"], view["after"] = _before_and_after(catalog, body, private or {})
    return view


def _before_and_after(
    catalog: Catalog, body: Document, private: Document
) -> tuple[Document | None, Document | None]:
    kind, _, change = body["kind"].partition("_")
    if change == "published":
        earlier = body["version"] - 1
        before = catalog.versions.entry(kind, fold(body[kind]), earlier) if earlier else None
        return before.body["document"] if before else None, body["document"]
    thing = {name: body[name] for name in (kind, "role") if name in body} | private
    return (None, thing) if change == "created" else (thing, None)
