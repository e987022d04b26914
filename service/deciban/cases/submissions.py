"""A report as it was sent, once it is checked against its test."""

from dataclasses import dataclass

from deciban.cases.case_entries import PrivateReport
from deciban.weighing.names import fold
from deciban.weighing.observations import Label, Report
from deciban.weighing.policies import Policy
from deciban.weighing.tests import Test


@dataclass(slots=True)
class Submission:
    """Names are folded. `private` has them as they were spelt."""

    test: Test
    result: str
    origin: str
    source: str
    independent: bool
    observed_at: int | None
    private: PrivateReport

    @classmethod
    def of(
        cls,
        private: PrivateReport,
        policy: Policy,
        test: Test,
        result: str,
        observed_at: int | None,
    ) -> "Submission":
        source = fold(private["source"])
        origin = fold(private["origin"]) if "origin" in private else source
        independent = source in policy.independent_sources
        return cls(test, result, origin, source, independent, observed_at, private)

    @property
    def id(self) -> str:
        return self.private["id"]

    def report(self, number: int, origin: Label, source: Label | None) -> Report:
        """With stand-ins for its names."""
        return Report(number, self.id, self.test.key, self.result, origin, source, self.observed_at)
