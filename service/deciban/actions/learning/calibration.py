"""Checking a policy against what happened."""

from collections import Counter
from collections.abc import Mapping
from functools import partial
from typing import Annotated

import numpy as np

from deciban.actions.catalog import lookup
from deciban.actions.learning.sources import judged
from deciban.actions.learning.stored_cases import StoredCase, StoredCases
from deciban.actions.service import Service
from deciban.learning.alarms import alarms
from deciban.learning.drift import ResultRates, SourceRates
from deciban.learning.findings import Tabulation, findings_of
from deciban.learning.labelling import Label, Labelling, labelling
from deciban.learning.overlaps import OverlappingPair, overlapping_pairs
from deciban.learning.ratios import CheckedTest, declared_against_observed
from deciban.learning.readings import Readings
from deciban.learning.scores import Scores, scores
from deciban.schemas.learning import CalibrationQuery
from deciban.weighing.evidence import Evidence
from deciban.weighing.names import fold
from deciban.weighing.odds import Vector
from deciban.weighing.policies import Policy
from deciban.weighing.tests import Test
from deciban.weighing.weigh import given_for

_UNSCORED: Scores = {
    "log_loss": None,
    "brier": None,
    "sure": 0,
    "sure_but_wrong": 0,
    "reliability": [],
}


class Calibration(Scores):
    """The scores are of what was served. The rest checks the current versions."""

    policy: str
    policy_version: int
    cases: Annotated[int, "Those read, newest first."]
    truncated: Annotated[bool, "Whether there were more than `limit`."]
    scored: Annotated[int, "The newest cases with an outcome, up to `limit`."]
    labelling: Labelling
    tests: Annotated[list[CheckedTest], "Declared against observed accuracy."]
    pairs: Annotated[list[OverlappingPair], "Those that agree more than the policy allows for."]
    result_rates: Annotated[list[SourceRates], "These need no outcomes."]
    alarms: Annotated[list[str], "Everything that looks wrong, in words, with sources first."]
    unchecked: Annotated[list[str], "What could not be checked, and why."]


def calibration(service: Service, name: str, query: CalibrationQuery) -> Calibration:
    catalog = service.catalog()
    policy = catalog.policy(lookup.known(catalog, "policy", name))
    tests, stored = catalog.fitting(policy), StoredCases(service, policy, query, query.limit)
    labels: Counter[Label] = Counter()
    rates, table, readings = ResultRates(), Tabulation(), Readings(policy, tests)
    served: list[Vector] = []
    outcomes: list[int] = []

    def score(one: StoredCase, current: Evidence) -> None:
        one.add_to(readings, current)
        if (outcome := one.outcome_in(policy)) is not None:
            table.add(findings_of(current.weighing, as_declared=True), outcome)
            if one.served.policy.hypotheses == policy.hypotheses:
                served.append(one.served.weighing.posterior)
                outcomes.append(outcome)

    for one in stored:
        current = one.under(policy, tests)
        labels[one.labelled_under] += 1
        for (test, source), result in _first_results(one, current).items():
            rates.add(test, source, result, current.prior)
        score(one, current)
    for one in stored.older_resolved():
        score(one, one.under(policy, tests))

    history = table.history(policy.hypotheses, tests)
    allowed = partial(_allowed_overlap, policy, tests)
    scored = scores(np.array(served), np.array(outcomes)) if outcomes else _UNSCORED
    labelled = labelling(labels)
    checked = declared_against_observed(history, tests)
    pairs = overlapping_pairs(history, allowed) if len(history.tests) > 1 else []
    result_rates = rates.rows(tests)
    of_sources = judged(readings, with_scoreboard=readings.has_rivals)
    named = {(one["test"], *one["origins"]) for one in of_sources["alarms"]}
    return {
        "policy": policy.name,
        "policy_version": policy.version,
        "cases": labels.total(),
        "truncated": stored.truncated,
        "scored": len(outcomes),
        **scored,
        "labelling": labelled,
        "tests": checked,
        "pairs": pairs,
        "result_rates": result_rates,
        "alarms": alarms(
            [alarm["text"] for alarm in of_sources["alarms"]],
            labelled,
            scored["reliability"],
            checked,
            pairs,
            [row for row in result_rates if (row["test"], row["source"]) not in named],
        ),
        "unchecked": of_sources["unchecked"],
    }


def _first_results(one: StoredCase, evidence: Evidence) -> dict[tuple[str, str | None], str]:
    """By test and source. Retests and copies are left out: the first result is why they came."""
    tallies, assumed = evidence.weighing.tallies, evidence.policy.if_absent
    first: dict[tuple[str, str | None], str] = {}
    originals = {(row.test, row.result, row.origin): row for row in reversed(one.reports)}
    for row in sorted(originals.values(), key=lambda row: row.number):
        test = evidence.tests.get(row.test)
        if test and row.result in test.results and test.results[row.result].stated:
            speaker = row.origin if row.origin in test.origins else row.source
            first.setdefault((row.test, None if row.test in assumed else speaker), row.result)
    for key, result in assumed.items():
        first.setdefault((key, None), result)
    return {
        (key, source): result
        for (key, source), result in first.items()
        if not (evidence.tests[key].given and given_for(evidence.tests[key], result, tallies))
    }


def _allowed_overlap(policy: Policy, tests: Mapping[str, Test], *names: str) -> float | None:
    """None where the dependence is measured, in `given` or by the joint model."""
    one, other = keys = [fold(name) for name in names]
    learned = [key for key in keys if policy.joint and key in policy.joint.covers]
    if len(learned) == 2 or any(given.test in keys for key in keys for given in tests[key].given):
        return None
    group = policy.group_of.get(one)
    return group.overlap if group and other in group.tests and not learned else 0.0
