"""Which tests, results, segments and outcomes a policy accepts.

A reporter's key may not read tests or policies, but any key may evaluate. So each distinct finding
is tried once in an evaluation, and the service's own rules and words do the checking.
"""

from functools import lru_cache
from secrets import token_hex

from deciban.cli.tables import column_key
from deciban.client import Client, Problem
from deciban.schemas.problems import Fault
from deciban.weighing.names import fold
from deciban.weighing.tests import INCONCLUSIVE

Reading = str | float
"""A result's name, or a value for a test with bins."""

ANY_TIME = "2000-01-01T00:00:00Z"
REMEMBERED = 65_536


class Vocabulary:
    def __init__(self, client: Client, policy: str) -> None:
        self._client = client
        blank = client.evaluate(policy)
        self.policy = blank["policy"]
        self.hypotheses = {fold(name): name for name in blank["probabilities"]}
        self.refusal = lru_cache(REMEMBERED)(self._refusal)
        self.test_named = lru_cache(REMEMBERED)(self._test_named)
        self.results = lru_cache(REMEMBERED)(self._results)
        self.result_for = lru_cache(REMEMBERED)(self._result_for)
        self.segment_refusal = lru_cache(REMEMBERED)(lambda name: self._try(segment=name))

    def takes_values(self, test: str) -> bool:
        return not self.refusal(test, 0.0)

    def _results(self, test: str) -> set[str]:
        """The refusal of a result that no test has lists those that this one does."""
        fault = self._fault(findings={test: token_hex()}, observed_at=ANY_TIME)
        return set(map(fold, fault.get("choices", ()) if fault else ()))

    def _result_for(self, test: str, value: float) -> str:
        reply = self._client.evaluate(self.policy, findings={test: value}, observed_at=ANY_TIME)
        return reply["reports"][0]["result"]

    def _test_named(self, name: str) -> str:
        """The heading `Card Velocity` finds the test `card-velocity`. If none fits, it is kept."""
        spellings = [name, *(column_key(name).replace("_", joint) for joint in "_- ")]
        return next((test for test in spellings if not self.refusal(test, INCONCLUSIVE)), name)

    def _refusal(self, test: str, reading: Reading, timed: bool = True) -> str:
        return self._try(findings={test: reading}, observed_at=ANY_TIME if timed else None)

    def _try(self, **evidence: object) -> str:
        fault = self._fault(**evidence)
        return fault["detail"] if fault else ""

    def _fault(self, **evidence: object) -> Fault | None:
        try:
            self._client.evaluate(self.policy, **evidence)
        except Problem as problem:
            if not problem.errors:
                raise
            return problem.errors[0]
        return None
