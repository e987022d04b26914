"""Reports, and step 1: copies of a report are one observation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from deciban.weighing.tests import Test

Label = int | str
"""An origin, a source, a sample or a value: its folded name, or the number that stands for it."""


_FLOOD = 100
"""Past this many, copies expire together, with a late one. That changes no weight, and it keeps a
case from being rewritten for as long as the flood lasted."""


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
    sample: Label | None = None
    value: Label | None = None


@dataclass(slots=True, eq=False)
class Observation:
    """The reports that have one test, result, origin, sample and value."""

    number: int
    """Of its first standing report, as is `id`. An assumed result has number 0."""
    id: str
    test: str
    result: str
    origin: Label
    sources: list[Label]
    reports: int
    observed_at: int | None
    """That of the report whose expiry is the next to be recorded."""
    sample: Label | None = None
    value: Label | None = None


def observe(
    test: Test,
    known: list[Observation],
    report: Report,
    flood: float = _FLOOD,
) -> Observation | None:
    """Count a report among its test's observations. None if a later one has superseded it."""
    sources = [] if report.source is None else [report.source]
    result, origin, when = report.result, report.origin, report.observed_at
    for old in known and [old for old in known if old.origin == origin and old.result == result]:
        if test.latest_wins and when != old.observed_at:
            if (when or 0) < (old.observed_at or 0):
                return None
            known.remove(old)
        elif old.sample == report.sample and old.value == report.value:
            old.reports += 1
            old.sources += [source for source in sources if source not in old.sources]
            if when is not None:
                dated_by = max if old.reports > flood else min
                old.observed_at = (
                    when if old.observed_at is None else dated_by(when, old.observed_at)
                )
            return old
    number, test_key, sample, value = report.number, report.test, report.sample, report.value
    new = Observation(number, report.id, test_key, result, origin, sources, 1, when, sample, value)
    known.append(new)
    return new


def latest(test: Test, known: Sequence[Observation]) -> Sequence[Observation]:
    """Those that stand under `latest_wins`: all that each origin said at its latest time."""
    last: dict[Label, int] = {}
    for observation in sorted(known, key=lambda observation: observation.observed_at or 0):
        last[observation.origin] = observation.observed_at or 0
    return [one for one in known if (one.observed_at or 0) == last[one.origin]]


def latest_of_echoes(
    test: Test, standing: Sequence[Observation], names: Mapping[Label, str]
) -> Sequence[Observation]:
    """Echoes are one origin, so the latest that any of them said supersedes the rest."""
    groups = [test.echoes.get(names.get(one.origin, "")) for one in standing]
    last: dict[int | None, int] = {}
    for one, group in zip(standing, groups, strict=True):
        last[group] = max(last.get(group, 0), one.observed_at or 0)
    pairs = zip(standing, groups, strict=True)
    return [one for one, group in pairs if group is None or (one.observed_at or 0) == last[group]]


def assumption(test: str, result: str) -> Observation:
    return Observation(0, "", test, result, 0, [], 1, None)
