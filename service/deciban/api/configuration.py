"""Publishing several tests and policies together."""

from deciban.actions.access.permissions import Permission
from deciban.actions.catalog import publishing
from deciban.api.routing import Call, route
from deciban.schemas.configuration import SECTIONS, ConfigurationReply, ConfigurationSchema
from deciban.schemas.problems import Document, Problem, pointer
from deciban.schemas.queries import DryRunQuery


@route(
    "POST",
    "/v1/configuration",
    Permission.ADMINISTER,
    {200: ConfigurationReply},
    body=ConfigurationSchema,
    query=DryRunQuery,
    large=True,
    example={"tests": {"blocklist": {"ratios": {"hit": 40}, "provenance": {"reference": "Audit"}}}},
)
def apply_configuration(call: Call) -> Document:
    """Publish several tests and policies, all or none.

    They are checked against each other, so their order does not matter. Unchanged content makes no
    new version, and what is left out stays as it is. Sending it again is safe.
    """
    drafts = [
        publishing.Draft(kind, name, document)
        for kind, section in SECTIONS.items()
        for name, document in call.body.get(section, {}).items()
    ]
    try:
        made = publishing.publish(call.service, call.key, drafts, call.query["dry_run"])
    except publishing.Incoherent as problem:
        place = pointer([SECTIONS[problem.draft.kind], problem.draft.name])
        errors = [error | {"pointer": place + error["pointer"]} for error in problem.errors]
        raise Problem(problem.status, problem.detail, errors) from None
    items = [
        {"kind": draft.kind, "name": draft.name, **vars(publication), "after": draft.document}
        for draft, publication in zip(drafts, made, strict=True)
    ]
    return {"dry_run": call.query["dry_run"], "items": items}
