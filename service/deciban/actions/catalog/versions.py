"""Reading tests and policies, and explaining what a test can do."""

from deciban.actions.cases import submissions as resolving
from deciban.actions.cases.replies import threshold_views
from deciban.actions.service import Service
from deciban.explaining.power import describe_results, power, rate_intervals
from deciban.schemas.problems import Document, Problem
from deciban.schemas.queries import page, unpack
from deciban.storage.catalog import Catalog
from deciban.weighing.names import in_order
from deciban.weighing.odds import Vector, expit, log_odds_of, logit, with_log_odds


def get_version(service: Service, kind: str, name: str, version: int | None = None) -> Document:
    catalog = service.catalog()
    key = resolving.known(catalog, kind, name)
    current = catalog.current(kind)[key]
    if version is not None and not 1 <= version <= current:
        raise Problem(404, f"The {kind} '{name}' has versions 1 to {current}.")
    return _view(catalog, kind, key, version or current)


def list_current(service: Service, kind: str, query: Document) -> Document:
    catalog, (after,) = service.catalog(), unpack(query.get("cursor"), str) or [""]
    current = catalog.current(kind)
    keys = sorted(key for key in current if key > after)
    return page(keys, query["limit"], lambda k: _view(catalog, kind, k, current[k]), lambda k: [k])


def list_versions(service: Service, kind: str, name: str, query: Document) -> Document:
    catalog, (after,) = service.catalog(), unpack(query.get("cursor"), int) or [0]
    key = resolving.known(catalog, kind, name)
    numbers = range(max(after, 0) + 1, catalog.current(kind)[key] + 1)
    return page(numbers, query["limit"], lambda n: _view(catalog, kind, key, n), lambda n: [n])


def explain_test(service: Service, name: str, query: Document) -> Document:
    """`query` is as `TestExplanationQuery` loads it."""
    catalog = service.catalog()
    key = resolving.known(catalog, "test", name)
    test = own = catalog.test(key)
    prior: Vector | None = None
    threshold = query.get("threshold")
    if "policy" in query:
        policy = resolving.policy_named(catalog, query["policy"])
        test, prior = resolving.fitted(test, policy, ["policy"]), policy.prior.vector
        on_first = [t.probability for t in policy.thresholds if not t.hypothesis]
        threshold = threshold or min(on_first, default=None)
    if "prior" in query:
        prior = with_log_odds(prior or (0.0,) * len(test.hypotheses), 0, logit(query["prior"]))
    reply = power(test, prior, threshold)
    counts = catalog.versions.entry("test", key, test.version).body["document"].get("counts", {})
    rows = {
        result: dict(zip(own.hypotheses, map(int, in_order(row, own.hypotheses)), strict=True))
        for result, row in counts.items()
    }
    intervals = rate_intervals(rows) if rows else {}
    for result, shown in reply["results"].items():
        shown["rate_intervals"] = intervals.get(result)
    return {
        "name": test.name,
        "version": test.version,
        "prior": query.get("prior") or (expit(log_odds_of(prior)) if prior else None),
        "threshold": threshold,
        **reply,
    }


def _view(catalog: Catalog, kind: str, key: str, version: int) -> Document:
    body = catalog.versions.entry(kind, key, version).body
    view = {"name": body[kind], "version": version, **body["document"]}
    if kind == "test":
        view["results"] = describe_results(catalog.versions.test_at(key, version))
    elif "costs" in view:
        policy = catalog.versions.policy_at(key, version)
        view |= {"default_action": policy.default_action, "thresholds": [*threshold_views(policy)]}
    return view | {"published_at": body["recorded_at"], "published_by": body["actor"]}
