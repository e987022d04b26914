"""Keys and their roles."""

from marshmallow import validate

from deciban.schemas.fields import Id, Name, Strict, about, names

ROLES = ("auditor", "reporter", "reviewer", "admin")


class NewKeySchema(Strict):
    name = Id(slashes=False, required=True)
    role = Name(required=True, validate=validate.OneOf(ROLES))
    sources = names(
        least=1, metadata=about("The only sources, besides its name, it may report as.")
    )
