"""From weighed cases to a history."""

from array import array
from collections.abc import Mapping, Sequence

import numpy as np

from deciban.learning import limits
from deciban.learning.history import UNSEEN, History, in_natural_order
from deciban.weighing.tests import Test
from deciban.weighing.weigh import Weighing, given_for


def findings_of(weighing: Weighing, as_declared: bool = False) -> dict[str, str]:
    """Each test's first result. The strongest of several would overstate how often it fires.

    `as_declared` leaves out those that a `given` or an origin's own accuracy weighs.
    """
    findings = {}
    for key, tally in weighing.tallies.items():
        for one in tally.observations:
            result = tally.test.results[one.result]
            if result.stated and not (
                as_declared
                and (
                    tally.result_of(one) is not result
                    or given_for(tally.test, one.result, weighing.tallies)
                )
            ):
                findings[key] = one.result
                break
    return findings


class Tabulation:
    """Gathers cases one at a time, at a few bytes a finding."""

    def __init__(self) -> None:
        self._outcomes = array("h")
        self._cases: dict[str, dict[str, array[int]]] = {}

    def add(self, findings: Mapping[str, str], outcome: int) -> None:
        for test, result in findings.items():
            by_result = self._cases.setdefault(test, {})
            by_result.setdefault(result, array("i")).append(len(self._outcomes))
        self._outcomes.append(outcome)

    def history(self, hypotheses: Sequence[str], tests: Mapping[str, Test]) -> History:
        """Within the limits, it keeps the tests most reported and the cases first added."""
        by_use = sorted(self._cases, key=lambda key: -sum(map(len, self._cases[key].values())))
        keys = sorted(by_use[: limits.TESTS])
        size = min(len(self._outcomes), limits.CELLS // max(len(keys), 1))
        codes = np.full((size, len(keys)), UNSEEN, np.int16)
        results = []
        for column, key in enumerate(keys):
            test, seen = tests[key], self._cases[key]
            ordered = dict.fromkeys([*(bin_.result for bin_ in test.bins), *in_natural_order(seen)])
            present = [result for result in ordered if result in seen]
            for code, result in enumerate(present):
                cases = np.array(seen[result])
                codes[cases[cases < size], column] = code
            results.append([test.results[result].name for result in present])
        outcomes = np.array(self._outcomes[:size], int)
        return History(hypotheses, [tests[key].name for key in keys], results, codes, outcomes)
