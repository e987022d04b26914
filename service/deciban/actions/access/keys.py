"""Making, listing and revoking keys."""

from secrets import token_urlsafe

import sqlalchemy as sa

from deciban.actions.access.permissions import digest_of
from deciban.actions.cases.transactions import change_configuration
from deciban.actions.service import Service
from deciban.cases.entries import SYSTEM, Chain, Stamp
from deciban.cases.times import format_time
from deciban.schemas.problems import Document, Problem
from deciban.schemas.queries import page, unpack
from deciban.storage import configuration
from deciban.storage.case_rows import as_json
from deciban.storage.catalog import Catalog, Key
from deciban.weighing.names import fold


def new_secret() -> str:
    return f"dcb_{token_urlsafe(32)}"


def create_key(service: Service, caller: Key, document: Document) -> Document:
    secret, name = new_secret(), document["name"].strip()

    def work(connection: sa.Connection, catalog: Catalog, chain: Chain) -> Key:
        if fold(name) == SYSTEM:
            raise Problem.at(["name"], f"'{SYSTEM}' is the service's own name in the trail.")
        if key_named(catalog, name):
            raise Problem.at(["name"], f"A key named '{name}' is in force. Revoke it first.", 409)
        key = Key(name, document["role"], digest_of(secret), document.get("sources"), service.now())
        add(connection, chain, key, caller.name)
        return key

    return _view(change_configuration(service, work)) | {"key": secret}


def revoke_key(service: Service, caller: Key, name: str) -> None:
    def work(connection: sa.Connection, catalog: Catalog, chain: Chain) -> None:
        if (key := key_named(catalog, name)) is None:
            raise Problem(404, f"No key named '{name}' is in force.")
        if [other for other in catalog.keys.values() if other.role == "admin"] == [key]:
            raise Problem(409, "This is the last admin key. Make another before revoking it.")
        revoke(connection, chain, key, Stamp(caller.name, service.now()))

    change_configuration(service, work)


def list_keys(service: Service, query: Document) -> Document:
    (after,) = unpack(query.get("cursor"), str) or [""]
    keys = sorted(
        (k for k in service.catalog().keys.values() if k.name > after), key=lambda k: k.name
    )
    return page(keys, query["limit"], _view, lambda key: [key.name])


def key_named(catalog: Catalog, name: str) -> Key | None:
    return next((key for key in catalog.keys.values() if fold(key.name) == fold(name)), None)


def add(connection: sa.Connection, chain: Chain, key: Key, actor: str) -> None:
    facts = {"key": key.name, "role": key.role}
    chain.append("key_created", Stamp(actor, key.created_at), facts, {"sources": key.sources})
    sources = as_json(key.sources)
    configuration.add_key(connection, key.digest, key.name, key.role, sources, key.created_at)


def revoke(connection: sa.Connection, chain: Chain, key: Key, stamp: Stamp) -> None:
    chain.append("key_revoked", stamp, {"key": key.name, "role": key.role}, {})
    configuration.revoke_key(connection, key.digest, stamp.time)


def _view(key: Key) -> Document:
    created_at = format_time(key.created_at)
    return {"name": key.name, "role": key.role, "sources": key.sources, "created_at": created_at}
