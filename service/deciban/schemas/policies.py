"""A policy's document: checking it, and building the policy from it."""

from collections.abc import Sequence
from typing import Annotated, Any

from marshmallow import ValidationError, fields, post_load, validates_schema

from deciban.schemas import limits
from deciban.schemas.fields import (
    ByName,
    Id,
    Many,
    Name,
    Number,
    Strict,
    Text,
    about,
    loads,
    names,
    overlap,
    probability,
    within,
)
from deciban.schemas.hypotheses import check_row
from deciban.schemas.joint import JointSchema
from deciban.schemas.problems import Path, fault
from deciban.schemas.requests import Request, check_names
from deciban.schemas.tests import ProvenanceSchema, TestName, TestSchema, build_test
from deciban.schemas.versions import VersionSchema
from deciban.weighing.deciding import cheapest_under, implied_thresholds
from deciban.weighing.documents import (
    GroupDocument,
    PolicyDocument,
    PolicyTestDocument,
    PriorDocument,
    TestUse,
    ThresholdDocument,
    own_tests_in,
    use_in,
)
from deciban.weighing.joint import Joint
from deciban.weighing.names import fold, in_order, index_of, listed
from deciban.weighing.odds import probabilities_of
from deciban.weighing.policies import USUAL, Group, Policy, Prior, Threshold
from deciban.weighing.tests import YES_NO


class PolicyName(Request):
    name: Annotated[str, Id(slashes=False)]


@loads(PriorDocument)
class PriorSchema(Strict):
    """`probability`, `low` and `high` are those of the first hypothesis."""

    probabilities = ByName(probability(), limits.HYPOTHESES, 2)
    low = probability()
    high = probability()
    probability = probability()
    basis = Text(required=True, metadata=about("What justifies this prior."))


@loads(ThresholdDocument)
class ThresholdSchema(Strict):
    action = Name(required=True)
    probability = probability(required=True)
    hypothesis = Name(metadata=about("The first, by default."))


@loads(GroupDocument)
class GroupSchema(Strict):
    name = Name(required=True)
    tests = names(least=2, required=True)
    overlap = overlap(required=True)
    reason = Text(required=True)


@loads(PolicyTestDocument)
class PolicyTestSchema(TestSchema):
    """How the policy uses a test. With the fields of a test, it defines one of its own."""

    provenance = fields.Nested(ProvenanceSchema)
    learned = fields.Boolean(metadata=about("Whether a proposal wrote it. See `joint`."))
    cost = Number(validate=within(0, 1e15, "Send a cost from 0 to 1e15."))
    if_absent = Name(metadata=about("The result assumed while no report of the test stands."))
    required = fields.Boolean(
        error_messages={"invalid": "Send true or false."},
        metadata=about("Until it has a conclusive result, `on_incomplete` is taken."),
    )

    @validates_schema(pass_original=True)
    def check(self, document: Any, sent: Any = None, **_: Any) -> None:
        if "provenance" in document:
            super().check(document)
        elif sent.keys() - TestUse.__annotations__.keys():
            raise fault(["provenance"], "Say where the numbers of this test came from.")

    @post_load
    def without_defaults(self, document: PolicyTestDocument, **_: Any) -> PolicyTestDocument:
        return document if "provenance" in document else use_in(document)


def costs() -> ByName:
    return ByName(
        ByName(
            Number(validate=within(-1e15, 1e15, "Send a cost from -1e15 to 1e15.")),
            limits.HYPOTHESES,
        ),
        limits.HYPOTHESES,
        2,
        metadata=about("By action, then hypothesis."),
    )


