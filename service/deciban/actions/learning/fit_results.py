"""What a fit leaves in its proposal. It is apart from `fitting`, so reading needs no SciPy."""

from typing import Annotated, NotRequired, TypedDict

from deciban.learning.drafts import ModelKind
from deciban.learning.labelling import Labelling
from deciban.learning.overlaps import OverlappingPair
from deciban.learning.ratios import ObservedRatio
from deciban.learning.scores import Scores, Verdict
from deciban.learning.standings import EchoView, StandingView
from deciban.weighing.documents import (
    Kind,
    PolicyDocument,
    PriorDocument,
    TestDocument,
    VersionDocument,
)


class HeldOutScores(TypedDict):
    proposed: Scores
    plain: Scores
    current: Scores | None
    verdict: NotRequired[Annotated[Verdict, "Of `proposed` against `current`."]]


class ProposedTest(TypedDict):
    test: str
    cases: int
    results: dict[str, ObservedRatio]


class ProposalReport(TypedDict):
    cases: Annotated[int, "Those learned from."]
    outcomes: dict[str, int]
    model: ModelKind
    prior: PriorDocument
    notes: list[str]
    held_out: Annotated[HeldOutScores | None, "Null if no outcome could be spared."]
    tests: list[ProposedTest]
    overlaps: Annotated[list[OverlappingPair], "The closest first."]
    left_out: Annotated[dict[str, str], "Columns and tests, each with the reason."]
    sources: NotRequired[Annotated[list[StandingView], "If the model is `origins`. At most 1,000."]]
    echoes: NotRequired[list[EchoView]]


class ProposalDrafts(TypedDict):
    tests: Annotated[dict[str, TestDocument], "Shared tests. Only 1.0 learned those."]
    policy: PolicyDocument


class WrittenDraft(TypedDict):
    kind: Kind
    name: str
    document: VersionDocument | None
    base: int | None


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
    written: list[WrittenDraft]
    """In place of all the others, for a proposal that was written by hand."""
