"""Fitting a proposal: from cases to the draft of a policy with its own tests, and a report."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf

from deciban.actions.catalog import lookup
from deciban.actions.catalog.drafts import Draft
from deciban.actions.catalog.publishing import checked
from deciban.actions.learning import samples
from deciban.actions.learning.by_findings import learn_by_findings
from deciban.actions.learning.by_origins import learn_by_origins
from deciban.actions.learning.fit_results import FitResult
from deciban.actions.learning.lessons import Lesson, Start
from deciban.actions.service import Service
from deciban.learning.choosing import ENOUGH_CASES
from deciban.learning.drafts import is_learned, starting_actions
from deciban.schemas.learning import ProposalRequest
from deciban.schemas.problems import Problem
from deciban.schemas.requests import load
from deciban.weighing.documents import PolicyDocument, with_own_tests
from deciban.weighing.names import fold, listed

_ENOUGH_TO_COMPARE = 30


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
        result |= _proposal(name, Start(catalog, current, sample, request.prior))
    except Problem as problem:
        return Fitted(result, problem.detail)
    return Fitted(result)


def _best_lesson(start: Start) -> Lesson:
    """Where both ways of learning apply, the one that does better on held-out cases."""
    sample, labelled = start.sample, len(start.sample.history)
    if sample.labelling["lopsided"]:
        raise Problem(422, sample.labelling["lopsided"])
    ways = [learn_by_findings]
    if sample.has_rivals and (len(sample.history.tests) < 2 or labelled < ENOUGH_CASES):
        ways = [learn_by_origins]
    elif sample.has_rivals or labelled < min(ENOUGH_CASES, sample.labelling["cases"] / 2):
        ways = [learn_by_findings] * (labelled >= _ENOUGH_TO_COMPARE) + [learn_by_origins]
    lessons, refusals = [], []
    for way in ways:
        try:
            lessons.append(way(start))
        except Problem as problem:
            refusals.append(problem)
    if not lessons and labelled and learn_by_findings not in ways:
        return learn_by_findings(start)  # it needs fewer cases
    if not lessons:
        raise refusals[0]
    return min(lessons, key=_loss)


def _loss(lesson: Lesson) -> float:
    held_out = lesson.report["held_out"]
    return (held_out["proposed"]["log_loss"] or 0) if held_out else inf


def _proposal(name: str, start: Start) -> FitResult:
    catalog, current, sample = start.catalog, start.current, start.sample
    lesson, hypotheses = _best_lesson(start), list(sample.history.hypotheses)
    prior, notes = lesson.report["prior"], lesson.report["notes"]
    notes += _notes(start, list(lesson.tests))
    held_out = lesson.report["held_out"]
    if held_out and held_out.get("verdict") == "worse" and _was_learned_from(start, lesson):
        held_out["verdict"] = "unclear"
        notes.append("The policy in force may have learned from these cases, which flatters it.")
    policy: PolicyDocument = {"hypotheses": hypotheses, "prior": prior}
    if current:
        policy = {**catalog.versions.policy_document(current.key, current.version), "prior": prior}
        policy["default_action"] = current.default_action  # under costs it may follow the prior
    else:
        first = starting_actions(hypotheses, prior, sample.first_is_meant)
        policy["default_action"], policy["thresholds"] = first.default_action, first.thresholds
        notes.append(first.in_words)
    learned = set(map(fold, lesson.segments))
    kept = {s: own for s, own in policy.get("segments", {}).items() if fold(s) not in learned}
    if kept:
        notes.append(f"The {'other ' if learned else ''}segments keep their own priors.")
    if lesson.segments:
        policy["segments"] = {**kept, **lesson.segments}
    policy.pop("joint", None)
    if lesson.joint:
        policy["joint"] = lesson.joint
    policy = load(PolicyDocument, with_own_tests(policy, lesson.tests, learned=True))
    checked(catalog, [Draft("policy", name, policy)])
    return {
        "drafts": {"tests": {}, "policy": policy},
        "bases": {"tests": {}, "policy": current.version if current else 0},
        "report": lesson.report,
    }


def _was_learned_from(start: Start, lesson: Lesson) -> bool:
    references = (t["provenance"]["reference"] for t in start.tests_before(lesson.tests).values())
    return any(is_learned(one) and one.endswith(f" in {start.sample.origin}") for one in references)


def _notes(start: Start, tests: list[str]) -> Iterator[str]:
    if hidden := [test for test in tests if fold(test) in start.catalog.tests]:
        yield f"Under this policy, what was learned takes the place of the shared {listed(hidden)}."
    before = start.tests_before(test for test in tests if test in start.sample.bins)
    if reused := [name for name, test in before.items() if "bins" in test]:
        yield f"The published bins of {listed(reused)} were kept. Check that they still suit."
