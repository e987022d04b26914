"""The scoreboard of a policy's sources, from its stored cases."""

from collections.abc import Iterator, Sequence
from math import fsum
from typing import Annotated, TypedDict

from deciban.actions.catalog import lookup
from deciban.actions.catalog.suspensions import Suspension, view_of
from deciban.actions.learning.stored_cases import StoredCases
from deciban.actions.service import Service
from deciban.explaining.wording import joined, percent, question
from deciban.learning.drift import has_rates
from deciban.learning.origins.ratings import meanings_of
from deciban.learning.readings import Readings
from deciban.learning.standings import MOST_LISTED, EchoView, StandingView, echoes_of, standings_of
from deciban.learning.trends import ENOUGH, faults_in
from deciban.schemas.learning import CalibrationQuery
from deciban.weighing.names import fold
from deciban.weighing.tests import Test

_SHORTFALL = 0.1
"""By how much an origin's whole interval must lie below the accuracy published for it."""


class SourceAlarm(TypedDict):
    test: str
    origins: Annotated[list[str], "One, unless it is about echoes."]
    text: str


class Judgement(TypedDict):
    items: Annotated[list[StandingView], "Those with an alarm first. At most 1,000."]
    echoes: list[EchoView]
    alarms: Annotated[list[SourceAlarm], "What the published versions do not yet allow for."]
    unchecked: Annotated[list[str], "What could not be checked, and why."]


class Sources(Judgement):
    policy: str
    policy_version: int
    cases: Annotated[int, "Those read, newest first."]
    truncated: Annotated[bool, "Whether there were more than `limit`."]
    suspensions: list[Suspension]


def sources(service: Service, name: str, query: CalibrationQuery) -> Sources:
    catalog = service.catalog()
    policy = catalog.policy(lookup.known(catalog, "policy", name))
    tests, stored = catalog.fitting(policy), StoredCases(service, policy, query, query.limit)
    readings = Readings(policy, tests)
    for cases in stored, stored.older_resolved():
        for one in cases:
            one.add_to(readings, one.under(policy, tests))
    return {
        "policy": policy.name,
        "policy_version": policy.version,
        "cases": len(readings.outcomes),
        "truncated": stored.truncated or readings.is_full,
        **judged(readings, with_scoreboard=bool(readings.series)),
        "suspensions": [view_of(one) for _, one in sorted(catalog.suspensions.items())],
    }


def judged(readings: Readings, with_scoreboard: bool) -> Judgement:
    found: Judgement = {"items": [], "echoes": [], "alarms": [], "unchecked": []}
    if with_scoreboard:
        from deciban.learning.origins.scoreboard import scoreboard  # SciPy, which few need

        board = scoreboard(readings.ratings())
        found["items"], found["echoes"] = standings_of(board), list(echoes_of(board))
        found["unchecked"] += filter(None, [board.unchecked])
    faults = {(fault.test, fault.origin): fault.words for fault in faults_in(readings)}
    for item in found["items"]:
        place = fold(item["test"]), item["origin"] or ""
        item["reports"] = readings.reports.get(place, item["reports"])
        if place not in faults and (words := _shortfall(readings, item)):
            faults[place] = words
    found["alarms"] = [
        *(_alarm(readings.tests[key], origin, words) for (key, origin), words in faults.items()),
        *_echo_alarms(readings, found["echoes"]),
    ]
    found["items"].sort(key=lambda one: (fold(one["test"]), one["origin"]) not in faults)
    del found["items"][MOST_LISTED:], found["alarms"][MOST_LISTED:]
    found["unchecked"] += _unchecked(readings)
    return found


def _alarm(test: Test, origin: str, words: str) -> SourceAlarm:
    return {"test": test.name, "origins": [origin], "text": f"'{origin}' on '{test.name}' {words}"}


def _shortfall(readings: Readings, item: StandingView) -> str | None:
    """Against the accuracy published for it if it has one, and otherwise against the others."""
    policy, test = readings.policy, readings.tests[fold(item["test"])]
    own, meant = test.origins.get(item["origin"] or ""), meanings_of(test)
    for at, hypothesis in enumerate(policy.hypotheses):
        if not (seen := item["by_hypothesis"].get(hypothesis)):
            continue
        words = f"is right in {percent(seen['share'])} of the cases of {question(policy, at)}"
        if own:
            rates = [r.rates[at] for key, r in own.items() if r.rates and meant.get(key) == at]
            if fsum(rates) - seen["interval"][1] > _SHORTFALL:
                return f"{words}, but is published at {percent(fsum(rates))}."
        elif seen["worse"]:
            return f"{words}, against {percent(seen['others'] or 0)} for the other origins."
    if not own and (overall := item["accuracy"]) and overall["worse"]:
        share, others = percent(overall["share"]), percent(overall["others"] or 0)
        return f"is right in {share} of its cases, against {others} for the other origins."
    return None


def _echo_alarms(readings: Readings, echoes: Sequence[EchoView]) -> Iterator[SourceAlarm]:
    for echo in echoes:
        groups = set(map(readings.tests[fold(echo["test"])].echoes.get, echo["origins"]))
        if None in groups or len(groups) > 1:
            names = joined([f"'{origin}'" for origin in echo["origins"]])
            text = f"{names} echo one another on '{echo['test']}': {echo['reason']}"
            yield {"test": echo["test"], "origins": echo["origins"], "text": text}


def _unchecked(readings: Readings) -> Iterator[str]:
    if readings.outcomes and max(readings.outcomes) < 0:
        yield "No case has an outcome, so no probability or ratio was checked against the truth."
    alone, few, silent = [], 0, []
    for key, by_origin in sorted(readings.series.items()):
        test = readings.tests[key]
        few += sum(len(series.cases) < ENOUGH for series in by_origin.values())
        if key in readings.policy.if_absent:
            silent += [f"'{test.name}'"] * (len(by_origin) > 1)
        if not has_rates(test) and (len(by_origin) < 2 or key in readings.policy.if_absent):
            alone.append(f"'{test.name}'")
    if alone:
        yield (
            f"How often each result comes was not checked for {joined(alone)}: there are no rates "
            "to predict it from, and no other origin to compare with."
        )
    if silent:
        yield (
            f"The origins of {joined(silent)} were checked only for drift, since silence does not "
            "say which of them looked at a case."
        )
    if few:
        origins = "One origin has" if few == 1 else f"{few:,} origins have"
        yield f"{origins} fewer than {ENOUGH} cases, which is too few to show most faults."
