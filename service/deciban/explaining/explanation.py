"""Everything that explains a case's assessment."""

from collections.abc import Iterable
from typing import Annotated, TypedDict

from deciban.explaining.frequencies import Frequencies, break_even_priors, natural_frequencies
from deciban.explaining.influence import Influence, influences
from deciban.explaining.narrative import narrate
from deciban.explaining.next_tests import NextTest, next_tests
from deciban.weighing.assessment import Assessment
from deciban.weighing.deciding import expected_costs
from deciban.weighing.evidence import Evidence
from deciban.weighing.odds import probabilities_of
from deciban.weighing.tests import Test


class PriorUsed(TypedDict):
    probability: float
    probabilities: dict[str, float]
    basis: str


class Explanation(Assessment, Frequencies):
    text: str
    paragraphs: Annotated[list[str], "`text`, divided for reading."]
    prior: PriorUsed
    observations: Annotated[list[Influence], "The heaviest first."]
    hangs_on: Annotated[list[Influence], "Those without which the action would differ."]
    break_even_priors: Annotated[dict[str, float], "By action."]
    expected_costs: dict[str, float] | None
    next_tests: Annotated[list[NextTest], "Best first."]
    could_change_action: Annotated[bool, "Whether any single further result could."]


def explain(evidence: Evidence, candidates: Iterable[Test], population: int) -> Explanation:
    policy, assessment = evidence.policy, evidence.assess()
    observations = influences(evidence)
    frequencies = natural_frequencies(evidence, population)
    ranked = next_tests(evidence, candidates)
    action = assessment["decision"]["action"]
    prior = probabilities_of(evidence.prior.vector)
    paragraphs = narrate(evidence, assessment, observations, frequencies, ranked)
    return {
        "text": " ".join(paragraphs),
        "paragraphs": paragraphs,
        **assessment,
        "prior": {
            "probability": prior[0],
            "probabilities": dict(zip(policy.hypotheses, prior, strict=True)),
            "basis": evidence.prior.basis,
        },
        **frequencies,
        "observations": observations,
        "hangs_on": [one for one in observations if one["action_without"] != action],
        "break_even_priors": break_even_priors(evidence),
        "expected_costs": expected_costs(policy.costs, evidence.weighing.posterior) or None,
        "next_tests": ranked,
        "could_change_action": any(test["could_change_action"] for test in ranked),
    }
