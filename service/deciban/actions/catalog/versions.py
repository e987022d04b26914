"""Reading tests and policies, and explaining what a test can do."""

from collections.abc import Callable
from typing import Annotated, TypedDict, TypeVar, cast

from deciban.actions.catalog.lookup import fitted, known, policy_named
from deciban.actions.service import Service
from deciban.cases.configuration_entries import Published
from deciban.cases.times import Timestamp
from deciban.explaining.power import Power, ResultWeight, describe_results, power, rate_intervals
from deciban.schemas.paging import Page, PageQuery
from deciban.schemas.problems import Problem
from deciban.schemas.queries import TestExplanationQuery
from deciban.schemas.tests import build_test
from deciban.storage.catalog import Catalog
from deciban.weighing.documents import (
    Kind,
    PolicyDocument,
    TestDocument,
    ThresholdDocument,
    own_tests_in,
)
from deciban.weighing.names import fold, in_order
from deciban.weighing.odds import Vector, expit, log_odds_of, logit, with_log_odds
from deciban.weighing.policies import Policy

T = TypeVar("T")


class Version(TypedDict):
    name: str
    version: int
    published_at: Timestamp
    published_by: Annotated[str, "If it was proposed, who approved it."]
    proposed_by: str | None
    reason: str | None


class PublishedTest(Version, TestDocument):
    policy: Annotated[str | None, "Null if it is shared. Otherwise the version is that policy's."]
    results: dict[str, ResultWeight]


class PublishedPolicy(Version, PolicyDocument):
    """With `costs`, `thresholds` and `default_action` are the ones that the costs imply."""


class TestExplanation(Power):
    name: str
    version: int
    prior: float | None
    threshold: float | None


def get_test(
    service: Service, name: str, version: int | None = None, policy: str | None = None
) -> PublishedTest:
    """With a `policy`, its own test of that name if it has one, at that version of the policy."""
    catalog = service.catalog()
    if policy and (
        own := _own_views(catalog, policy_named(catalog, policy, version)).get(fold(name))
    ):
        return own
    return _get(catalog, "test", name, None if policy else version, _test_view)


def get_policy(service: Service, name: str, version: int | None = None) -> PublishedPolicy:
    return _get(service.catalog(), "policy", name, version, _policy_view)


def list_tests(service: Service, query: PageQuery, name: str | None = None) -> Page[PublishedTest]:
    """The current version of each shared test, or every version of the one named."""
    return _list(service.catalog(), "test", name, query, _test_view)


def list_tests_under(service: Service, policy: str, query: PageQuery) -> Page[PublishedTest]:
    """The policy's own tests, and the shared ones that they do not hide."""
    catalog, after = service.catalog(), query.after(str) or ""
    own = _own_views(catalog, policy_named(catalog, policy))
    keys = sorted(key for key in {*own, *catalog.tests} if key > after)
    return query.page(keys, lambda k: own.get(k) or _test_view(catalog, k, catalog.tests[k]), str)


def list_policies(
    service: Service, query: PageQuery, name: str | None = None
) -> Page[PublishedPolicy]:
    return _list(service.catalog(), "policy", name, query, _policy_view)


def explain_test(service: Service, name: str, query: TestExplanationQuery) -> TestExplanation:
    catalog = service.catalog()
    shown = get_test(service, name, policy=query.policy)
    test = own = build_test(shown["name"], shown["version"], shown)
    prior: Vector | None = None
    threshold = query.threshold
    if query.policy:
        policy = policy_named(catalog, query.policy)
        test, prior = fitted(test, policy, ["policy"]), policy.prior.vector
        on_first = [t.probability for t in policy.thresholds if not t.hypothesis]
        threshold = threshold or min(on_first, default=None)
    if query.prior:
        prior = with_log_odds(prior or (0.0,) * len(test.hypotheses), 0, logit(query.prior))
    counts = {
        result: dict(zip(own.hypotheses, map(int, in_order(row, own.hypotheses)), strict=True))
        for result, row in shown.get("counts", {}).items()
    }
    return {
        "name": test.name,
        "version": test.version,
        "prior": query.prior or (expit(log_odds_of(prior)) if prior else None),
        "threshold": threshold,
        **power(test, prior, threshold, rate_intervals(counts) if counts else {}),
    }


def thresholds_of(policy: Policy) -> list[ThresholdDocument]:
    """Lowest first. With costs, the ones that they imply."""
    views: list[ThresholdDocument] = []
    for threshold in reversed(policy.thresholds):
        views.append({"action": threshold.action, "probability": threshold.probability})
        if threshold.hypothesis or len(policy.hypotheses) > 2:
            views[-1]["hypothesis"] = policy.hypotheses[threshold.hypothesis]
    return views


def _get(
    catalog: Catalog,
    kind: Kind,
    name: str,
    version: int | None,
    view: Callable[[Catalog, str, int], T],
) -> T:
    key = known(catalog, kind, name, even_retired=version is not None)
    current = catalog.latest(kind, key)
    if version is not None and not 1 <= version <= current:
        raise Problem(404, f"The {kind} '{name}' has versions 1 to {current}.")
    return view(catalog, key, version or current)


def _list(
    catalog: Catalog,
    kind: Kind,
    name: str | None,
    query: PageQuery,
    view: Callable[[Catalog, str, int], T],
) -> Page[T]:
    current = catalog.current(kind)
    if name is None:
        after = query.after(str) or ""
        keys = sorted(key for key in current if key > after)
        return query.page(keys, lambda key: view(catalog, key, current[key]), str)
    seen, key = max(query.after(int) or 0, 0), known(catalog, kind, name, even_retired=True)
    numbers = range(seen + 1, catalog.latest(kind, key) + 1)
    return query.page(numbers, lambda n: view(catalog, key, n), int)


def _test_view(catalog: Catalog, key: str, version: int) -> PublishedTest:
    entry = catalog.versions.entry("test", key, version)
    results = describe_results(catalog.versions.test_at(key, version))
    document = cast(TestDocument, entry.facts["document"])
    return {**_version(entry), **document, "policy": None, "results": results}


def _own_views(catalog: Catalog, policy: Policy) -> dict[str, PublishedTest]:
    entry = catalog.versions.entry("policy", policy.key, policy.version)
    return {
        fold(name): {
            **_version(entry),
            **document,
            "name": name,
            "policy": policy.name,
            "results": describe_results(policy.own_tests[fold(name)]),
        }
        for name, document in own_tests_in(cast(PolicyDocument, entry.facts["document"])).items()
    }


def _policy_view(catalog: Catalog, key: str, version: int) -> PublishedPolicy:
    entry = catalog.versions.entry("policy", key, version)
    view: PublishedPolicy = {**_version(entry), **cast(PolicyDocument, entry.facts["document"])}
    if "costs" in view:
        policy = catalog.versions.policy_at(key, version)
        view["default_action"], view["thresholds"] = policy.default_action, thresholds_of(policy)
    return view


def _version(entry: Published) -> Version:
    return {
        "name": entry.name,
        "version": entry.facts["version"],
        "published_at": entry.header["recorded_at"],
        "published_by": entry.header["actor"],
        "proposed_by": entry.facts.get("proposed_by"),
        "reason": entry.facts.get("reason"),
    }
