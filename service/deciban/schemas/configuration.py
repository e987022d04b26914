"""Requests that publish tests and policies, or propose to."""

from dataclasses import field
from typing import Annotated, NotRequired, TypedDict

from marshmallow import Schema, ValidationError, fields

from deciban.schemas import limits
from deciban.schemas.fields import ByName, Flag, Name, Strict, Text, Whole, about, loads, names
from deciban.schemas.paging import PageQuery
from deciban.schemas.policies import PolicyName, PolicySchema
from deciban.schemas.problems import fault
from deciban.schemas.requests import Request, check_names
from deciban.schemas.tests import TestName, TestSchema
from deciban.weighing.documents import Kind, PolicyDocument, TestDocument
from deciban.weighing.names import fold

SECTIONS: dict[Kind, str] = {"test": "tests", "policy": "policies"}


def by_name(schema: type[Schema]) -> ByName:
    return ByName(fields.Nested(schema), limits.LIST_LENGTH, 0, metadata=about("By name."))


def why() -> Text:
    return Text(metadata=about("Why. The trail keeps it, and it cannot be erased."))


def version_number(description: str) -> Whole:
    return Whole(1, 2**31 - 1, metadata=about(description))


class SentTest(TestDocument):
    reason: NotRequired[str]


class SentPolicy(PolicyDocument):
    reason: NotRequired[str]


@loads(SentTest)
class SentTestSchema(TestSchema):
    """Accuracy comes in exactly one form: rates, `ratios`, `counts` or `likelihoods`."""

    reason = why()


@loads(SentPolicy)
class SentPolicySchema(PolicySchema):
    """Actions come from `thresholds` and `default_action`, or from `costs`."""

    reason = why()


class Retiring(TypedDict, total=False):
    tests: list[str]
    policies: list[str]


@loads(Retiring)
class RetiringSchema(Strict):
    tests = names()
    policies = names()


class ConfigurationRequest(Request):
    tests: Annotated[dict[str, TestDocument], by_name(TestSchema)] = field(default_factory=dict)
    policies: Annotated[dict[str, PolicyDocument], by_name(PolicySchema)] = field(
        default_factory=dict
    )
    retire: Annotated[Retiring, fields.Nested(RetiringSchema)] = field(default_factory=Retiring)
    reason: Annotated[str | None, why()] = None

    def __post_init__(self) -> None:
        if not (self.tests or self.policies or any(self.retire.values())):
            raise ValidationError("Send at least one of `tests` and `policies`, by name.")
        check_names(["tests"], TestName, self.tests)
        check_names(["policies"], PolicyName, self.policies)
        for section, sent, going in (
            ("tests", self.tests, self.retire.get("tests", ())),
            ("policies", self.policies, self.retire.get("policies", ())),
        ):
            for name in set(map(fold, sent)).intersection(map(fold, going)):
                raise fault(["retire", section], f"Publish '{name}' or retire it, not both.")


class WrittenProposalRequest(ConfigurationRequest):
    """A configuration, and why it should be published."""

    reason: Annotated[str, why()] = field()


class RollbackRequest(Request):
    to: Annotated[int, version_number("The version to publish again.")]
    reason: Annotated[str | None, why()] = None
    current_tests: Annotated[
        bool, Flag(metadata=about("Use the shared tests as they are now, and not as they were."))
    ] = False


class RetirementQuery(Request):
    reason: Annotated[str | None, why()] = None


class UnderPolicyQuery(Request):
    policy: Annotated[
        str | None, Name(metadata=about("As this policy sees them, so with its own tests."))
    ] = None


class TestsQuery(UnderPolicyQuery, PageQuery):
    pass
