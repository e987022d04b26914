"""A table as it was sent, turned into what learning counts over."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from deciban.learning.history import UNSEEN, History
from deciban.learning.origins.ratings import NOBODY, Coded, Ratings, numbered
from deciban.schemas.learning import TableDocument, TestColumnDocument, places_in
from deciban.weighing.joint import Array


@dataclass(frozen=True)
class _Reports:
    """Of one test. UNSEEN is no origin."""

    cases: Array
    origins: Array
    results: Array

    @classmethod
    def of(cls, column: TestColumnDocument, by_report: bool) -> "_Reports":
        results = places_in(column["rows"])
        cases, origins = np.arange(len(results)), np.full(len(results), UNSEEN)
        if by_report:
            cases, origins = places_in(column["cases"]), places_in(column["origins"])
        filled = results != UNSEEN
        return cls(cases[filled], origins[filled], results[filled])


def history_of(table: TableDocument, hypotheses: Sequence[str], outcomes: Array) -> History:
    """Every case, with each test's first result. `outcomes` has UNSEEN where none is known."""
    tests = table["tests"]
    codes = np.full((len(outcomes), len(tests)), UNSEEN, np.int16)
    for place, column in enumerate(tests.values()):
        reports = _Reports.of(column, "origins" in table)
        cases, first = np.unique(reports.cases, return_index=True)
        codes[cases, place] = reports.results[first]
    return History(hypotheses, list(tests), [c["values"] for c in tests.values()], codes, outcomes)


def ratings_of(table: TableDocument, hypotheses: Sequence[str], outcomes: Array) -> Ratings:
    tests, origins = table["tests"], [*table.get("origins", ()), NOBODY]
    reports = [_Reports.of(column, "origins" in table) for column in tests.values()]
    results = Coded.of([result for column in tests.values() for result in column["values"]])
    starts = np.cumsum([0, *(len(column["values"]) for column in tests.values())])
    places = np.concatenate(
        [start + one.results for start, one in zip(starts, reports, strict=False)]
    )
    segments = table.get("segments")
    return Ratings(
        hypotheses,
        numbered(np.concatenate([one.cases for one in reports]).astype(int), len(outcomes)),
        Coded(np.repeat(np.arange(len(tests)), [len(one.cases) for one in reports]), list(tests)),
        Coded(np.concatenate([one.origins for one in reports]).astype(int) % len(origins), origins),
        Coded(results.codes[places], results.names),
        outcomes,
        Coded(places_in(segments["rows"]), segments["values"]) if segments else None,
    )
