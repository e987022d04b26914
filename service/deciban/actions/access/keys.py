"""Making, listing and revoking keys."""

from secrets import token_urlsafe
from typing import Annotated, TypedDict

import sqlalchemy as sa

from deciban.actions.access.permissions import digest_of
from deciban.actions.service import Service
from deciban.cases.chain import Chain, Stamp
from deciban.cases.configuration_entries import KeyCreated, KeyRevoked, Role
from deciban.cases.entries import SYSTEM
from deciban.cases.times import Timestamp, format_time
from deciban.schemas.keys import NewKeyRequest
from deciban.schemas.paging import Page, PageQuery
from deciban.schemas.problems import Problem
from deciban.storage import configuration
from deciban.storage.case_rows import as_json
from deciban.storage.catalog import Catalog, Key
from deciban.storage.configuration import KeyRow
from deciban.weighing.names import fold


class KeyView(TypedDict):
    name: str
    role: Role
    sources: list[str] | None
    created_at: Timestamp


class CreatedKey(KeyView):
    key: Annotated[str, "Shown only this once."]


def new_secret() -> str:
    return f"dcb_{token_urlsafe(32)}"


def create_key(service: Service, caller: Key, request: NewKeyRequest) -> CreatedKey:
    secret, name = new_secret(), request.name.strip()

    def work(connection: sa.Connection, catalog: Catalog, chain: Chain) -> Key:
        if fold(name) == SYSTEM:
            raise Problem.at(["name"], f"'{SYSTEM}' is the service's own name in the trail.")
        if key_named(catalog, name):
            raise Problem.at(["name"], f"A key named '{name}' is in force. Revoke it first.", 409)
        key = Key(name, request.role, digest_of(secret), request.sources, service.now())
        add(connection, chain, key, caller.name)
        return key

    return {**_view(service.change_configuration(work)), "key": secret}


def revoke_key(service: Service, caller: Key, name: str) -> None:
    def work(connection: sa.Connection, catalog: Catalog, chain: Chain) -> None:
        if (key := key_named(catalog, name)) is None:
            raise Problem(404, f"No key named '{name}' is in force.")
        if [other for other in catalog.keys.values() if other.role == "admin"] == [key]:
            raise Problem(409, "This is the last admin key. Make another before revoking it.")
        revoke(connection, chain, key, Stamp(caller.name, service.now()))

    service.change_configuration(work)


def list_keys(service: Service, query: PageQuery) -> Page[KeyView]:
    after = query.after(str) or ""
    keys = sorted(
        (k for k in service.catalog().keys.values() if k.name > after), key=lambda k: k.name
    )
    return query.page(keys, _view, lambda key: key.name)


def key_named(catalog: Catalog, name: str) -> Key | None:
    return next((key for key in catalog.keys.values() if fold(key.name) == fold(name)), None)


def add(connection: sa.Connection, chain: Chain, key: Key, actor: str) -> None:
    entry = KeyCreated({"key": key.name, "role": key.role}, {"sources": key.sources})
    chain.append(entry, Stamp(actor, key.created_at))
    row = KeyRow(key.digest, key.name, key.role, as_json(key.sources), key.created_at)
    configuration.add_key(connection, row)


def revoke(connection: sa.Connection, chain: Chain, key: Key, stamp: Stamp) -> None:
    chain.append(KeyRevoked({"key": key.name, "role": key.role}, {}), stamp)
    configuration.revoke_key(connection, key.digest, stamp.time)


def _view(key: Key) -> KeyView:
    created_at = format_time(key.created_at)
    return {"name": key.name, "role": key.role, "sources": key.sources, "created_at": created_at}
