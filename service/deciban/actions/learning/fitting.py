"""Fitting a proposal: from labelled cases to drafts of tests and a policy, with a report."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from deciban.actions.catalog import lookup
from deciban.actions.catalog.drafts import Draft
from deciban.actions.catalog.publishing import checked
from deciban.actions.learning import samples
from deciban.actions.learning.fit_results import FitResult, HeldOutScores
from deciban.actions.learning.samples import Sample
from deciban.actions.service import Service
from deciban.learning import limits
from deciban.learning.choosing import choose
from deciban.learning.drafts import draft_prior, draft_test, is_anothers, starting_actions
from deciban.learning.history import History
from deciban.learning.ratios import observed_ratios
from deciban.learning.scores import losses, scores, verdict_of
from deciban.schemas.learning import ProposalRequest
from deciban.schemas.problems import Problem
from deciban.schemas.requests import load
from deciban.storage.catalog import Catalog
from deciban.weighing.documents import PolicyDocument, TestDocument, own_tests_in, with_own_tests
from deciban.weighing.evidence import Evidence
from deciban.weighing.joint import Array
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
        result |= _proposal(catalog, name, current, sample, request.prior)
    except Problem as problem:
        return Fitted(result, problem.detail)
    return Fitted(result)


def _proposal(
    catalog: Catalog,
    name: str,
    current: Policy | None,
    sample: Sample,
    stated_prior: float | None,
) -> FitResult:
    history, left_out = _usable(sample)
    before = _documents(catalog, current, history)
    tests = {}
    for place, test in enumerate(history.tests):
        start: Mapping[str, object] = before.get(test, {})
        if sample.bins.get(test):
            start = {**start, "bins": sample.bins[test]}
        tests[test] = _checked(test, draft_test(history, place, sample.origin, start))

    choice = choose(history)
    prior = draft_prior(history, sample.origin, stated_prior)
    policy: PolicyDocument = {"hypotheses": list(history.hypotheses), "prior": prior}
    if current:
        policy = {**catalog.versions.policy_document(current.key, current.version), "prior": prior}
    policy["joint"] = choice.joint
    notes = [*choice.notes, *_notes(catalog, history, before, sample.bins)]
    if choice.model == "plain":
        del policy["joint"]
        if current and (current.groups or any(test.get("given") for test in tests.values())):
            notes.append("`groups` and `given` still apply. The proposed score leaves them out.")
    if not current:
        first = starting_actions(history.hypotheses, prior, sample.first_is_meant)
        policy["default_action"], policy["thresholds"] = first.default_action, first.thresholds
        notes.append(first.in_words)
    else:
        policy["default_action"] = current.default_action  # under costs it may follow the prior
        if current.segments:
            notes.append("The segments keep their own priors.")
    policy = load(PolicyDocument, with_own_tests(policy, tests, learned=True))
    checked(catalog, [Draft("policy", name, policy)])

    held_out: HeldOutScores = {
        "proposed": choice.scores,
        "plain": choice.plain_scores,
        "current": None,
    }
    if current:
        as_it_is = _posteriors(catalog, current, history, at_base_rates=stated_prior is not None)
        held_out["current"] = scores(as_it_is, history.outcomes)
        held_out["verdict"] = verdict_of(losses(as_it_is, history.outcomes), choice.losses)
    return {
        "drafts": {"tests": {}, "policy": policy},
        "bases": {"tests": {}, "policy": current.version if current else 0},
        "report": {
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


def _documents(
    catalog: Catalog, policy: Policy | None, history: History
) -> dict[str, TestDocument]:
    """The tests that those learned replace or hide, whose other settings they take over."""
    own = {}
    if policy:
        own = own_tests_in(catalog.versions.policy_document(policy.key, policy.version))
    found, spelt = {}, {fold(name): name for name in own}
    for name in history.tests:
        if (key := fold(name)) in spelt:
            found[name] = own[spelt[key]]
        elif key in catalog.tests and catalog.test(key).fitted(tuple(history.hypotheses)):
            shared = catalog.versions.test_document(key, catalog.tests[key])
            if not is_anothers(shared, policy is not None and key in policy.test_costs):
                found[name] = shared
    return found


def _notes(
    catalog: Catalog, history: History, before: Mapping[str, TestDocument], binned: Container[str]
) -> Iterator[str]:
    if hidden := [test for test in history.tests if fold(test) in catalog.tests]:
        yield f"Under this policy, what was learned takes the place of the shared {listed(hidden)}."
    if reused := [name for name, test in before.items() if name in binned and "bins" in test]:
        yield f"The published bins of {listed(reused)} were kept. Check that they still suit."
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


def _checked(name: str, draft: Mapping[str, object]) -> TestDocument:
    try:
        return load(TestDocument, draft)
    except Problem as problem:
        detail = f"The test '{name}' cannot take the results learned. {problem.detail}"
        raise Problem(422, detail) from None
