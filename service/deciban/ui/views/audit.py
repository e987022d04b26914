"""Searching and exporting the trail."""

from flask import Response

from deciban.actions.access.permissions import Permission
from deciban.actions.trail import export as exporting
from deciban.actions.trail import reading as trail
from deciban.actions.trail.search import TrailItem, search
from deciban.audit.checkpoints import Checkpoint
from deciban.cases.chain import ENTRY_KINDS
from deciban.cases.times import format_time
from deciban.schemas.paging import Page
from deciban.schemas.trail import ExportQuery
from deciban.ui.differences import differences
from deciban.ui.forms import TrailQuery
from deciban.ui.pages import page
from deciban.ui.visits import Visit


@page("GET", "/ui/audit", Permission.READ_ALL)
def audit(visit: Visit) -> Response:
    found: Page[TrailItem] = {"items": [], "next": None}
    with visit.keeping_refusal():
        found = search(visit.service, visit.load(TrailQuery))
    head = trail.head(visit.service)
    return visit.page(
        "audit.html",
        found=found,
        head=head,
        root=Checkpoint.parse(head.note).root.hex(),
        signed_at=format_time(head.signed_at),
        kinds=ENTRY_KINDS,
        differences=differences,
    )


@page("GET", "/ui/audit/checkpoint", Permission.READ_ALL)
def checkpoint(visit: Visit) -> Response:
    note = trail.head(visit.service).note
    return Response(note, mimetype="text/plain", headers=_saved_as("deciban-checkpoint.txt"))


@page("GET", "/ui/audit/export", Permission.READ_ALL)
def export(visit: Visit) -> Response:
    query = visit.load(ExportQuery)
    name = f"deciban-{'case' if query.case else 'audit'}.{query.format}"
    return Response(
        exporting.export(visit.service, query),
        mimetype=exporting.MEDIA_TYPES[query.format],
        headers=_saved_as(name),
    )


def _saved_as(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}