@loads(PolicyDocument)
class PolicySchema(VersionSchema):
    """Actions come from `thresholds` and `default_action`, or from `costs`."""

    hypotheses = names(limits.HYPOTHESES, 2, load_default=lambda: list(YES_NO))
    prior = fields.Nested(PriorSchema, required=True)
    segments = ByName(
        fields.Nested(PriorSchema),
        limits.LIST_LENGTH,
        0,
        metadata=about("Priors by reference group."),
    )
    default_action = Name()
    thresholds = Many(fields.Nested(ThresholdSchema), limits.RESULTS)
    costs = costs()
    on_conflict = Name(metadata=about("Replaces `default_action` while a test contradicts itself."))
    on_incomplete = Name(
        metadata=about(
            "Replaces `default_action` while a `required` test has no conclusive result."
        )
    )
    groups = Many(fields.Nested(GroupSchema), limits.LIST_LENGTH)
    independent_sources = names()
    tests = ByName(fields.Nested(PolicyTestSchema), limits.LIST_LENGTH, 0)
    joint = fields.Nested(
        JointSchema,
        allow_none=True,
        metadata=about("Left out of a configuration, what was learned stays. Null drops it."),
    )

    @validates_schema
    def check(self, document: PolicyDocument, **_: Any) -> None:
        hypotheses = document["hypotheses"]
        check_prior(["prior"], document["prior"], hypotheses)
        for name, prior in document.get("segments", {}).items():
            check_prior(["segments", name], prior, hypotheses)
        _check_actions(document, hypotheses)
        _check_required(document)
        _check_groups(document.get("groups", []))
        check_names(["tests"], TestName, own_tests_in(document))
        if joint := document.get("joint"):
            try:
                Joint(joint, hypotheses)
            except ValueError as error:
                raise fault(["joint"], str(error)) from None

    @post_load
    def order_thresholds(self, document: PolicyDocument, **_: Any) -> PolicyDocument:
        """Their order means nothing, so a new order is not a new version."""
        document.get("thresholds", []).sort(key=lambda t: (t["probability"], t["action"]))
        return document


def check_prior(path: Path, prior: PriorDocument, hypotheses: Sequence[str]) -> None:
    if ("probability" in prior) == ("probabilities" in prior):
        raise fault([*path, "probability"], "Send either `probability` or `probabilities`.")
    if "probabilities" in prior:
        check_row([*path, "probabilities"], prior["probabilities"], hypotheses)
        # The slack allows for shares that were rounded, such as thirds.
        if abs((total := sum(prior["probabilities"].values())) - 1) > 0.0101:
            raise fault([*path, "probabilities"], f"These add up to {total:g}. Make that 1.")
    elif len(hypotheses) > 2:
        raise fault([*path, "probability"], f"Send `probabilities` for {listed(hypotheses)}.")
    first: float = prior.get("probability") or in_order(prior["probabilities"], hypotheses)[0]
    if prior.get("low", first) > first:
        raise fault([*path, "low"], f"Send a number no higher than the prior, {first:g}.")
    if prior.get("high", first) < first:
        raise fault([*path, "high"], f"Send a number no lower than the prior, {first:g}.")


def _check_actions(document: PolicyDocument, hypotheses: list[str]) -> None:
    if costs := document.get("costs"):
        if document.get("thresholds"):
            raise fault(["costs"], "Send `costs` or `thresholds`, not both.")
        for action, row in costs.items():
            check_row(["costs", action], row, hypotheses)
        if "default_action" in document and document["default_action"] not in costs:
            raise fault(["default_action"], f"Name one of the actions {listed(costs)}.")
        # Holding the wrong action would let a unit be retested until it passes, so never guess.
        holds = sorted(document.keys() & {"on_conflict", "on_incomplete"})
        unnamed = holds and "default_action" not in document
        if unnamed and _usual(hypotheses, Prior.of(document["prior"], hypotheses)) is None:
            detail = f"Name the action that `{holds[0]}` replaces, one of {listed(costs)}."
            raise fault(["default_action"], detail)
    elif "default_action" not in document:
        raise fault(["default_action"], "Name the action to take below every threshold.")
    seen = set()
    for index, threshold in enumerate(document.get("thresholds", ())):
        hypothesis = index_of(threshold.get("hypothesis", hypotheses[0]), hypotheses)
        if hypothesis is None:
            raise fault(["thresholds", index, "hypothesis"], f"Name one of {listed(hypotheses)}.")
        if (hypothesis, threshold["probability"]) in seen:
            raise fault(["thresholds", index, "probability"], "Two thresholds are the same.")
        seen.add((hypothesis, threshold["probability"]))


