"""The tests that a policy defines for itself, as the pages list them."""

from dataclasses import dataclass

from deciban.explaining.power import ResultWeight, describe_results
from deciban.storage.catalog import Catalog
from deciban.weighing.documents import ProvenanceDocument, own_tests_in
from deciban.weighing.names import fold
from deciban.weighing.policies import Policy


@dataclass(frozen=True)
class OwnTest:
    name: str
    hypotheses: list[str]
    results: dict[str, ResultWeight]
    provenance: ProvenanceDocument
    hides_shared: bool


def own_tests(catalog: Catalog, policy: Policy) -> dict[str, OwnTest]:
    """By folded name."""
    document = catalog.versions.policy_document(policy.key, policy.version)
    return {
        fold(name): OwnTest(
            name,
            test["hypotheses"],
            describe_results(policy.own_tests[fold(name)]),
            test["provenance"],
            hides_shared=fold(name) in catalog.tests,
        )
        for name, test in own_tests_in(document).items()
    }
