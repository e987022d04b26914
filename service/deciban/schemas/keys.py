"""Keys and their roles."""

from typing import Annotated

from marshmallow import validate

from deciban.cases.configuration_entries import ROLES, Role
from deciban.schemas.fields import Id, Name, about, names
from deciban.schemas.requests import Request


class NewKeyRequest(Request):
    name: Annotated[str, Id(slashes=False)]
    role: Annotated[Role, Name(validate=validate.OneOf(ROLES))]
    sources: Annotated[
        list[str] | None,
        names(least=1, metadata=about("The only sources, besides its name, it may report as.")),
    ] = None
