"""Tests and policies as they are published and stored: what their schemas load."""

from collections.abc import Iterable, Mapping
from typing import Literal, NotRequired, TypedDict, cast

from deciban.weighing.names import fold

Kind = Literal["test", "policy"]
Row = dict[str, float]
"""A number for each hypothesis, by name."""


class ProvenanceDocument(TypedDict):
    reference: str
    population: NotRequired[str]
    method: NotRequired[str]
    measured_on: NotRequired[str]
    url: NotRequired[str]


class GivenDocument(TypedDict):
    test: str
    result: str
    ratios: NotRequired[dict[str, float]]
    likelihoods: NotRequired[dict[str, Row]]


class BinDocument(TypedDict):
    result: str
    below: NotRequired[float]


class Accuracy(TypedDict, total=False):
    """What a test states, or one of its `given` or `origins`."""

    sensitivity: float
    specificity: float
    ratios: dict[str, float]
    intervals: dict[str, list[float]]
    counts: dict[str, dict[str, int]]
    likelihoods: dict[str, Row]


class EchoDocument(TypedDict):
    origins: list[str]
    reason: str


class DampingDocument(TypedDict):
    scale: float
    overlap: float
    caps: NotRequired[Row]


class _TestOptions(Accuracy, total=False):
    origins: dict[str, Accuracy]
    echoes: list[EchoDocument]
    damping: DampingDocument
    given: list[GivenDocument]
    bins: list[BinDocument]
    expires_after: float
    detects: str


class TestDocument(_TestOptions):
    provenance: ProvenanceDocument
    hypotheses: list[str]
    repeat_overlap: float
    latest_wins: bool


class PriorNumbers(TypedDict):
    """All of a prior that an entry may hold in the clear."""

    probabilities: NotRequired[Row]
    low: NotRequired[float]
    high: NotRequired[float]
    probability: NotRequired[float]


class PriorDocument(PriorNumbers):
    basis: str


class ThresholdDocument(TypedDict):
    action: str
    probability: float
    hypothesis: NotRequired[str]


class GroupDocument(TypedDict):
    name: str
    tests: list[str]
    overlap: float
    reason: str


class TestUse(TypedDict, total=False):
    cost: float
    if_absent: str
    required: bool


class PolicyTestDocument(TestUse, _TestOptions, total=False):
    """How a policy uses a test. With `provenance`, it also defines the test, as its own."""

    provenance: ProvenanceDocument
    hypotheses: list[str]
    repeat_overlap: float
    latest_wins: bool
    learned: bool


class JointFindingDocument(TypedDict):
    test: str
    result: str
    alone: list[float]


class JointLayerDocument(TypedDict):
    weights: list[list[list[float]]]
    scale: float
    biases: list[list[float]]


class JointDocument(TypedDict):
    hypotheses: list[str]
    findings: list[JointFindingDocument]
    shares: list[float]
    layers: list[JointLayerDocument]
    base_rates: list[float]
    tail: float


class PolicyDocument(TypedDict):
    hypotheses: list[str]
    prior: PriorDocument
    segments: NotRequired[dict[str, PriorDocument]]
    default_action: NotRequired[str]
    thresholds: NotRequired[list[ThresholdDocument]]
    costs: NotRequired[dict[str, Row]]
    on_conflict: NotRequired[str]
    on_incomplete: NotRequired[str]
    groups: NotRequired[list[GroupDocument]]
    independent_sources: NotRequired[list[str]]
    tests: NotRequired[dict[str, PolicyTestDocument]]
    joint: NotRequired[JointDocument | None]
    """No published version has None here. In a draft, it asks to drop what was learned."""


VersionDocument = TestDocument | PolicyDocument


def own_tests_in(policy: PolicyDocument) -> dict[str, TestDocument]:
    """By name, the tests that it defines, each as it would be if it were shared."""
    apart = (*TestUse.__annotations__, "learned")
    return {
        name: cast(TestDocument, {k: v for k, v in listed.items() if k not in apart})
        for name, listed in policy.get("tests", {}).items()
        if "provenance" in listed
    }


def use_in(listed: PolicyTestDocument) -> PolicyTestDocument:
    """Less the definition, if it has one."""
    use = {field: value for field, value in listed.items() if field in TestUse.__annotations__}
    return cast(PolicyTestDocument, use)


def with_own_tests(
    policy: PolicyDocument, tests: Mapping[str, TestDocument], learned: bool = False
) -> PolicyDocument:
    """Each takes the place of any that has its name, and is used as that one was."""
    listed = dict(policy.get("tests", {}))
    spelt = {fold(name): name for name in listed}
    for name, test in tests.items():
        name = spelt.get(fold(name), name)
        listed[name] = cast(PolicyTestDocument, {**test, **use_in(listed.get(name, {}))})
        if learned:
            listed[name]["learned"] = True
    return {**policy, "tests": listed} if listed else policy


def results_stated(stated: Accuracy) -> Iterable[str]:
    if "sensitivity" in stated:
        return "positive", "negative"
    return stated.get("ratios") or stated.get("counts") or stated.get("likelihoods") or ()
