"""Which of a case's reports are copies of one another, for withdrawing them together."""

from collections.abc import Iterable, Sequence
from typing import Generic, NamedTuple, TypeVar

from deciban.cases.case import Case
from deciban.cases.reports import KeptReport

K = TypeVar("K", bound=KeptReport)


class _Measurement(NamedTuple):
    test: str
    result: str
    origin: str
    sample: str | None
    value: float | None
    observed_at: int | None


def _measurement(case: Case, report: KeptReport) -> _Measurement:
    timed = case.evidence.tests[report.test].latest_wins  # each time is another reading
    when = report.observed_at if timed else None
    return _Measurement(
        report.test, report.result, report.origin, report.sample, report.value, when
    )


def one_of_each(case: Case, reports: Iterable[K]) -> list[K]:
    """The latest report of each measurement, in order of arrival."""
    by_time = sorted(reports, key=lambda report: (report.observed_at or 0, -report.number))
    chosen = {_measurement(case, report): report for report in by_time}
    return sorted(chosen.values(), key=lambda report: report.number)


def is_withdrawn(case: Case, report: KeptReport) -> bool:
    test = case.evidence.tests[report.test]
    return any(one.covers(test, report) for one in case.withdrawals)


class Copies(Generic[K]):
    def __init__(self, case: Case, reports: Iterable[K]) -> None:
        self._case = case
        self._by_observation: dict[_Measurement, list[K]] = {}
        for report in reports:
            self._by_observation.setdefault(self._observation(report), []).append(report)

    def of(self, report: K) -> list[K]:
        """With the report itself, and any that only lack its value, in order of arrival."""
        own = self._observation(report)
        alike = {own, own._replace(value=None)}
        found = [one for observation in alike for one in self._by_observation.get(observation, ())]
        return sorted(found, key=lambda one: one.number)

    def with_relayed(self, named: Sequence[K]) -> tuple[list[K], list[K]]:
        """The reports that go with those named, and those of them whose whole observation goes.

        A copy goes with the report that it relays. An original does not go with its copy.
        """
        going, whole = {report.number: report for report in named}, []
        by_observation: dict[_Measurement, list[K]] = {}
        for report in named:
            by_observation.setdefault(self._observation(report), []).append(report)
        for ours in by_observation.values():
            reports = self.of(ours[0])
            originals = [one for one in reports if one.source == one.origin] or reports[:1]
            if all(one.number in going for one in originals):
                going |= {one.number: one for one in reports}
                whole += [*ours, *reports]
        return [going[number] for number in sorted(going)], whole

    def _observation(self, report: K) -> _Measurement:
        """Values that were recorded under rules 1 never told reports apart."""
        return _measurement(self._case, report)._replace(
            sample=report.sample if self._case.evidence.rules.has_levels else None,
            value=report.value if report.value_number else None,
        )
