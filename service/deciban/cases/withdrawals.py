"""Withdrawn observations, which a late copy must not bring back."""

from collections.abc import Sequence
from dataclasses import dataclass

from deciban.cases.reports import KeptReport, Submission
from deciban.weighing.tests import Test

MOST_WITHDRAWALS = 1_000
"""A case remembers the newest this many, so that its row stays small."""


@dataclass(slots=True, kw_only=True)
class Withdrawal:
    number: int
    """Of one of its reports, as is `id`."""
    id: str
    test: str
    result: str
    origin: str
    sample: str | None
    value: float | None
    observed_at: int | None
    retracted_at: int

    @classmethod
    def of(cls, report: KeptReport, now: int) -> "Withdrawal":
        return cls(
            number=report.number,
            id=report.id,
            test=report.test,
            result=report.result,
            origin=report.origin,
            sample=report.sample,
            value=report.value,
            observed_at=report.observed_at,
            retracted_at=now,
        )

    def covers(self, test: Test, sent: Submission | KeptReport) -> bool:
        """A copy may lack the value. Another value, or a later time, is a new measurement."""
        ours = self.test, self.result, self.origin, self.sample
        if (test.key, sent.result, sent.origin, sent.sample) != ours:
            return False
        if sent.value not in (None, self.value):
            return False
        if sent.observed_at == self.observed_at:
            return True
        return not test.latest_wins and (sent.observed_at or 0) <= self.retracted_at


def covering(withdrawals: Sequence[Withdrawal], sent: Submission) -> Withdrawal | None:
    return next((one for one in reversed(withdrawals) if one.covers(sent.test, sent)), None)
