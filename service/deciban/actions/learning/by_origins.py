"""Learning each origin's accuracy, their overlap and their echoes, with few outcomes or none."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from deciban.actions.learning.fit_results import HeldOutScores, ProposalReport, ProposedTest
from deciban.actions.learning.lessons import Lesson, Start
from deciban.explaining.wording import counted
from deciban.learning.drafts import prior_of, stated_prior
from deciban.learning.origins.drafts import draft_with_origins
from deciban.learning.origins.held_out import HeldOut
from deciban.learning.origins.identifying import NotIdentified
from deciban.learning.origins.learn import learn_origins
from deciban.learning.origins.ratings import Ratings, meanings_of
from deciban.learning.ratios import ObservedRatio
from deciban.learning.scores import losses, scores, verdict_of
from deciban.learning.standings import MOST_LISTED, echoes_of, standings_of
from deciban.schemas.problems import Problem
from deciban.schemas.tests import build_test
from deciban.weighing.documents import TestDocument
from deciban.weighing.evidence import Evidence
from deciban.weighing.joint import Array
from deciban.weighing.names import fold
from deciban.weighing.observations import Report
from deciban.weighing.policies import Policy, Prior
from deciban.weighing.tests import YES_NO, Test


def learn_by_origins(start: Start) -> Lesson:
    ratings, left_out = _usable(start)
    hypotheses, origin = ratings.hypotheses, start.sample.origin
    before = start.tests_before(ratings.test.names)
    published = {name: start.built(name, one) for name, one in before.items()}
    ratings = replace(
        ratings,
        meanings={n: meanings_of(t) for n, t in published.items() if t},
        positive=_positive(start),
    )
    try:
        learned = learn_origins(ratings)
    except NotIdentified as error:
        raise Problem(422, str(error)) from None
    model, standings = learned.model, learned.scoreboard.standings
    shares, tests, shown = np.array(model.prior), {}, []
    for name, test in model.tests.items():
        own = ratings.of_tests([name]).in_order()
        cases = {one.origin: one.cases for one in standings if one.test == name}
        basis = f"{len(own.outcomes):,} cases in {origin}"
        draft = draft_with_origins(test, hypotheses, basis, before.get(name), cases)
        tests[name] = start.finished(name, draft, before.get(name))
        shown.append(_proposed(build_test(name, 0, tests[name]), own, shares))

    basis = f"{len(ratings.outcomes):,} cases in {origin}, {ratings.known.sum():,} with an outcome"
    prior, segments = prior_of(hypotheses, shares, f"Estimated from {basis}"), {}
    if start.stated_prior is not None:
        prior = stated_prior(hypotheses, shares, start.stated_prior, origin)
    else:
        for segment, vector in model.segment_priors.items():
            segments[segment] = prior_of(hypotheses, np.array(vector), f"Estimated from {origin}")
    notes = list(learned.notes)
    if names := _names_in(tests):
        notes.append(f"Activating publishes {counted(len(names), 'origin')} by name, for good.")
    totals = np.bincount(ratings.outcomes[ratings.known], minlength=len(hypotheses))
    report: ProposalReport = {
        "cases": len(ratings.outcomes),
        "outcomes": dict(zip(hypotheses, totals.tolist(), strict=True)),
        "model": "origins",
        "prior": prior,
        "notes": notes,
        "held_out": _scores(start, ratings, learned.held_out, shares) if learned.held_out else None,
        "tests": shown,
        "overlaps": [],
        "left_out": left_out,
        "sources": standings_of(learned.scoreboard)[:MOST_LISTED],
        "echoes": list(echoes_of(learned.scoreboard)),
    }
    return Lesson(tests, report, segments=segments)


def _positive(start: Start) -> int | None:
    """As for a test that does not say what it `detects`: never the harmless hypothesis."""
    names = [fold(name) for name in start.sample.history.hypotheses]
    if set(names) == set(YES_NO):
        return names.index("yes")
    harmless_first = start.current and start.current.default_is_for_first
    return None if harmless_first or not start.sample.first_is_meant else 0


def _usable(start: Start) -> tuple[Ratings, dict[str, str]]:
    ratings, left_out = start.sample.ratings(), dict(start.sample.left_out)
    for code, test in enumerate(ratings.test.names):
        if len(np.unique(ratings.result.codes[ratings.test.codes == code])) < 2:
            left_out[test] = (
                "It is constant. If it is reported only when it fires, give it an `if_absent` in "
                "the policy."
            )
    return ratings.of_tests(set(ratings.test.names) - left_out.keys()).in_order(), left_out


def _names_in(tests: Mapping[str, TestDocument]) -> set[str]:
    echoes = [echo["origins"] for test in tests.values() for echo in test.get("echoes", ())]
    return set().union(*echoes, *(test.get("origins", ()) for test in tests.values()))


def _proposed(test: Test, ratings: Ratings, prior: Array) -> ProposedTest:
    """The ratios are those of a usual origin, and the counts are of reports with an outcome."""
    outcomes, results = ratings.outcomes[ratings.case.codes], dict[str, ObservedRatio]()
    for code, name in enumerate(ratings.result.names):
        rates = np.array(test.results[fold(name)].rates)
        favoured = 0 if len(rates) == 2 else int(rates.argmax())
        rest = np.average(np.delete(rates, favoured), weights=np.delete(prior, favoured))
        counts = np.bincount(outcomes[ratings.result.codes == code] + 1, minlength=len(rates) + 1)
        results[name] = {
            "hypothesis": ratings.hypotheses[favoured],
            "likelihood_ratio": float(rates[favoured] / rest),
            "interval": None,
            "counts": dict(zip(ratings.hypotheses, counts[1:].tolist(), strict=True)),
        }
    return {"test": test.name, "cases": len(ratings.outcomes), "results": results}


def _scores(start: Start, ratings: Ratings, held_out: HeldOut, shares: Array) -> HeldOutScores:
    found: HeldOutScores = {
        "proposed": held_out.learned.scores,
        "plain": held_out.plain.scores,
        "current": None,
    }
    if policy := start.current:
        scored = ratings.of_cases(np.isin(ratings.case.names, list(held_out.losses)))
        # A stated prior means that the cases are no random sample, so their own mix is used.
        mix = None if start.stated_prior is None else Prior(tuple(np.log(shares).tolist()), "")
        as_it_is = _posteriors(policy, start.catalog.fitting(policy), scored, mix)
        proposed = np.array([held_out.losses[case] for case in scored.case.names])
        found["current"] = scores(as_it_is, scored.outcomes)
        found["verdict"] = verdict_of(losses(as_it_is, scored.outcomes), proposed)
    return found


def _posteriors(
    policy: Policy, tests: dict[str, Test], ratings: Ratings, prior: Prior | None
) -> Array:
    priors = [policy.prior] * len(ratings.outcomes)
    if segments := ratings.segments:
        by_code = [
            *(policy.segments.get(fold(n), policy.prior) for n in segments.names),
            policy.prior,
        ]
        priors = [by_code[code] for code in segments.codes]
    cases = [Evidence(policy, prior or own, tests) for own in priors]
    columns = [
        np.array([fold(name) for name in column.names])[column.codes].tolist()
        for column in (ratings.test, ratings.origin, ratings.result)
    ]
    for number, (case, key, origin, result) in enumerate(
        zip(ratings.case.codes, *columns, strict=True), 1
    ):
        if key in tests and result in tests[key].results:
            evidence = cases[case]
            evidence.named.origins.names[origin] = origin
            evidence.named.origins.independent.update(policy.independent_sources & {origin})
            evidence.include(tests[key], Report(number, "", key, result, origin, None, 0), 0)
    return np.array([evidence.weighing.posterior for evidence in cases])
