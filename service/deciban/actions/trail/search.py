"""Searching the sealed trail."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, NotRequired, TypedDict

from deciban.actions.service import Service
from deciban.actions.trail.reading import case_key
from deciban.actions.trail.sealing import await_sealing
from deciban.cases.case_entries import CaseEntry
from deciban.cases.chain import parsed_content
from deciban.cases.configuration_entries import (
    KeyCreated,
    Published,
    Suspended,
    WebhookCreated,
    WebhookEnabled,
    WebhookRotated,
)
from deciban.cases.times import Timestamp
from deciban.schemas.paging import Page
from deciban.schemas.trail import TrailQuery
from deciban.storage import cases, log
from deciban.storage.catalog import Catalog
from deciban.storage.database import Unavailable
from deciban.weighing.names import fold

Content = Mapping[str, object]
"""Of any kind of entry."""


class TrailItem(TypedDict):
    position: int
    seq: int
    kind: str
    recorded_at: Timestamp
    actor: str
    case: Annotated[str | None, "Null for the configuration and for an erased case."]
    token: str | None
    hash: str
    entry: Content
    private: Content | None
    before: NotRequired[Annotated[Content | None, "For the configuration."]]
    after: NotRequired[Content | None]


def search(service: Service, query: TrailQuery) -> Page[TrailItem]:
    """Entries committed before the call are included."""
    with suppress(Unavailable):
        await_sealing(service)
    catalog = service.catalog()
    with service.database.read() as connection:
        rows = log.search(
            connection, query, case_key(connection, query.case) if query.case else None
        )
        ids = cases.ids_of(connection, {row.case_key for row in rows})
    return query.page(
        rows,
        lambda row: _view(catalog, row, ids.get(row.case_key)),
        lambda row: log.SearchPlace(row.seq, row.recorded_at, row.position),
    )


def _view(catalog: Catalog, row: log.Sealed, case_id: str | None) -> TrailItem:
    entry = row.parsed()
    private = {name: value for name, value in (entry.private or {}).items() if name != "salt"}
    view: TrailItem = {
        "position": row.position,
        "seq": entry.seq,
        "kind": entry.kind,
        "recorded_at": entry.header["recorded_at"],
        "actor": entry.header["actor"],
        "case": case_id,
        "token": entry.header["case"],
        "hash": entry.hash,
        "entry": entry.header,
        "private": private if entry.private else None,
    }
    if isinstance(entry, Published):
        earlier = entry.facts["version"] - 1
        before = catalog.versions.entry(entry.of, fold(entry.name), earlier) if earlier else None
        view["before"] = before.facts["document"] if before else None
        view["after"] = entry.facts["document"]
    elif not isinstance(entry, CaseEntry):
        thing = {**parsed_content(entry), **private}
        made = isinstance(
            entry, KeyCreated | Suspended | WebhookCreated | WebhookEnabled | WebhookRotated
        )
        view["before"], view["after"] = (None, thing) if made else (thing, None)
    return view
