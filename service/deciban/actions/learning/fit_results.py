"""What a fit leaves in its proposal. It is apart from `fitting`, so reading needs no SciPy."""

from typing import Annotated, TypedDict

from deciban.learning.drafts import ModelKind
from deciban.learning.labelling import Labelling
from deciban.learning.overlaps import OverlappingPair
from deciban.learning.ratios import ObservedRatio
from deciban.learning.scores import Scores
from deciban.weighing.documents import PolicyDocument, PriorDocument, TestDocument


class HeldOutScores(TypedDict):
    proposed: Scores
    plain: Scores
    current: Scores | None


class ProposedTest(TypedDict):
    test: str
    cases: int
    results: dict[str, ObservedRatio]
    kept: Annotated[str | None, "Why activating leaves this test as it is, if it does."]


class ProposalReport(TypedDict):
    cases: Annotated[int, "Those learned from."]
    outcomes: dict[str, int]
    model: ModelKind
    prior: PriorDocument
    notes: list[str]
    held_out: HeldOutScores
    tests: list[ProposedTest]
    overlaps: Annotated[list[OverlappingPair], "The closest first."]
    left_out: Annotated[dict[str, str], "Columns and tests, each with the reason."]


class ProposalDrafts(TypedDict):
    tests: dict[str, TestDocument]
    policy: PolicyDocument


class BaseVersions(TypedDict):
    """Those that the drafts were drawn up from, with 0 for none."""

    tests: dict[str, int]
    policy: int


class FitResult(TypedDict, total=False):
    """As it is stored. A fit that was refused has at most `labelling`."""

    labelling: Labelling
    drafts: ProposalDrafts
    bases: BaseVersions
    report: ProposalReport
