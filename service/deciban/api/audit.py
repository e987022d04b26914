"""The audit trail."""

from flask import Response

from deciban.actions.access.permissions import Permission
from deciban.actions.trail import export
from deciban.actions.trail import reading as trail
from deciban.api.routing import Call, route
from deciban.schemas.problems import Document
from deciban.schemas.replies import page_of
from deciban.schemas.service_replies import ConsistencyProof, FeedItem, InclusionProof, TrailItem
from deciban.schemas.trail import (
    ConsistencyQuery,
    ExportQuery,
    FeedQuery,
    InclusionQuery,
    TrailQuery,
)

READ = Permission.READ_ALL


@route("GET", "/v1/audit/entries", READ, {200: page_of(FeedItem)}, query=FeedQuery)
def get_entries(call: Call) -> Document:
    """Read the sealed entries, with no gaps.

    To follow it as a change feed, ask again with `start` one past the last position seen.
    """
    return trail.feed(call.service, call.query)


@route("GET", "/v1/audit/checkpoint", READ, {200: "text/plain"})
def get_checkpoint(call: Call) -> Response:
    """Read the latest signed checkpoint, a C2SP note."""
    return Response(trail.head(call.service).note, mimetype="text/plain")


@route("GET", "/v1/audit/key", READ, {200: "text/plain"})
def get_verifier_key(call: Call) -> Response:
    """Read the key that verifies checkpoints."""
    return Response(trail.head(call.service).verifier_key, mimetype="text/plain")


@route("GET", "/v1/audit/proofs/inclusion", READ, {200: InclusionProof}, query=InclusionQuery)
def prove_inclusion(call: Call) -> Document:
    """Prove that an entry is in the tree (RFC 6962)."""
    return trail.inclusion_proof(call.service, call.query["position"], call.query.get("size"))


@route("GET", "/v1/audit/proofs/consistency", READ, {200: ConsistencyProof}, query=ConsistencyQuery)
def prove_consistency(call: Call) -> Document:
    """Prove that the tree extends an older one (RFC 6962)."""
    return trail.consistency_proof(call.service, call.query["old_size"], call.query.get("size"))


@route("GET", "/v1/audit/search", READ, {200: page_of(TrailItem)}, query=TrailQuery, errors=[404])
def search_trail(call: Call) -> Document:
    """Search the trail, newest first.

    Changes to the configuration come with `before` and `after`.
    """
    return trail.search(call.service, call.query)


@route(
    "GET",
    "/v1/audit/export",
    READ,
    {200: "application/jsonl text/csv"},
    query=ExportQuery,
    errors=[404],
)
def export_trail(call: Call) -> Response:
    """Stream everything, or one case, for `deciban audit verify`, or as a table for people."""
    form = call.query["format"]
    return Response(
        export.export(call.service, call.query),
        mimetype=export.MEDIA_TYPES[form],
        headers={"Content-Disposition": f'attachment; filename="deciban-audit.{form}"'},
    )
