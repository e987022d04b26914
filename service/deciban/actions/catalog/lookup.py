"""From a name in a request to the test or policy that it means."""

from deciban.schemas.configuration import SECTIONS
from deciban.schemas.problems import Path, Problem
from deciban.storage.catalog import Catalog
from deciban.weighing.documents import Kind
from deciban.weighing.names import fold, listed
from deciban.weighing.policies import Policy
from deciban.weighing.tests import Test


def known(
    catalog: Catalog, kind: Kind, name: str, path: Path | None = None, even_retired: bool = False
) -> str:
    """A test's or policy's key. Without a path into the body, the name came from the URL."""
    key, current = fold(name), catalog.current(kind)
    if key in current or (even_retired and catalog.latest(kind, key)):
        return key
    plural = SECTIONS[kind]
    detail = (
        f"There is no {kind} '{name}'. The known {plural} are: {listed(sorted(current))}. "
        f"Add one with PUT /v1/{plural}/NAME."
    )
    if catalog.latest(kind, key):
        detail = f"The {kind} '{name}' was retired. Publishing it again brings it back."
    elif kind == "test" and path is None and (owners := owners_of(catalog, key)):
        detail = (
            f"There is no shared test '{name}'. It is defined by the policy '{owners[0].name}': "
            "add the parameter `policy` to read it."
        )
    raise Problem(404, detail) if path is None else Problem.at(path, detail)


def owners_of(catalog: Catalog, test: str) -> list[Policy]:
    """The policies in force that have a test of their own under this key."""
    return [one for one in map(catalog.policy, sorted(catalog.policies)) if test in one.own_tests]


def policy_named(
    catalog: Catalog, name: str, version: int | None = None, field: str = "policy_version"
) -> Policy:
    if version is None:
        return catalog.policy(known(catalog, "policy", name, ["policy"]))
    key = known(catalog, "policy", name, ["policy"], even_retired=True)
    if version > (latest := catalog.latest("policy", key)):
        raise Problem.at([field], f"The policy '{name}' has versions 1 to {latest}.")
    return catalog.versions.policy_at(key, version)


def test_named(catalog: Catalog, policy: Policy, name: str, path: Path) -> Test:
    """The policy's own, or else the shared one in force."""
    key = fold(name)
    if policy.own_tests and not catalog.test_under(policy, key):
        names = listed(sorted({*policy.own_tests, *catalog.tests}))
        raise Problem.at(path, f"There is no test '{name}'. The known tests are: {names}.")
    return policy.own_tests.get(key) or catalog.test(known(catalog, "test", name, path))


def fitted(test: Test, policy: Policy, path: Path) -> Test:
    if fit := policy.fit(test):
        return fit
    raise Problem.at(path, misfit(test, policy))


def misfit(test: Test, policy: Policy) -> str:
    """Why the test cannot be used under the policy."""
    if test.is_unnamed:
        return (
            f"Under the policy '{policy.name}', the `yes` of the test '{test.name}' would mean "
            f"'{policy.hypotheses[0]}', which is what the default action is for. Publish the test "
            f"with `detects`, naming one of {listed(policy.hypotheses)}."
        )
    own = [test.detects] if test.detects else test.hypotheses
    return (
        f"The test '{test.name}' speaks of {listed(own)}, but the policy "
        f"'{policy.name}' asks about {listed(policy.hypotheses)}. They must match."
    )


def check_filters(catalog: Catalog, test: str | None, policy: str | None) -> None:
    """A slip in a name would otherwise match nothing, and look like success."""
    if policy:
        known(catalog, "policy", policy, ["policy"], even_retired=True)
    if test and not (catalog.latest("test", fold(test)) or _was_ever_own(catalog, fold(test))):
        known(catalog, "test", test, ["test"])


def _was_ever_own(catalog: Catalog, test: str) -> bool:
    policies = (row for row in reversed(catalog.history) if row.kind == "policy")
    return any(test in catalog.versions.policy_at(p.name, p.version).own_tests for p in policies)
