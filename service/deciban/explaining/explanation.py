"""Everything that explains a case's assessment."""

from collections.abc import Iterable
from typing import Any

from deciban.explaining.frequencies import break_even_priors, natural_frequencies
from deciban.explaining.influence import influences
from deciban.explaining.narrative import narrate
from deciban.explaining.next_tests import next_tests
from deciban.weighing.deciding import expected_costs
from deciban.weighing.evidence import Evidence
from deciban.weighing.odds import probabilities_of
from deciban.weighing.tests import Test


def explain(evidence: Evidence, candidates: Iterable[Test], population: int) -> dict[str, Any]:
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
