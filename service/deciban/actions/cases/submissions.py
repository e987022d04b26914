"""Checking a report against the versions that its case keeps, or would take up."""

from collections.abc import Mapping
from os import urandom

from deciban.actions.catalog.lookup import fitted, test_named
from deciban.cases.case_entries import PrivateReport
from deciban.cases.reports import Submission
from deciban.cases.times import format_time
from deciban.schemas.evidence import ReportRequest
from deciban.schemas.problems import Path, Problem
from deciban.storage.catalog import Catalog
from deciban.weighing.evidence import Evidence
from deciban.weighing.names import fold, listed
from deciban.weighing.tests import Test, given_cycle

_CLOCK_SLACK = 3600 * 1_000_000


class Sent:
    """A request's report, or its findings, with the ids and the source that they will have."""

    __slots__ = ("at", "ids", "readings", "request", "source")

    def __init__(
        self, request: ReportRequest, default_source: str, at: Path = (), number: int | None = None
    ) -> None:
        """`at` is its place in the body. With no id, its reports count from `number` if given."""
        self.request, self.at = request, at
        self.source = request.source or default_source
        self.readings = request.readings(at)
        if number and not request.id:
            self.ids = list(map(str, range(number, number + len(self.readings))))
        else:
            first = request.id or urandom(8).hex()
            self.ids = [first, *(f"{first}~{n}" for n in range(2, len(self.readings) + 1))]

    def path(self, test: str, field: str) -> Path:
        return [*self.at, "findings", test] if self.request.findings else [*self.at, field]


def submissions(catalog: Catalog, evidence: Evidence, sent: Sent, now: int) -> list[Submission]:
    request, kept, checked = sent.request, dict(evidence.tests), []
    for id_, (name, reading) in zip(sent.ids, sent.readings.items(), strict=True):
        test = _test_named(catalog, evidence, kept, name, sent)
        if test.needs_time:
            _check_time(test, sent, now)
        private: PrivateReport = {"id": id_, "source": sent.source}
        if request.origin:
            private["origin"] = request.origin
        if request.sample:
            private["sample"] = request.sample
        if not isinstance(reading, str):
            private["value"] = reading
        result = _result(test, name, reading, sent)
        checked.append(Submission(private, test, result, request.observed_at))
    for suspension in catalog.suspensions.values():
        for one in checked:
            if not one.suspension and suspension.covers(one.test.key, one.source, one.origin):
                one.suspension = suspension.seq
    if request.details is not None:
        checked[0].private["details"] = request.details  # once, however many findings
    return checked


def _test_named(
    catalog: Catalog, evidence: Evidence, kept: dict[str, Test], name: str, sent: Sent
) -> Test:
    key = fold(name)
    if test := kept.get(key) or _taken_up(catalog, key, evidence, kept):
        kept[key] = test
        return test
    path = sent.path(name, "test")
    fitted(test_named(catalog, evidence.policy, name, path), evidence.policy, path)
    detail = f"The `given` of '{name}' clashes with versions that this case keeps. Re-weigh it."
    raise Problem.at(path, detail, 409)


def _taken_up(
    catalog: Catalog, key: str, evidence: Evidence, kept: Mapping[str, Test]
) -> Test | None:
    """The newest version that agrees with those that a case keeps, which may be older.

    Publishing checks only the current versions against one another.
    """
    if own := evidence.policy.own_tests.get(key):
        fit = evidence.rules.fit(own, evidence.policy)
        return None if own.given and given_cycle({**kept, key: own}) else fit
    for version in range(catalog.tests.get(key, 0), 0, -1):
        test = evidence.rules.fit(catalog.versions.test_at(key, version), evidence.policy)
        if test is None or not test.given:
            return test
        if not (evidence.policy.grouped_with_given(test) or given_cycle({**kept, key: test})):
            return test
    return None


def _check_time(test: Test, sent: Sent, now: int) -> None:
    if sent.request.observed_at is None:
        rule = "latest_wins" if test.latest_wins else "expires_after"
        detail = f"Send the time of the measurement: the test '{test.name}' has `{rule}`."
        raise Problem.at([*sent.at, "observed_at"], detail)
    if sent.request.observed_at > now + _CLOCK_SLACK:
        # It would outrank or outlast every true report.
        detail = f"This is in the future: it is now {format_time(now)}. Check the time zone."
        raise Problem.at([*sent.at, "observed_at"], detail)


def _result(test: Test, name: str, reading: str | float, sent: Sent) -> str:
    if isinstance(reading, str):
        if (result := fold(reading)) in test.results:
            return result
        field, fault = "result", f"has no result '{reading}'"
    elif test.bins:
        return test.result_for(reading)
    else:
        field, fault = "value", "has no `bins`, so it takes no number"
    names = [result.name for result in test.results.values()]
    detail = (
        f"The test '{test.name}' (version {test.version}) {fault}. Its results are {listed(names)}."
    )
    raise Problem.at(sent.path(name, field), detail, choices=names)
