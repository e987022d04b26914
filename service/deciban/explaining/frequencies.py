"""Natural frequencies, and the priors at which each action would be reached."""

from math import exp, fsum, log
from typing import Annotated, Literal, TypedDict

from deciban.weighing.deciding import implied_thresholds
from deciban.weighing.evidence import Evidence
from deciban.weighing.odds import add, expit, log_odds_of, probabilities_of, scale

_FEWEST = 10
"""Below this many look-alikes, rounding to whole cases would misstate the probability."""


class Frequencies(TypedDict):
    population: int
    population_of: Literal["all_cases", "cases_like_this"]
    frequencies: Annotated[dict[str, int], "The cases that look like this, by hypothesis."]


def natural_frequencies(evidence: Evidence, population: int) -> Frequencies:
    """How many of a population would show this evidence, by hypothesis.

    Where that is unknown or very few, the population is of cases that do show it.
    """
    alike = population * (_chance_of_evidence(evidence) or 0)
    of_all = alike >= min(_FEWEST, population)
    chances = probabilities_of(evidence.weighing.posterior)
    counts = [round((alike if of_all else population) * chance) for chance in chances]
    return {
        "population": population,
        "population_of": "all_cases" if of_all else "cases_like_this",
        "frequencies": dict(zip(evidence.policy.hypotheses, counts, strict=True)),
    }


def _chance_of_evidence(evidence: Evidence) -> float | None:
    weighing = evidence.weighing
    if len(weighing.learned) > 1:
        return None
    prior = probabilities_of(evidence.prior.vector)
    logs = [tuple(map(log, prior))]
    for tally in weighing.tallies.values():
        for index, weight in enumerate(tally.weights):
            result = tally.test.results[weight.name]
            if weight is result.weight and result.rates:
                logs.append(scale(tuple(map(log, result.rates)), weighing.share(tally, index)))
            elif weight.direction:
                return None  # a bare ratio does not say how common its result is
    return min(1.0, fsum(map(exp, add(logs))) + 1e-15)


def break_even_priors(evidence: Evidence) -> dict[str, float]:
    """By action, the prior of its threshold's hypothesis at which this evidence reaches it."""
    policy, posterior = evidence.policy, evidence.weighing.posterior
    thresholds = policy.thresholds
    if policy.costs:
        thresholds = implied_thresholds(policy.costs, posterior, policy.watched)
    priors: dict[str, float] = {}
    for threshold in reversed(thresholds):
        on = threshold.hypothesis
        shift = log_odds_of(posterior, on) - log_odds_of(evidence.prior.vector, on)
        priors.setdefault(threshold.action, expit(threshold.log_odds - shift))
    return priors
