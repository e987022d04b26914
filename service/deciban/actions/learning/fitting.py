"""Fitting a proposal: from labelled cases to drafts of tests and a policy, with a report."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from deciban.actions.access.permissions import NOBODY
from deciban.actions.catalog import lookup
from deciban.actions.catalog.publishing import Draft, publish
from deciban.actions.learning import samples
from deciban.actions.learning.fit_results import FitResult
from deciban.actions.learning.kept_tests import tests_to_keep
from deciban.actions.learning.samples import Sample
from deciban.actions.service import Service
from deciban.learning import limits
from deciban.learning.choosing import choose
from deciban.learning.drafts import draft_prior, draft_test, starting_actions
from deciban.learning.history import History
from deciban.learning.ratios import observed_ratios
from deciban.learning.scores import Scores, scores
from deciban.schemas.learning import ProposalRequest
from deciban.schemas.problems import Problem
from deciban.schemas.requests import load
from deciban.storage.catalog import Catalog
from deciban.weighing.documents import PolicyDocument, TestDocument
from deciban.weighing.evidence import Evidence
from deciban.weighing.names import fold, listed
from deciban.weighing.observations import Observation
from deciban.weighing.policies import Policy, Prior


@dataclass(frozen=True)
class Fitted:
    result: FitResult
    refusal: str | None = None


def fit_proposal(service: Service, name: str, request: ProposalRequest) -> Fitted:
    catalog = service.catalog()
    current = catalog.policy(fold(name)) if fold(name) in catalog.policies else None
    result: FitResult = {}
    asked = request.hypothesis
    try:
        if current and asked and fold(asked) != fold(current.hypotheses[0]):
            raise Problem(422, f"The policy's probability is already of '{current.hypotheses[0]}'.")
        if request.table:
            sample = samples.from_table(request.table, request, current)
        else:
            policy = lookup.policy_named(catalog, name)
            sample = samples.from_stored(service, catalog, policy, request)
        result["labelling"] = sample.labelling
        result |= _proposal(service, catalog, name, current, sample, request.prior)
    except Problem as problem:
        return Fitted(result, problem.detail)
    return Fitted(result)


def _proposal(
    service: Service,
    catalog: Catalog,
    name: str,
    current: Policy | None,
    sample: Sample,
    stated_prior: float | None,
) -> FitResult:
    history, left_out = _usable(sample)
    kept = tests_to_keep(service, catalog, fold(name), history)
    tests = {}
    for place, test in enumerate(history.tests):
        if test not in kept:
            before = _published(catalog, fold(test))
            if sample.bins.get(test):
                before = {**before, "bins": sample.bins[test]}
            tests[test] = _checked(test, draft_test(history, place, sample.origin, before))

    choice = choose(history)
    prior = draft_prior(history, sample.origin, stated_prior)
    policy: PolicyDocument = {"hypotheses": list(history.hypotheses), "prior": prior}
    if current:
        policy = {**catalog.versions.policy_document(current.key, current.version), "prior": prior}
    policy["joint"] = choice.joint
    notes = [*choice.notes, *_notes(catalog, history, list(tests), sample.bins)]
    # A test that is kept has other ratios than were learned, so the policy must carry its own.
    if choice.model == "plain" and not kept:
        del policy["joint"]
        if current and (current.groups or any(test.get("given") for test in tests.values())):
            notes.append("`groups` and `given` still apply. The proposed score leaves them out.")
    if not current:
        start = starting_actions(history.hypotheses, prior, sample.first_is_meant)
        policy["default_action"], policy["thresholds"] = start.default_action, start.thresholds
        notes.append(start.in_words)
    else:
        policy["default_action"] = current.default_action  # under costs it may follow the prior
        if current.segments:
            notes.append("The segments keep their own priors.")
    unlisted = [
        test for test in history.tests if not (current and fold(test) in current.test_costs)
    ]
    policy["tests"] = {**policy.get("tests", {}), **{test: {} for test in unlisted}}
    policy = load(PolicyDocument, policy)
    drafts = [*(Draft("test", *test) for test in tests.items()), Draft("policy", name, policy)]
    publish(service, NOBODY, drafts, dry_run=True)

    at_base_rates = stated_prior is not None
    as_it_is = _current_scores(catalog, current, history, at_base_rates) if current else None
    return {
        "drafts": {"tests": tests, "policy": policy},
        "bases": {
            "tests": {test: catalog.tests.get(fold(test), 0) for test in tests},
            "policy": current.version if current else 0,
        },
        "report": {
            "cases": len(history),
            "outcomes": dict(zip(history.hypotheses, history.totals.tolist(), strict=True)),
            "model": choice.model,
            "prior": prior,
            "notes": notes,
            "held_out": {
                "proposed": choice.scores,
                "plain": choice.plain_scores,
                "current": as_it_is,
            },
            "tests": [
                {
                    "test": test,
                    "cases": int(history.counts[place].sum()),
                    "results": observed_ratios(history, place),
                    "kept": kept.get(test),
                }
                for place, test in enumerate(history.tests)
            ],
            "overlaps": choice.overlaps,
            "left_out": left_out,
        },
    }


def _usable(sample: Sample) -> tuple[History, dict[str, str]]:
    """The history less the tests that can show nothing, and the reasons."""
    history, left_out = sample.history, dict(sample.left_out)
    if sample.labelling["lopsided"]:
        raise Problem(422, sample.labelling["lopsided"])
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


def _notes(
    catalog: Catalog, history: History, drafted: list[str], binned: Container[str]
) -> Iterator[str]:
    replaced = [test for test in drafted if fold(test) in catalog.tests]
    if replaced:
        yield f"Activating replaces the accuracy of the published {listed(replaced)}."
    if reused := [t for t in replaced if t in binned and catalog.test(fold(t)).bins]:
        yield f"The published bins of {listed(reused)} were kept. Check that they still suit."
    for test, results, counts in zip(history.tests, history.results, history.counts, strict=True):
        if counts.sum() >= 50 and (np.count_nonzero(counts, axis=1) <= 1).all():
            yield f"'{test}' was never wrong. Check that it is known before the outcome is."
        if test in replaced:
            old, seen = catalog.test(fold(test)).results, set(map(fold, results))
            if lost := [r.name for key, r in old.items() if r.stated and key not in seen]:
                yield f"'{test}' will no longer accept {listed(lost)}, which no case had."


def _current_scores(
    catalog: Catalog, policy: Policy, history: History, at_base_rates: bool
) -> Scores:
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
    return scores(np.array(posteriors)[pattern_of], history.outcomes)


def _published(catalog: Catalog, test: str) -> Mapping[str, object]:
    """The current version's document, or an empty one."""
    version = catalog.tests.get(test)
    return catalog.versions.test_document(test, version) if version else {}


def _checked(name: str, draft: Mapping[str, object]) -> TestDocument:
    try:
        return load(TestDocument, draft)
    except Problem as problem:
        detail = f"The test '{name}' cannot take the results learned. {problem.detail}"
        raise Problem(422, detail) from None
