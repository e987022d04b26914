"""One case's evidence as it changes. Serving, evaluating and replay all go through this."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from math import isclose
from typing import Literal

from deciban.weighing.assessment import Assessment, assess
from deciban.weighing.flags import Flag, FlagKind, flag_kinds, flags_on
from deciban.weighing.observations import (
    Label,
    Observation,
    Report,
    assumption,
    latest_of_echoes,
)
from deciban.weighing.odds import as_ratio
from deciban.weighing.policies import Policy, Prior
from deciban.weighing.rules import LATEST, Rules
from deciban.weighing.tallies import Origins, Tally
from deciban.weighing.tests import Test
from deciban.weighing.weigh import Weighing, tally_of, weigh

Ending = Literal["expired", "retracted"]
ReportStatus = Literal["standing", "superseded", Ending]


@dataclass(slots=True)
class Step:
    """What one report did when it arrived."""

    status: ReportStatus
    likelihood_ratio: float
    applied_ratio: float
    flags: Sequence[Flag] = ()


@dataclass(slots=True)
class Named:
    """What the policy and its tests say of the case's sources and origins, by their labels."""

    independent_sources: set[Label] = field(default_factory=set)
    origins: Origins = field(default_factory=Origins)


class Evidence:
    """`tests` are fitted to the policy's hypotheses, and include all that it assumes if absent."""

    def __init__(
        self,
        policy: Policy,
        prior: Prior,
        tests: dict[str, Test],
        observations: Iterable[Observation] = (),
        named: Named | None = None,
        *,
        rules: Rules = LATEST,
    ) -> None:
        self.rules = rules
        self.policy = policy
        self.prior = prior
        self.tests = tests
        self.named = named or Named()
        # Superseded observations are kept, since retracting a later one brings them back.
        self.observations: dict[str, list[Observation]] = {key: [] for key in policy.if_absent}
        for observation in observations:
            self.observations.setdefault(observation.test, []).append(observation)
        self._tallied: dict[str, Tally] = {}
        self._stale = dict.fromkeys(self.observations)
        self._weighing: Weighing | None = None
        self._put_in_order()

    @property
    def weighing(self) -> Weighing:
        if self._weighing is None:
            self._weighing = weigh(self.rules, self.policy, self.prior, self._tallies)
        return self._weighing

    def assess(self) -> Assessment:
        return assess(self.policy, self.prior, self.weighing)

    def include(self, test: Test, report: Report, now: int) -> Observation | None:
        """Count a report without working out its step. None if it has lapsed or is superseded."""
        self.tests[test.key] = test
        if test.has_lapsed(report.observed_at, now):
            return None
        observation = self.rules.observe(test, self.observations.setdefault(test.key, []), report)
        if observation and observation.number == report.number:  # a copy changes no weight
            self._retally(test.key)
            if test.latest_wins or test.key in self.policy.if_absent:
                self._put_in_order()
        return observation

    def add(self, test: Test, report: Report, now: int) -> Step:
        result = test.result_from(self.named.origins.names.get(report.origin), report.result)
        ratio = result.likelihood_ratio(self.prior.vector)
        before = self.weighing.log_odds
        observation = self.include(test, report, now)
        applied = as_ratio(self.weighing.log_odds - before)
        if isclose(applied, ratio, rel_tol=1e-13):
            applied = ratio  # 18, not the 17.999999999999996 that comes back from log space
        if observation and self.stands(observation):
            return Step("standing", ratio, applied, self.flags(observation, report.number))
        if test.has_lapsed(report.observed_at, now):
            return Step("expired", ratio, 1.0)
        return Step("superseded", ratio, applied)

    def restate(self, test: str, origins: Collection[Label], reports: Iterable[Report]) -> None:
        """Start these origins over from the reports that remain, as if no others were sent."""
        again: list[Observation] = []
        for report in reports:
            self.rules.observe(self.tests[test], again, report)
        others = [one for one in self.observations.get(test, ()) if one.origin not in origins]
        self.observations[test] = sorted(others + again, key=lambda one: one.number)
        self._retally(test)
        self._put_in_order()

    def stands(self, observation: Observation) -> bool:
        return observation in self._tallies[observation.test].observations

    def standing(self) -> list[Observation]:
        """In order of arrival, without the assumed results."""
        found = [o for tally in self._tallies.values() for o in tally.observations if o.number]
        return sorted(found, key=lambda observation: observation.number)

    def all_observations(self) -> list[Observation]:
        return [observation for known in self.observations.values() for observation in known]

    def flags(self, observation: Observation, report_number: int) -> list[Flag]:
        if report_number != observation.number:
            return [Flag("duplicate", observation)]
        return flags_on(observation, self.policy, self.weighing, self.named.independent_sources)

    def flag_kinds(self) -> set[FlagKind]:
        """Every kind of flag on a standing report."""
        return flag_kinds(self.policy, self.weighing, self.named.independent_sources)

    def next_expiry(self) -> int | None:
        times = [
            self.tests[key].expiry(observation.observed_at) or 0
            for key, known in self.observations.items()
            if self.tests[key].expires_after is not None
            for observation in known
        ]
        return min(times, default=None)

    def supposing(self, test: Test, observations: Sequence[Observation]) -> Weighing:
        """The weighing if one test's observations were these. Changes nothing."""
        tallies = dict(self._tallies)
        self._put(tallies, test, observations)
        return weigh(self.rules, self.policy, self.prior, tallies)

    @property
    def _tallies(self) -> dict[str, Tally]:
        """Made when they are needed, so that an evaluation tallies each test only once."""
        if self._stale:
            for key in self._stale:
                self._put(self._tallied, self.tests[key], self.observations[key])
            self._stale.clear()
        return self._tallied

    def _retally(self, key: str) -> None:
        self._stale[key] = None
        self._weighing = None

    def _put_in_order(self) -> None:
        """A flag names the first match. That must not depend on how the evidence got here."""
        ranked = sorted([(t.observations[0].number, k, t) for k, t in self._tallies.items()])
        self._tallied = {key: tally for _, key, tally in ranked}

    def _put(self, tallies: dict[str, Tally], test: Test, known: Sequence[Observation]) -> None:
        if test.latest_wins:
            known = self.rules.latest(test, known)
            if test.echoes:
                known = latest_of_echoes(test, known, self.named.origins.names)
        if not known and test.key in self.policy.if_absent:
            known = [assumption(test.key, self.policy.if_absent[test.key])]
        if known:
            tallies[test.key] = tally_of(self.rules, test, known, self.named.origins)
        else:
            tallies.pop(test.key, None)
