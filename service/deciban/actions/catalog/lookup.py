"""From a name in a request to the test or policy that it means."""

from deciban.schemas.problems import Path, Problem
from deciban.storage.catalog import Catalog
from deciban.weighing.documents import Kind
from deciban.weighing.names import fold, listed
from deciban.weighing.policies import Policy
from deciban.weighing.tests import Test


def known(catalog: Catalog, kind: Kind, name: str, path: Path | None = None) -> str:
    """A test's or policy's key. Without a path into the body, the name came from the URL."""
    key, current = fold(name), catalog.current(kind)
    if key in current:
        return key
    plural = "tests" if kind == "test" else "policies"
    detail = (
        f"There is no {kind} '{name}'. The known {plural} are: {listed(sorted(current))}. "
        f"Add one with PUT /v1/{plural}/NAME."
    )
    raise Problem(404, detail) if path is None else Problem.at(path, detail)


def policy_named(catalog: Catalog, name: str) -> Policy:
    return catalog.policy(known(catalog, "policy", name, ["policy"]))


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
    if test:
        known(catalog, "test", test, ["test"])
    if policy:
        known(catalog, "policy", policy, ["policy"])
