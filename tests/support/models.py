"""Tests, policies and evidence for the pure rules, built from documents as the service does."""

from deciban.schemas.policies import PolicySchema, build_policy
from deciban.schemas.tests import TestSchema as DocumentSchema
from deciban.schemas.tests import build_test
from deciban.weighing.evidence import Evidence, Named
from deciban.weighing.observations import Report
from deciban.weighing.rules import LATEST
from deciban.weighing.tallies import Origins
from tests.support.api import POLICY, PROVENANCE


def make_test(name, **fields):
    return build_test(name, 1, DocumentSchema().load({"provenance": PROVENANCE, **fields}))


def make_policy(**fields):
    base = {"prior": POLICY["prior"]} if "costs" in fields else POLICY
    return build_policy("policy", 1, PolicySchema().load(base | fields))


def make_evidence(policy, tests, reports=(), rules=LATEST):
    """Each report is (test, result, origin), and may add an observed time, a sample and a value."""
    fitted = {test.key: rules.fit(test, policy) for test in tests}
    named = Named(origins=Origins(set(policy.independent_sources)))
    evidence = Evidence(policy, policy.prior, fitted, named=named, rules=rules)
    for number, (test, result, origin, *time) in enumerate(reports, start=1):
        evidence.add(
            evidence.tests[test],
            Report(number, str(number), test, result, origin, origin, *time),
            now=0,
        )
    return evidence


def shares(random, count):
    weights = [random.uniform(0.05, 1) for _ in range(count)]
    return [weight / sum(weights) for weight in weights]


def random_model(random, hypotheses, tests=4, **test_fields):
    """A prior, and for each test a full table of P(result | hypothesis)."""
    names = [f"h{index}" for index in range(hypotheses)]
    prior = dict(zip(names, shares(random, hypotheses), strict=True))
    tables = {}
    for number in range(tests):
        results = random.randint(2, 4)
        columns = {name: shares(random, results) for name in names}
        tables[f"t{number}"] = {f"r{r}": {h: columns[h][r] for h in names} for r in range(results)}
    built = [
        make_test(name, hypotheses=names, likelihoods=table, **test_fields)
        for name, table in tables.items()
    ]
    return (
        {"hypotheses": names, "prior": {"probabilities": prior, "basis": "random"}},
        tables,
        built,
    )
