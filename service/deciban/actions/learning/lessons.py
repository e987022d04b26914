"""What a fit starts from, and what each way of learning hands back."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from deciban.actions.learning.fit_results import ProposalReport
from deciban.actions.learning.samples import Sample
from deciban.learning.drafts import is_anothers, with_unseen
from deciban.schemas.problems import Problem
from deciban.schemas.requests import load
from deciban.schemas.tests import build_test
from deciban.storage.catalog import Catalog
from deciban.weighing.documents import JointDocument, PriorDocument, TestDocument, own_tests_in
from deciban.weighing.names import fold
from deciban.weighing.policies import Policy
from deciban.weighing.tests import Test


@dataclass(frozen=True)
class Start:
    catalog: Catalog
    current: Policy | None
    sample: Sample
    stated_prior: float | None

    def tests_before(self, names: Iterable[str]) -> dict[str, TestDocument]:
        """The tests that those learned replace or hide, whose other settings they take over."""
        catalog, policy, own = self.catalog, self.current, {}
        if policy:
            own = own_tests_in(catalog.versions.policy_document(policy.key, policy.version))
        found, spelt = {}, {fold(name): name for name in own}
        hypotheses = tuple(self.sample.history.hypotheses)
        for name in names:
            if (key := fold(name)) in spelt:
                found[name] = own[spelt[key]]
            elif key in catalog.tests and catalog.test(key).fitted(hypotheses):
                shared = catalog.versions.test_document(key, catalog.tests[key])
                if not is_anothers(shared, policy is not None and key in policy.test_costs):
                    found[name] = shared
        return found

    def built(self, name: str, document: TestDocument | None) -> Test | None:
        hypotheses = tuple(self.sample.history.hypotheses)
        return build_test(name, 0, document).fitted(hypotheses) if document else None

    def finished(self, name: str, draft: TestDocument, before: TestDocument | None) -> TestDocument:
        """With the table's bins and the results that no case had, and checked."""
        if published := self.built(name, before):
            draft = with_unseen(draft, published)
        if bins := self.sample.bins.get(name):
            draft = {**draft, "bins": bins}
        try:
            return load(TestDocument, draft)
        except Problem as problem:
            detail = f"The test '{name}' cannot take the results learned. {problem.detail}"
            raise Problem(422, detail) from None


@dataclass(frozen=True)
class Lesson:
    tests: Mapping[str, TestDocument]
    report: ProposalReport
    joint: JointDocument | None = None
    segments: Mapping[str, PriorDocument] = field(default_factory=dict)
