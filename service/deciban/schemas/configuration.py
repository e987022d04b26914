"""Several tests and policies in one document, as `deciban apply` sends them."""

from typing import Any

from marshmallow import Schema, ValidationError, fields, validates_schema

from deciban.schemas import limits
from deciban.schemas.fields import ByName, Strict, about
from deciban.schemas.policies import PolicyNameSchema, PolicySchema
from deciban.schemas.problems import Document, fault
from deciban.schemas.replies import list_of, nested, one_of, text, truth, whole
from deciban.schemas.service_replies import DryRun
from deciban.schemas.tests import TestNameSchema, TestSchema

SECTIONS = {"test": "tests", "policy": "policies"}


class ConfigurationSchema(Strict):
    tests = ByName(fields.Nested(TestSchema), limits.LIST_LENGTH, 0, metadata=about("By name."))
    policies = ByName(
        fields.Nested(PolicySchema), limits.LIST_LENGTH, 0, metadata=about("By name.")
    )

    @validates_schema
    def check(self, document: Document, **_: Any) -> None:
        if not any(document.values()):
            raise ValidationError("Send at least one of `tests` and `policies`, by name.")
        for section, names in ("tests", TestNameSchema()), ("policies", PolicyNameSchema()):
            for name in document.get(section, ()):
                for messages in names.validate({"name": name}).values():
                    raise fault([section, name], messages[0])


class Applied(DryRun):
    kind = one_of(tuple(SECTIONS))
    name = text()
    version = whole("The one in force afterwards.")


class ConfigurationReply(Schema):
    dry_run = truth()
    items = list_of(nested(Applied))
