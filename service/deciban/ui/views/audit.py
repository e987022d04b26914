"""Searching and exporting the trail."""

from flask import Response

from deciban.actions.trail import export as exporting
from deciban.actions.trail import reading as trail
from deciban.audit.checkpoints import Checkpoint
from deciban.cases.times import format_time
from deciban.schemas.problems import Document
from deciban.schemas.trail import CASE_KINDS, CONFIGURATION_KINDS, ExportQuery
from deciban.ui.differences import differences
from deciban.ui.forms import TrailQuery
from deciban.ui.visits import Visit


def audit(visit: Visit) -> Response:
    found: Document = {"items": [], "next": None}
    with visit.keeping_refusal():
        found = trail.search(visit.service, visit.load(TrailQuery()))
    head = trail.head(visit.service)
    return visit.page(
        "audit.html",
        found=found,
        head=head,
        root=Checkpoint.parse(head.note).root.hex(),
        signed_at=format_time(head.signed_at),
        kinds=CASE_KINDS + CONFIGURATION_KINDS,
        differences=differences,
    )


def checkpoint(visit: Visit) -> Response:
    note = trail.head(visit.service).note
    return Response(note, mimetype="text/plain", headers=_saved_as("deciban-checkpoint.txt"))


def export(visit: Visit) -> Response:
    query = visit.load(ExportQuery())
    name = f"deciban-{'case' if 'case' in query else 'audit'}.{query['format']}"
    return Response(
        exporting.export(visit.service, query),
        mimetype=exporting.MEDIA_TYPES[query["format"]],
        headers=_saved_as(name),
    )


def _saved_as(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}
