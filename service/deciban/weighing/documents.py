"""Tests and policies as they are published and stored: what their schemas load."""

from typing import Literal, NotRequired, TypedDict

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
    """What a test states, or one of its `given`."""

    sensitivity: float
    specificity: float
    ratios: dict[str, float]
    intervals: dict[str, list[float]]
    counts: dict[str, dict[str, int]]
    likelihoods: dict[str, Row]


class TestDocument(Accuracy):
    provenance: ProvenanceDocument
    hypotheses: list[str]
    repeat_overlap: float
    given: NotRequired[list[GivenDocument]]
    bins: NotRequired[list[BinDocument]]
    latest_wins: bool
    expires_after: NotRequired[float]
    detects: NotRequired[str]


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


class PolicyTestDocument(TypedDict):
    cost: NotRequired[float]
    if_absent: NotRequired[str]
    required: NotRequired[bool]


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
    joint: NotRequired[JointDocument]


VersionDocument = TestDocument | PolicyDocument