def _check_required(document: PolicyDocument) -> None:
    for name, use in document.get("tests", {}).items():
        if use.get("required") and "if_absent" in use:
            raise fault(["tests", name, "if_absent"], "A required test has no assumed result.")
        if use.get("required") and "on_incomplete" not in document:
            detail = f"Name the action to take while '{name}' has no conclusive result."
            raise fault(["on_incomplete"], detail)


def _check_groups(groups: list[GroupDocument]) -> None:
    group_of: dict[str, str] = {}
    for index, group in enumerate(groups):
        for test in group["tests"]:
            if other := group_of.get(fold(test)):
                raise fault(
                    ["groups", index, "tests"],
                    f"'{test}' is already in the group '{other}'. A test is in at most one.",
                )
            group_of[fold(test)] = group["name"]
    if len({fold(group["name"]) for group in groups}) < len(groups):
        raise ValidationError({"groups": ["Give each group a name of its own."]})


def _usual(hypotheses: Sequence[str], prior: Prior) -> int | None:
    """The hypothesis that calls for nothing special: `no`, or one that holds two times in three."""
    if set(map(fold, hypotheses)) == set(YES_NO):
        return index_of(YES_NO[1], hypotheses)
    return next((at for at, p in enumerate(probabilities_of(prior.vector)) if p >= USUAL), None)


def build_policy(name: str, version: int, document: PolicyDocument) -> Policy:
    """From a document as `PolicySchema` loaded it. It checks nothing, so old ones still open."""
    hypotheses = tuple(document["hypotheses"])
    prior = Prior.of(document["prior"], hypotheses)
    costs = {action: in_order(row, hypotheses) for action, row in document.get("costs", {}).items()}
    stated = [
        Threshold(
            t["action"],
            t["probability"],
            index_of(t.get("hypothesis", hypotheses[0]), hypotheses) or 0,
        )
        for t in reversed(document.get("thresholds", []))
    ]
    tests = {fold(test): use for test, use in document.get("tests", {}).items()}
    usual = _usual(hypotheses, prior)
    usual = len(hypotheses) - 1 if usual is None else usual
    default = document.get("default_action") or cheapest_under(costs, usual)
    # Thresholds lead away from the default action, in whichever order two hypotheses are listed.
    ends = [cheapest_under(costs, end) for end in range(len(hypotheses) if costs else 0)]
    watched = int(len(ends) == 2 and ends[0] == default != ends[1])
    return Policy(
        name,
        version,
        hypotheses,
        prior,
        default_action=default,
        thresholds=implied_thresholds(costs, prior.vector, watched) if costs else stated,
        costs=costs,
        watched=watched,
        on_conflict=document.get("on_conflict"),
        segments={
            fold(segment): Prior.of(own, hypotheses)
            for segment, own in document.get("segments", {}).items()
        },
        groups=[
            Group(g["name"], [fold(test) for test in g["tests"]], g["overlap"], g["reason"])
            for g in document.get("groups", ())
        ],
        independent_sources=frozenset(map(fold, document.get("independent_sources", ()))),
        test_costs={test: use.get("cost", 0.0) for test, use in tests.items()},
        if_absent={
            test: fold(use["if_absent"]) for test, use in tests.items() if "if_absent" in use
        },
        required={
            fold(test): test
            for test, use in document.get("tests", {}).items()
            if use.get("required")
        },
        on_incomplete=document.get("on_incomplete"),
        joint=Joint(joint, hypotheses) if (joint := document.get("joint")) else None,
        own_tests={
            fold(test): build_test(test, version, own, own=True)
            for test, own in own_tests_in(document).items()
        },
    )
