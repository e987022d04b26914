"""Learning each test's accuracy from outcomes, and how the tests depend on one another."""

from collections.abc import Iterator

import numpy as np

from deciban.actions.learning.fit_results import HeldOutScores, ProposalReport
from deciban.actions.learning.lessons import Lesson, Start
from deciban.actions.learning.samples import Sample
from deciban.learning import limits
from deciban.learning.choosing import choose
from deciban.learning.drafts import (
    counted_accuracy,
    counted_prior,
    draft_test,
    is_learned,
    stated_prior,
)
from deciban.learning.history import History
from deciban.learning.ratios import observed_ratios
from deciban.learning.scores import losses, scores, verdict_of
from deciban.schemas.problems import Problem
from deciban.storage.catalog import Catalog
from deciban.weighing.evidence import Evidence
from deciban.weighing.joint import Array
from deciban.weighing.names import fold, listed
from deciban.weighing.observations import Observation
from deciban.weighing.policies import Policy, Prior


def learn_by_findings(start: Start) -> Lesson:
    sample, current = start.sample, start.current
    history, left_out = _usable(sample)
    before, tests = start.tests_before(history.tests), {}
    for place, test in enumerate(history.tests):
        basis = f"{history.counts[place].sum():,} cases in {sample.origin}"
        accuracy = counted_accuracy(history, place)
        draft = draft_test(accuracy, history.hypotheses, basis, before.get(test))
        if (
            sample.has_rivals
            and test in before
            and is_learned(before[test]["provenance"]["reference"])
        ):
            draft.pop("origins", None)  # treating them alike has now done better
            draft.pop("damping", None)
        tests[test] = start.finished(test, draft, before.get(test))

    choice, prior = choose(history), counted_prior(history, sample.origin)
    if start.stated_prior is not None:
        prior = stated_prior(history.hypotheses, history.prior, start.stated_prior, sample.origin)
    notes = [*choice.notes, *_notes(history)]
    if kept := [name for name, test in tests.items() if test.get("origins")]:
        notes.append(f"The origins that {listed(kept)} names keep their own accuracy.")
    declared = current and (current.groups or any(test.get("given") for test in tests.values()))
    if choice.model == "plain" and declared:
        notes.append("`groups` and `given` still apply. The proposed score leaves them out.")
    held_out: HeldOutScores = {
        "proposed": choice.scores,
        "plain": choice.plain_scores,
        "current": None,
    }
    if current:
        as_it_is = _posteriors(start.catalog, current, history, start.stated_prior is not None)
        held_out["current"] = scores(as_it_is, history.outcomes)
        held_out["verdict"] = verdict_of(losses(as_it_is, history.outcomes), choice.losses)
    report: ProposalReport = {
        "cases": len(history),
        "outcomes": dict(zip(history.hypotheses, history.totals.tolist(), strict=True)),
        "model": choice.model,
        "prior": prior,
        "notes": notes,
        "held_out": held_out,
        "tests": [
            {
                "test": test,
                "cases": int(history.counts[place].sum()),
                "results": observed_ratios(history, place),
            }
            for place, test in enumerate(history.tests)
        ],
        "overlaps": choice.overlaps,
        "left_out": left_out,
    }
    return Lesson(tests, report, None if choice.model == "plain" else choice.joint)


def _usable(sample: Sample) -> tuple[History, dict[str, str]]:
    """The history less the tests that can show nothing, and the reasons."""
    history, left_out = sample.history, dict(sample.left_out)
    if np.count_nonzero(history.totals) < 2:
        seen = listed(h for h, n in zip(history.hypotheses, history.totals, strict=True) if n)
        raise Problem(
            422,
            f"Too little data: learning takes cases of at least two outcomes, and the "
            f"{len(history):,} with an outcome have {seen}.",
        )
    for test, counts in zip(history.tests, history.counts, strict=True):
        if counts.any(axis=1).sum() < 2:
            left_out[test] = (
                "It is constant among the cases with an outcome. If it is reported only when it "
                "fires, give it an `if_absent` in the policy."
            )
        elif counts.any(axis=0).sum() < 2:
            left_out[test] = "It was reported under only one outcome."
    history = history.with_tests([p for p, t in enumerate(history.tests) if t not in left_out])
    if not history.tests:
        reasons = "".join(f" '{test}': {why}" for test, why in list(left_out.items())[:5])
        raise Problem(422, f"There is no test to learn from.{reasons}")
    if (findings := sum(map(len, history.results))) > limits.FINDINGS:
        detail = (
            f"The tests have {findings:,} results in all, and the limit is {limits.FINDINGS:,}."
        )
        raise Problem(422, f"{detail} Leave out those with the most.")
    return history, left_out


def _notes(history: History) -> Iterator[str]:
    for test, counts in zip(history.tests, history.counts, strict=True):
        if counts.sum() >= 50 and (np.count_nonzero(counts, axis=1) <= 1).all():
            yield f"'{test}' was never wrong. Check that it is known before the outcome is."


def _posteriors(catalog: Catalog, policy: Policy, history: History, at_base_rates: bool) -> Array:
    """A stated prior means that the cases are no random sample, so their own mix is used."""
    prior = Prior(tuple(np.log(history.prior).tolist()), "") if at_base_rates else policy.prior
    tests = catalog.fitting(policy)
    known = [
        {
            code: Observation(1, "", key, result, 1, [], 1, None)
            for code, result in enumerate(map(fold, results))
            if key in tests and result in tests[key].results
        }
        for key, results in zip(map(fold, history.tests), history.results, strict=True)
    ]
    patterns, pattern_of = np.unique(history.codes, axis=0, return_inverse=True)
    posteriors = []
    for codes in patterns:
        found = filter(None, map(dict.get, known, codes.tolist()))
        posteriors.append(Evidence(policy, prior, tests, found).weighing.posterior)
    weighed: Array = np.array(posteriors)[pattern_of]
    return weighed
