"""A case in plain sentences: the prior, what moved it, what was not counted, and the action."""

from collections.abc import Iterable, Iterator, Sequence
from math import log

from deciban.explaining.frequencies import Frequencies
from deciban.explaining.influence import Influence
from deciban.explaining.next_tests import NextTest
from deciban.explaining.steps import Step, steps
from deciban.explaining.wording import factor, joined, movement, percent, question
from deciban.weighing.assessment import Assessment
from deciban.weighing.deciding import expected_costs
from deciban.weighing.evidence import Evidence
from deciban.weighing.odds import as_ratio, probabilities_of
from deciban.weighing.tallies import Tally

_DISCOUNTS = {
    "repeat": "Counted less or not at all, as a repeat of the same test: {}.",
    "echo": "Counted once, where origins echo one another: {}.",
    "damped": "Counted less than in full, because its origins tend to be wrong together: {}.",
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
) -> list[str]:
    """Three paragraphs: what moved it, where it stands, and how sure that is."""
    subject = subject_of(assessment)
    paragraphs = (
        [
            *_prior(evidence, subject),
            *_movers(evidence, subject),
            *_own_records(influences),
            *_not_counted(evidence.weighing.tallies.values(), assessment, influences),
        ],
        [*_posterior(evidence, assessment, frequencies, subject)],
        [*_sureness(assessment, influences), *_what_next(evidence, next_tests)],
    )
    return [" ".join(sentences) for sentences in paragraphs]


def subject_of(assessment: Assessment) -> int:
    """The hypothesis whose threshold decided, or else, of many, the likeliest."""
    chances = assessment["probabilities"]
    likeliest = max(chances, key=lambda name: chances[name]) if len(chances) > 2 else None
    named = assessment["decision"].get("hypothesis", likeliest)
    return list(chances).index(named) if named else 0


def _finding(influence: Influence) -> str:
    return f"'{influence['test']}' being '{influence['result']}'"


def _prior(evidence: Evidence, subject: int) -> Iterator[str]:
    chance = percent(probabilities_of(evidence.prior.vector)[subject])
    yield (
        f"Before any evidence, the chance of {question(evidence.policy, subject)} was {chance} "
        f"(basis: {evidence.prior.basis.rstrip('.')})."
    )


def _movers(evidence: Evidence, subject: int) -> Iterator[str]:
    """From the same steps as the waterfall, so that the words and the chart agree."""
    moved = [step for step in steps(evidence, subject) if abs(step.after - step.before) > 0.002]
    if not moved:
        yield "No evidence has moved it."
        return

    def effect(step: Step) -> str:
        return movement(as_ratio(step.after - step.before))

    top, *others = sorted(moved, key=lambda step: -round(abs(step.after - step.before), 9))
    yield f"What moved it most was '{top.test}' being '{top.result}', which {effect(top)}."
    if other := next((s for s in others if (s.after > s.before) != (top.after > top.before)), None):
        yield f"Against that, '{other.test}' being '{other.result}' {effect(other)}."


def _own_records(influences: Sequence[Influence]) -> Iterator[str]:
    """It names the origin whose own accuracy mattered most."""
    gaps = {
        place: abs(log(one["likelihood_ratio"] / one["usual_ratio"]))
        for place, one in enumerate(influences)
        if "usual_ratio" in one and one["discounted_as"] != "echo"
    }
    if not gaps:
        return
    one = influences[max(gaps, key=gaps.__getitem__)]
    if len(gaps) > 1:
        yield f"{len(gaps):,} reports were weighed by their origins' own records."
    if max(gaps.values()) > log(1.1):
        yield (
            f"By the record of '{one['origin']}', {_finding(one)} has a ratio of "
            f"{factor(one['likelihood_ratio'])}, and not the usual {factor(one['usual_ratio'])}."
        )


def _is_a_vote(tally: Tally) -> bool:
    origins = {observation.origin for observation in tally.observations}
    return len(tally.totals) == 1 and len(origins) > 2 and tally.in_conflict


def _not_counted(
    tallies: Iterable[Tally], assessment: Assessment, influences: Sequence[Influence]
) -> Iterator[str]:
    if copies := sum(influence["copies"] for influence in influences):
        tests = joined(list(dict.fromkeys(f"'{i['test']}'" for i in influences if i["copies"])))
        was = "was a duplicate and was" if copies == 1 else "were duplicates and were"
        many = "One report" if copies == 1 else f"Another {copies:,} reports"
        yield f"{many} of {tests} {was} not counted again."
    if split := [f"'{t.test.name}'" for t in tallies if _is_a_vote(t)]:
        yield f"Origins disagree about {joined(split)}, so the heavier side prevails."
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
    yield from _action(evidence, assessment)
    counts, population = frequencies["frequencies"], frequencies["population"]
    if frequencies["population_of"] == "cases_like_this":
        yield f"Of {population:,} cases that look like this, about {counts[name]:,} are {asked}."
    elif evidence.weighing.tallies:
        yield (
            f"Of {population:,} such cases, about {sum(counts.values()):,} look like this, "
            f"and {counts[name]:,} of those are {asked}."
        )
    if not subject and percent(naive) != chance:
        yield f"Counting every report in full would have given {percent(naive)}."


def _action(evidence: Evidence, assessment: Assessment) -> Iterator[str]:
    policy, decision = evidence.policy, assessment["decision"]
    advice = f"the advice is '{decision['action']}'"
    if decision.get("conflict"):
        yield f"A test contradicts itself, so {advice}."
    elif missing := [f"'{test}'" for test in decision.get("incomplete", ())]:
        yield f"The policy requires a conclusive result of {joined(missing)}, so {advice}."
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
        of = (
            f" of '{first}'"
            if len(assessment["probabilities"]) > 2 or subject_of(assessment)
            else ""
        )
        same = "stays the same" if assessment["decision"]["robust"] else "could differ"
        low, high = map(percent, span)
        if low == high:
            yield f"The stated uncertainty hardly moves the chance{of}, and the advice {same}."
        else:
            between = f"between {low} and {high}"
            yield f"The stated uncertainty puts the chance{of} {between}, and the advice {same}."
    action = assessment["decision"]["action"]
    if pivotal := [_finding(i) for i in influences if i["action_without"] != action]:
        each = "each of " if len(pivotal) > 1 else ""
        yield f"The advice hangs on {each}{joined(pivotal)}."


def _what_next(evidence: Evidence, next_tests: Sequence[NextTest]) -> Iterator[str]:
    decisive = [test for test in next_tests if test["could_change_action"]]
    if not next_tests:
        yield "The policy lists no test to try next, and none has been used under it."
    elif not decisive:
        yield "No single further result could change the action."
    elif all(test["only_repeats"] for test in decisive):
        yield "Only a result that differs from what is already known could change the action."
    elif evidence.policy.costs and (best := next_tests[0]["value"]) is not None and best <= 0:
        yield "No further test is expected to save more than it costs."
    else:
        yield f"The most useful next test is '{next_tests[0]['test']}'."
