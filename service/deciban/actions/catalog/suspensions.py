"""Suspensions, which keep a bad feed's next reports from counting."""

import sqlalchemy as sa

from deciban.actions.catalog.lookup import check_filters
from deciban.actions.service import Service, Written
from deciban.cases.chain import Chain, Stamp
from deciban.cases.configuration_entries import (
    Scope,
    Suspended,
    SuspensionLifted,
    SuspensionPrivate,
)
from deciban.cases.times import Timestamp
from deciban.schemas import limits
from deciban.schemas.paging import Page, PageQuery
from deciban.schemas.problems import Problem
from deciban.schemas.requests import load
from deciban.schemas.suspensions import SuspensionName, SuspensionRequest
from deciban.storage.catalog import Catalog, Key
from deciban.weighing.names import fold


class Suspension(Scope):
    name: str
    reason: str
    suspended_at: Timestamp
    suspended_by: str


def suspend(
    service: Service, key: Key, name: str, request: SuspensionRequest
) -> Written[Suspension]:
    """It takes the place of one with the same name. Sending it again changes nothing."""
    name = load(SuspensionName, {"name": name}).name.strip()
    check_filters(service.catalog(), request.test, None)

    def work(connection: sa.Connection, catalog: Catalog, chain: Chain) -> Written[Suspension]:
        private: SuspensionPrivate = {
            "source": request.source,
            "origin": request.origin,
            "test": request.test,
            "reason": request.reason,
        }
        before = catalog.suspensions.get(fold(name))
        if before and private.items() <= before.unerased.items():
            return Written(view_of(before), new=False)
        if not before and len(catalog.suspensions) >= limits.SUSPENSIONS:
            raise Problem(409, f"{limits.SUSPENSIONS} suspensions are in force. Delete one first.")
        entry = chain.append(
            Suspended({"suspension": name}, private), Stamp(key.name, service.now())
        )
        return Written(view_of(entry), new=True)

    return service.change_configuration(work)


def lift(service: Service, key: Key, name: str) -> None:
    def work(connection: sa.Connection, catalog: Catalog, chain: Chain) -> None:
        facts = _named(catalog, name).facts
        entry = SuspensionLifted({"suspension": facts["suspension"]}, {})
        chain.append(entry, Stamp(key.name, service.now()))

    service.change_configuration(work)


def get_suspension(service: Service, name: str) -> Suspension:
    return view_of(_named(service.catalog(), name))


def list_suspensions(service: Service, query: PageQuery) -> Page[Suspension]:
    in_force, after = service.catalog().suspensions, query.after(str) or ""
    keys = sorted(key for key in in_force if key > after)
    return query.page(keys, lambda key: view_of(in_force[key]), str)


def view_of(entry: Suspended) -> Suspension:
    private = entry.unerased
    return {
        "name": entry.facts["suspension"],
        "source": private["source"],
        "origin": private["origin"],
        "test": private["test"],
        "reason": private["reason"],
        "suspended_at": entry.header["recorded_at"],
        "suspended_by": entry.header["actor"],
    }


def _named(catalog: Catalog, name: str) -> Suspended:
    if entry := catalog.suspensions.get(fold(name)):
        return entry
    raise Problem(404, f"No suspension named '{name}' is in force.")
