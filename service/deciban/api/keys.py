"""Keys."""

from deciban.actions.access import keys
from deciban.actions.access.keys import CreatedKey, KeyView
from deciban.actions.access.permissions import Permission
from deciban.api.routing import Call, route
from deciban.schemas.keys import NewKeyRequest
from deciban.schemas.paging import Page, PageQuery


@route(
    "POST",
    "/v1/keys",
    Permission.ADMINISTER,
    status=201,
    example={"name": "gateway", "role": "reporter"},
    errors=[409],
)
def create_key(call: Call, body: NewKeyRequest) -> CreatedKey:
    """Make a key. Only its hash is stored."""
    return keys.create_key(call.service, call.key, body)


@route("GET", "/v1/keys", Permission.READ_ALL)
def list_keys(call: Call, query: PageQuery) -> Page[KeyView]:
    """List the keys in force."""
    return keys.list_keys(call.service, query)


@route("DELETE", "/v1/keys/<name>", Permission.ADMINISTER, errors=[409])
def revoke_key(call: Call, name: str) -> None:
    """Revoke a key, on every node, before the reply."""
    keys.revoke_key(call.service, call.key, name)
