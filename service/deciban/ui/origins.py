"""The origins that a test gives an accuracy of their own, few enough to show."""

from dataclasses import dataclass
from math import log

from deciban.explaining.power import describe_results
from deciban.schemas.tests import build_test
from deciban.weighing.documents import TestDocument
from deciban.weighing.names import fold

_MOST = 24
_MOST_RESULTS = 4


@dataclass(frozen=True)
class Origin:
    name: str
    ratios: list[float]
    """For each of the results shown."""


@dataclass(frozen=True)
class OwnAccuracies:
    results: list[str]
    usual: list[float]
    matching: int
    weakest: list[Origin]
    """All that match, unless there are too many."""
    strongest: list[Origin]


def own_accuracies(document: TestDocument, search: str = "") -> OwnAccuracies:
    """Weakest first, of those whose names contain `search`."""
    test = build_test("", 0, document)
    usual = {name: one["likelihood_ratio"] for name, one in describe_results(test).items()}
    results = sorted(usual, key=lambda name: -abs(log(usual[name])))[:_MOST_RESULTS]
    even = (0.0,) * len(test.hypotheses)

    def origin(name: str) -> Origin:
        own = (test.result_from(fold(name), fold(result)) for result in results)
        return Origin(name, [result.likelihood_ratio(even) for result in own])

    def strength(one: Origin) -> float:
        """A ratio on the wrong side of 1 counts against it."""
        pairs = zip(one.ratios, results, strict=True)
        return sum(log(ratio) * log(usual[result]) for ratio, result in pairs)

    names = (name for name in document.get("origins", ()) if fold(search) in fold(name))
    found = sorted(map(origin, names), key=strength)
    ends = (found, []) if len(found) <= _MOST else (found[: _MOST // 2], found[-_MOST // 2 :])
    return OwnAccuracies(results, [usual[name] for name in results], len(found), *ends)
