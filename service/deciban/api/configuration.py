"""Publishing several tests and policies together."""

from deciban.actions.access.permissions import Permission
from deciban.actions.catalog import publishing
from deciban.actions.catalog.publishing import ConfigurationReply
from deciban.api.routing import Call, expects, route
from deciban.schemas.configuration import ConfigurationRequest
from deciban.schemas.queries import DryRunQuery


@route(
    "POST",
    "/v1/configuration",
    Permission.ADMINISTER,
    large=True,
    tagged=True,
    example={"tests": {"blocklist": {"ratios": {"hit": 40}, "provenance": {"reference": "Audit"}}}},
)
def apply_configuration(
    call: Call, body: ConfigurationRequest, query: DryRunQuery
) -> ConfigurationReply:
    """Publish several tests and policies, all or none.

    They are checked against each other, so their order does not matter. Unchanged content makes no
    new version, and what is left out stays as it is. Sending it again is safe.
    """
    reply = publishing.apply(
        call.service,
        call.key,
        body,
        query.dry_run,
        lambda versions: expects(publishing.tag_of(versions)),
    )
    call.etag = reply["etag"]
    return reply
