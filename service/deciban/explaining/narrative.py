"""A case in plain sentences: the prior, what moved it, what was not counted, and the action."""

from collections.abc import Iterator, Sequence

from deciban.explaining.frequencies import Frequencies
from deciban.explaining.influence import Influence
from deciban.explaining.next_tests import NextTest
from deciban.explaining.wording import counted, joined, movement, percent, question
from deciban.weighing.assessment import Assessment
from deciban.weighing.deciding import expected_costs
from deciban.weighing.evidence import Evidence
from deciban.weighing.odds import probabilities_of

_DISCOUNTS = {
    "repeat": "Counted less or not at all, as a repeat of the same test: {}.",
    "shared_cause": "Counted less or not at all, because related tests can fail together: {}.",
    "conditional": "Weighed in the light of another finding that it depends on: {}.",
    "learned": "Weighed together, by a model learned from past outcomes: {}.",
}


def narrate(
    evidence: Evidence,
    assessment: Assessment,
    influences: Sequence[Influence],
    frequencies: Frequencies,
    next_tests: Sequence[NextTest],
) -> str:
    # With many hypotheses, the story is about the one that the evidence favours.
    chances = list(assessment["probabilities"].values())
    subject = chances.index(max(chances)) if len(chances) > 2 else 0
    return " ".join(
        [
            *_prior(evidence, subject),
            *_movers(evidence, influences),
            *_not_counted(assessment, influences),
            *_posterior(evidence, assessment, frequencies, subject),
            *_action(evidence, assessment),
            *_sureness(assessment, influences),
            *_what_next(evidence, next_tests),
        ]
    )


def _finding(influence: Influence) -> str:
    return f"'{influence['test']}' being '{influence['result']}'"


def _prior(evidence: Evidence, subject: int) -> Iterator[str]:
    chance = percent(probabilities_of(evidence.prior.vector)[subject])
    yield (
        f"Before any evidence, the chance of {question(evidence.policy, subject)} was {chance} "
        f"(basis: {evidence.prior.basis.rstrip('.')})."
    )


def _movers(evidence: Evidence, influences: Sequence[Influence]) -> Iterator[str]:
    moved = [influence for influence in influences if abs(influence["decibans"]) > 0.01]
    if not moved:
        yield (
            "No evidence has moved it."
            if len(evidence.policy.hypotheses) == 2
            else (f"No evidence has moved the chance of {question(evidence.policy)}.")
        )
        return
    top = moved[0]
    of = f" of {question(evidence.policy)}" if len(evidence.policy.hypotheses) > 2 else ""
    effect = movement(top["counted_ratio"]).replace("odds", f"odds{of}")
    yield f"What moved it most was {_finding(top)}, which {effect}."
    if other := next((i for i in moved if i["decibans"] * top["decibans"] < 0), None):
        yield f"Against that, {_finding(other)} {movement(other['counted_ratio'])}."


def _not_counted(assessment: Assessment, influences: Sequence[Influence]) -> Iterator[str]:
    if copies := sum(influence["copies"] for influence in influences):
        tests = joined(list(dict.fromkeys(f"'{i['test']}'" for i in influences if i["copies"])))
        was = "was a duplicate and was" if copies == 1 else "were duplicates and were"
        yield f"{counted(copies, 'report')} of {tests} {was} not counted again."
    for kind, sentence in _DISCOUNTS.items():
        if tests_of_kind := [f"'{i['test']}'" for i in influences if i["discounted_as"] == kind]:
            yield sentence.format(joined(list(dict.fromkeys(tests_of_kind))))
    if assumed := [f"'{t}' is taken as '{r}'" for t, r in assessment["assumed"].items()]:
        yield f"With no report to say otherwise, {joined(assumed)}."


def _posterior(
    evidence: Evidence, assessment: Assessment, frequencies: Frequencies, subject: int
) -> Iterator[str]:
    name, asked = evidence.policy.hypotheses[subject], question(evidence.policy, subject)
    chance, naive = percent(assessment["probabilities"][name]), assessment["naive_probability"]
    yield f"The chance of {asked} is now {chance}."
    if not subject and percent(naive) != chance:
        yield f"Counting every report in full would have given {percent(naive)}."
    counts, population = frequencies["frequencies"], frequencies["population"]
    if frequencies["population_of"] == "cases_like_this":
        yield f"Of {population:,} cases that look like this, about {counts[name]:,} are {asked}."
    elif evidence.weighing.tallies:
        yield (
            f"Of {population:,} such cases, about {sum(counts.values()):,} look like this, "
            f"and {counts[name]:,} of those are {asked}."
        )


def _action(evidence: Evidence, assessment: Assessment) -> Iterator[str]:
    policy, decision = evidence.policy, assessment["decision"]
    advice = f"the advice is '{decision['action']}'"
    if decision.get("conflict"):
        yield f"A test contradicts itself, so {advice}."
    elif policy.costs:
        cost = expected_costs(policy.costs, evidence.weighing.posterior)[decision["action"]]
        yield f"T{advice[1:]}, which has the least expected cost ({cost:,.2f})."
    elif decision["threshold"] is not None:
        on = f" for '{decision['hypothesis']}'" if "hypothesis" in decision else ""
        yield f"That reaches the {percent(decision['threshold'])} threshold{on}, so {advice}."
    elif policy.thresholds:
        lowest = percent(policy.thresholds[-1].probability)
        yield f"No threshold is reached (the lowest is {lowest}), so {advice}."
    else:
        yield f"The policy has no thresholds, so {advice}."


def _sureness(assessment: Assessment, influences: Sequence[Influence]) -> Iterator[str]:
    if span := assessment["range"]:
        first = next(iter(assessment["probabilities"]))
        of = f" of '{first}'" if len(assessment["probabilities"]) > 2 else ""
        same = "is the same throughout" if assessment["decision"]["robust"] else "differs within it"
        yield (
            f"The stated uncertainty gives the chance{of} a range of {percent(span[0])} to "
            f"{percent(span[1])}, and the advice {same}."
        )
    action = assessment["decision"]["action"]
    if pivotal := [_finding(i) for i in influences if i["action_without"] != action]:
        each = "each of " if len(pivotal) > 1 else ""
        yield f"The advice hangs on {each}{joined(pivotal)}."


def _what_next(evidence: Evidence, next_tests: Sequence[NextTest]) -> Iterator[str]:
    if not any(test["could_change_action"] for test in next_tests):
        yield "No single further result could change the action."
    elif evidence.policy.costs and (best := next_tests[0]["value"]) is not None and best <= 0:
        yield "No further test is expected to save more than it costs."
    else:
        yield f"The most useful next test is '{next_tests[0]['test']}'."
