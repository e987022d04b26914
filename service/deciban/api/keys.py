"""Keys."""

from flask import Response

from deciban.actions.access import keys
from deciban.actions.access.permissions import Permission
from deciban.actions.cases.batches import Reply
from deciban.api.routing import Call, route
from deciban.schemas.keys import NewKeySchema
from deciban.schemas.problems import Document
from deciban.schemas.queries import PageQuery
from deciban.schemas.replies import page_of
from deciban.schemas.service_replies import CreatedKey, Key


@route(
    "POST",
    "/v1/keys",
    Permission.ADMINISTER,
    {201: CreatedKey},
    body=NewKeySchema,
    example={"name": "gateway", "role": "reporter"},
    errors=[409],
)
def create_key(call: Call) -> Reply:
    """Make a key. Only its hash is stored."""
    return 201, keys.create_key(call.service, call.key, call.body)


@route("GET", "/v1/keys", Permission.READ_ALL, {200: page_of(Key)}, query=PageQuery)
def list_keys(call: Call) -> Document:
    """List the keys in force."""
    return keys.list_keys(call.service, call.query)


@route("DELETE", "/v1/keys/<name>", Permission.ADMINISTER, {204: None}, errors=[409])
def revoke_key(call: Call, name: str) -> Response:
    """Revoke a key, on every node, before the reply."""
    keys.revoke_key(call.service, call.key, name)
    return Response(status=204)
