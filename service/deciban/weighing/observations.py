"""Reports, and step 1: reports with one test, result and origin are one observation."""

from collections.abc import Sequence
from dataclasses import dataclass

from deciban.weighing.tests import Test

Label = int | str
"""An origin or a source: its folded name, or the number that stands in for it."""


@dataclass(slots=True)
class Report:
    number: int
    """Its place in the order of arrival, from 1."""
    id: str
    test: str
    result: str
    origin: Label
    source: Label | None
    observed_at: int | None = None


@dataclass(slots=True, eq=False)
class Observation:
    number: int
    """Of its first standing report, as is `id`. An assumed result has number 0."""
    id: str
    test: str
    result: str
    origin: Label
    sources: list[Label]
    reports: int
    observed_at: int | None
    """The earliest among its standing reports, which is the next to expire."""


def observe(test: Test, known: list[Observation], report: Report) -> Observation | None:
    """Count a report among its test's observations. None if a later one has superseded it."""
    sources = [] if report.source is None else [report.source]
    when = report.observed_at
    for index, old in enumerate(known):
        if old.result != report.result or old.origin != report.origin:
            continue
        if test.latest_wins and when != old.observed_at:
            if (when or 0) < (old.observed_at or 0):
                return None
            del known[index]
            break
        old.reports += 1
        old.sources += [source for source in sources if source not in old.sources]
        if when is not None and (old.observed_at is None or when < old.observed_at):
            old.observed_at = when
        return old
    new = Observation(
        report.number, report.id, report.test, report.result, report.origin, sources, 1, when
    )
    known.append(new)
    return new


def standing(test: Test, known: Sequence[Observation]) -> Sequence[Observation]:
    """Under `latest_wins`, each origin's latest; on a tie, the one that says least."""

    def precedence(observation: Observation) -> tuple[int, float, str]:
        weight = test.results[observation.result].weight
        return observation.observed_at or 0, -weight.strength, weight.name

    latest = {observation.origin: observation for observation in sorted(known, key=precedence)}
    return [observation for observation in known if latest[observation.origin] is observation]


def assumption(test: str, result: str) -> Observation:
    return Observation(0, "", test, result, 0, [], 1, None)
