"""Several tests and policies in one document, as `deciban apply` sends them."""

from collections.abc import Iterable
from dataclasses import field
from typing import Annotated

from marshmallow import Schema, ValidationError, fields

from deciban.schemas import limits
from deciban.schemas.fields import ByName, about
from deciban.schemas.policies import PolicyName, PolicySchema
from deciban.schemas.problems import Path, fault
from deciban.schemas.requests import Request, schema_of
from deciban.schemas.tests import TestName, TestSchema
from deciban.weighing.documents import Kind, PolicyDocument, TestDocument

SECTIONS: dict[Kind, str] = {"test": "tests", "policy": "policies"}


def by_name(schema: type[Schema]) -> ByName:
    return ByName(fields.Nested(schema), limits.LIST_LENGTH, 0, metadata=about("By name."))


def check_names(path: Path, kind: type[TestName | PolicyName], names: Iterable[str]) -> None:
    schema = schema_of(kind)
    for name in names:
        for messages in schema.validate({"name": name}).values():
            raise fault([*path, name], messages[0])


class ConfigurationRequest(Request):
    tests: Annotated[dict[str, TestDocument], by_name(TestSchema)] = field(default_factory=dict)
    policies: Annotated[dict[str, PolicyDocument], by_name(PolicySchema)] = field(
        default_factory=dict
    )

    def __post_init__(self) -> None:
        if not (self.tests or self.policies):
            raise ValidationError("Send at least one of `tests` and `policies`, by name.")
        check_names(["tests"], TestName, self.tests)
        check_names(["policies"], PolicyName, self.policies)
