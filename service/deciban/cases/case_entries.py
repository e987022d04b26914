"""The kinds of entry on a case's chain."""

from typing import Annotated, Any, Literal, NotRequired, TypedDict, get_args

from deciban.cases.entries import Entry, Facts, Hidden, Private
from deciban.cases.times import Timestamp
from deciban.weighing.assessment import Assessment
from deciban.weighing.documents import PriorNumbers
from deciban.weighing.evidence import ReportStatus
from deciban.weighing.flags import FlagKind

Details = dict[str, Any]
"""The caller's own JSON, which the service only keeps."""
Status = Literal["open", "decided", "resolved"]
STATUSES: tuple[Status, ...] = get_args(Status)


class After(TypedDict):
    """Where an entry left its case."""

    rules: Annotated[int, "The version of the weighing rules."]
    policy: str
    policy_version: int
    status: Status | Literal["erased"]
    assessment: Assessment


class CaseEntry(Entry[Facts, Hidden]):
    after: After


class NoFacts(TypedDict):
    pass


class Reason(Private):
    reason: str


class OpenedFacts(TypedDict):
    segment: str | None
    tests: dict[str, int]
    prior: NotRequired[PriorNumbers]


class OpenedPrivate(Private):
    id: str
    details: NotRequired[Details]
    basis: NotRequired[str]


class Opened(CaseEntry[OpenedFacts, OpenedPrivate]):
    kind = "opened"


class RecordedFlag(TypedDict):
    kind: FlagKind
    related: int


class OptionalFacts(TypedDict, total=False):
    own_test: bool
    sample: int
    value: int
    independent: bool
    independent_origin: bool
    origin_name: str
    """Only if the test names it, which has made it public already."""
    suspension: int
    """The `seq` of the entry that made it."""
    observed_at: Timestamp


class RecordedReport(OptionalFacts):
    """`origin`, `source`, `sample` and `value` are stand-ins."""

    number: int
    test: str
    test_version: int
    result: str
    origin: int
    source: int | None
    status: ReportStatus
    likelihood_ratio: float
    applied_ratio: float
    flags: list[RecordedFlag]


class PrivateReport(TypedDict):
    """As it was spelt."""

    id: str
    source: str
    origin: NotRequired[str]
    sample: NotRequired[str]
    value: NotRequired[float]
    details: NotRequired[Details]
    related: NotRequired[list[str]]
    """The id that each flag names."""


class ReportedFacts(TypedDict):
    reports: list[RecordedReport]


class ReportedPrivate(Private):
    reports: list[PrivateReport]


class Reported(CaseEntry[ReportedFacts, ReportedPrivate]):
    kind = "reported"


class RetractedFacts(TypedDict):
    retracted: list[int]
    withdrawn: NotRequired[list[int]]
    """A report of each observation whose later copies will not count."""


class RetractedPrivate(Reason):
    ids: list[str]


class Retracted(CaseEntry[RetractedFacts, RetractedPrivate]):
    kind = "retracted"


class ExpiredFacts(TypedDict):
    expired: list[int]
    room_for: NotRequired[int]
    """Present if they went to make room for this many new observations, and not by their age."""


class ExpiredPrivate(Private):
    ids: list[str]


class Expired(CaseEntry[ExpiredFacts, ExpiredPrivate]):
    kind = "expired"


class ReweighedFacts(TypedDict):
    tests: dict[str, int]
    independent: list[int]
    independent_origins: NotRequired[list[int]]
    origin_names: NotRequired[dict[str, str]]
    """By stand-in, those that a test names."""


class Reweighed(CaseEntry[ReweighedFacts, Reason]):
    kind = "reweighed"


class DecidedFacts(TypedDict):
    action: str | None
    """None if the policy does not name it. It is then free text, and private."""
    advice: str
    seen_seq: int


class DecidedPrivate(Private):
    reason: str | None
    by: str | None
    action: NotRequired[str]


class Decided(CaseEntry[DecidedFacts, DecidedPrivate]):
    kind = "decided"

    @property
    def action(self) -> str:
        """Empty if it was private, and is erased."""
        return self.facts["action"] or (self.private.get("action", "") if self.private else "")


class ResolvedFacts(TypedDict):
    hypothesis: str


class ResolvedPrivate(Private):
    reason: NotRequired[str]


class Resolved(CaseEntry[ResolvedFacts, ResolvedPrivate]):
    kind = "resolved"


class Erased(CaseEntry[NoFacts, Reason]):
    kind = "erased"


AnyCaseEntry = Opened | Reported | Retracted | Expired | Reweighed | Decided | Resolved | Erased
