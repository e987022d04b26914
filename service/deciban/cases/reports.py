"""A report as it is submitted to a case, and as the case's keeper hands it back later."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from deciban.cases.case_entries import PrivateReport, RecordedReport
from deciban.weighing.names import fold
from deciban.weighing.observations import Report
from deciban.weighing.tests import Test

K = TypeVar("K", bound="KeptReport")


class Submission:
    """Checked against its test. Its names are folded, and `private` has them as they were spelt."""

    __slots__ = (
        "id",
        "observed_at",
        "origin",
        "private",
        "result",
        "sample",
        "source",
        "suspension",
        "test",
        "value",
    )

    def __init__(
        self, private: PrivateReport, test: Test, result: str, observed_at: int | None
    ) -> None:
        self.private, self.test, self.result, self.observed_at = private, test, result, observed_at
        self.id, self.value = private["id"], private.get("value")
        self.source = fold(private["source"])
        self.origin = fold(private["origin"]) if "origin" in private else self.source
        self.sample = fold(private["sample"]) if "sample" in private else None
        self.suspension: int | None = None


@dataclass(slots=True)
class KeptReport:
    """With its folded names and their stand-ins. A case keeps observations, and not these."""

    number: int
    id: str
    test: str
    result: str
    origin: str
    source: str
    sample: str | None
    value: float | None
    observed_at: int | None
    origin_number: int
    source_number: int | None
    sample_number: int | None
    value_number: int | None

    def report(self) -> Report:
        return Report(
            number=self.number,
            id=self.id,
            test=self.test,
            result=self.result,
            origin=self.origin_number,
            source=self.source_number,
            observed_at=self.observed_at,
            sample=self.sample_number,
            value=self.value_number,
        )


def kept(sent: Submission, recorded: RecordedReport, kind: Callable[..., K], **more: object) -> K:
    """`kind` is KeptReport, or a row that has `more` besides."""
    return kind(
        number=recorded["number"],
        id=sent.id,
        test=sent.test.key,
        result=sent.result,
        origin=sent.origin,
        source=sent.source,
        sample=sent.sample,
        value=sent.value,
        observed_at=sent.observed_at,
        origin_number=recorded["origin"],
        source_number=recorded["source"],
        sample_number=recorded.get("sample"),
        value_number=recorded.get("value"),
        **more,
    )
