"""Several tests and policies together."""

from deciban.actions.access.permissions import Permission
from deciban.actions.catalog import configuration
from deciban.actions.catalog.configuration import Configuration, ConfigurationReply
from deciban.api.routing import Call, expects, route
from deciban.schemas.configuration import ConfigurationRequest
from deciban.schemas.queries import DryRunQuery


@route(
    "POST",
    "/v1/configuration",
    Permission.ADMINISTER,
    large=True,
    computes=True,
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
    reply = configuration.apply(
        call.service,
        call.key,
        body,
        query.dry_run,
        lambda versions: expects(configuration.tag_of(versions)),
    )
    call.etag = reply["etag"]
    return reply


@route("GET", "/v1/configuration", Permission.READ_ALL)
def get_configuration(call: Call) -> Configuration:
    """Read the tests and policies in force, in the form that this path takes back."""
    return configuration.get_configuration(call.service)
