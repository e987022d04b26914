"""The audit trail."""

from flask import Response

from deciban.actions.access.permissions import Permission
from deciban.actions.trail import export, search
from deciban.actions.trail import reading as trail
from deciban.actions.trail.reading import ConsistencyProof, FeedItem, InclusionProof
from deciban.actions.trail.search import TrailItem
from deciban.api.routing import Call, route
from deciban.schemas.paging import Page
from deciban.schemas.trail import (
    ConsistencyQuery,
    ExportQuery,
    FeedQuery,
    InclusionQuery,
    TrailQuery,
)

READ = Permission.READ_ALL


@route("GET", "/v1/audit/entries", READ)
def get_entries(call: Call, query: FeedQuery) -> Page[FeedItem]:
    """Read the sealed entries, with no gaps.

    To follow it as a change feed, ask again with `start` one past the last position seen.
    """
    return trail.feed(call.service, query)


@route("GET", "/v1/audit/checkpoint", READ, media=["text/plain"])
def get_checkpoint(call: Call) -> Response:
    """Read the latest signed checkpoint, a C2SP note."""
    return Response(trail.head(call.service).note, mimetype="text/plain")


@route("GET", "/v1/audit/key", READ, media=["text/plain"])
def get_verifier_key(call: Call) -> Response:
    """Read the key that verifies checkpoints."""
    return Response(trail.head(call.service).verifier_key, mimetype="text/plain")


@route("GET", "/v1/audit/proofs/inclusion", READ)
def prove_inclusion(call: Call, query: InclusionQuery) -> InclusionProof:
    """Prove that an entry is in the tree (RFC 6962)."""
    return trail.inclusion_proof(call.service, query)


@route("GET", "/v1/audit/proofs/consistency", READ)
def prove_consistency(call: Call, query: ConsistencyQuery) -> ConsistencyProof:
    """Prove that the tree extends an older one (RFC 6962)."""
    return trail.consistency_proof(call.service, query)


@route("GET", "/v1/audit/search", READ, errors=[404])
def search_trail(call: Call, query: TrailQuery) -> Page[TrailItem]:
    """Search the trail, newest first.

    Changes to the configuration come with `before` and `after`.
    """
    return search.search(call.service, query)


@route("GET", "/v1/audit/export", READ, media=list(export.MEDIA_TYPES.values()), errors=[404])
def export_trail(call: Call, query: ExportQuery) -> Response:
    """Stream everything, or one case, for `deciban audit verify`, or as a table for people."""
    form = query.format
    return Response(
        export.export(call.service, query),
        mimetype=export.MEDIA_TYPES[form],
        headers={"Content-Disposition": f'attachment; filename="deciban-audit.{form}"'},
    )
