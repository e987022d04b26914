"""Faults that an origin's readings show with no outcomes and no declared rates."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import log

import numpy as np

from deciban.learning.chance import alarming, surprise
from deciban.learning.drift import RECENT, has_rates
from deciban.learning.readings import Readings, Series
from deciban.weighing.tests import Test

ENOUGH = 30
"""Readings. Fewer are not judged."""
MATERIAL = 2.0
"""A rate's odds must differ by this factor, since origins see somewhat different cases."""
_USUAL_VALUE = 0.9
"""The share that one value is allowed where there are too few others to compare with."""


@dataclass(frozen=True)
class Fault:
    test: str
    origin: str
    words: str


@dataclass(frozen=True)
class _Gap:
    surprise: float
    result: str
    ours: float
    theirs: float


def faults_in(readings: Readings) -> list[Fault]:
    """At most one for each origin of each test. The test goes by its folded name."""
    found: list[Fault] = []
    judged = sum(len(s.cases) >= ENOUGH for t in readings.series.values() for s in t.values())
    for key, everyone in readings.series.items():
        test, silence = readings.tests[key], readings.policy.if_absent.get(key)
        limit = alarming(4 * max(judged, len(everyone)) * len(test.results))
        words: dict[str, str] = {}
        # Segments have priors of their own, so a change in their mix is no fault of an origin.
        for by_origin in readings.by_segment(key):
            if silence or not has_rates(test):  # otherwise `drift` checks it against those
                words |= {} if silence else dict(_odd_ones(test, by_origin, limit))
                for origin, series in by_origin.items():
                    results = _with_silence(series, silence) if silence else series.results
                    if fault := _drift(test, results, silence, limit):
                        words[origin] = fault
            seen = Counter(one for series in by_origin.values() for one in _read(series))
            for origin, series in () if silence else by_origin.items():
                if fault := _stuck(test, series, seen, limit):
                    words[origin] = fault
        found += [Fault(key, origin, fault) for origin, fault in words.items()]
    return found


def _read(series: Series) -> list[str | float]:
    pairs = zip(series.results, series.values, strict=True)
    return [result if value is None else value for result, value in pairs]


def _with_silence(series: Series, silence: str) -> list[str]:
    """Back to the oldest case that the origin spoke of, before which it may not have existed."""
    results = [silence] * series.cases[-1]
    for case, result in zip(series.cases[:-1], series.results, strict=False):
        results[case] = result
    return results


def _stuck(test: Test, series: Series, everyone: Counter[str | float], limit: float) -> str | None:
    """Only its latest readings count, since a gauge that was mended needs no alarm."""
    reading, run = next((one, len(list(same))) for one, same in groupby(_read(series)))
    others = everyone.total() - run
    may_be_usual = isinstance(reading, str) or reading.is_integer()  # such as a count of 0
    if run < ENOUGH or (others < ENOUGH and may_be_usual):
        return None
    share = (everyone[reading] - run + 1) / (others + 2) if others >= ENOUGH else _USUAL_VALUE
    # The share is itself an estimate, so a run longer than all else counts for no more than that.
    if -log(share) * min(run - 1, others if others >= ENOUGH else run) <= limit:
        return None
    shown = f"'{test.results[reading].name}'" if isinstance(reading, str) else f"{reading:.12g}"
    return f"has read {shown} for its last {run:,} cases. It may be stuck."


def _drift(test: Test, results: Sequence[str], silence: str | None, limit: float) -> str | None:
    """Its newest cases against its older ones, at a few lengths."""
    lengths = [
        n for n in (RECENT, 5 * RECENT, len(results) // 2) if ENOUGH <= n <= len(results) // 2
    ]
    for length in lengths:
        gap = _widest(Counter(results[:length]), Counter(results[length:]), silence)
        if gap and gap.surprise > limit:
            return (
                f"said '{test.results[gap.result].name}' of {gap.ours:.1%} of the last "
                f"{length:,} cases, against {gap.theirs:.1%} before. It may have drifted."
            )
    return None


def _odd_ones(
    test: Test, by_origin: Mapping[str, Series], limit: float
) -> Iterator[tuple[str, str]]:
    """The oddest is set aside before the next is judged, or it would make the others look odd."""
    counts = {o: Counter(s.results) for o, s in by_origin.items() if len(s.results) >= ENOUGH}
    everyone = Counter(result for series in by_origin.values() for result in series.results)
    for _ in range(min(len(counts), 20)):
        gaps = {o: gap for o, own in counts.items() if (gap := _widest(own, everyone - own))}
        if not gaps:
            return
        origin = max(gaps, key=lambda o: (round(gaps[o].surprise, 6), -counts[o].total(), o))
        if (gap := gaps[origin]).surprise <= limit:
            return
        everyone -= counts.pop(origin)
        yield (
            origin,
            (
                f"says '{test.results[gap.result].name}' of {gap.ours:.1%} of its cases, where the "
                f"other origins do of {gap.theirs:.1%}."
            ),
        )


def _widest(ours: Counter[str], theirs: Counter[str], but: str | None = None) -> _Gap | None:
    sizes = np.array([ours.total(), theirs.total()])
    gaps = []
    for result in sorted((ours.keys() | theirs.keys()) - {but}) if sizes.all() else ():
        hits = np.array([ours[result], theirs[result]])
        odds = (hits + 0.5) / (sizes - hits + 0.5)
        if odds.max() > MATERIAL * odds.min():
            share = hits.sum() / sizes.sum()
            seen, expected = [*hits, *(sizes - hits)], [*(sizes * share), *(sizes * (1 - share))]
            gaps.append(_Gap(float(surprise(seen, expected)), result, *(hits / sizes).tolist()))
    return max(gaps, key=lambda gap: (round(gap.surprise, 6), gap.ours), default=None)
