"""Tests are shared between policies, so learning one policy must not change another's."""

from deciban.actions.service import Service
from deciban.learning.history import History
from deciban.schemas.problems import Problem
from deciban.storage import tests_used
from deciban.storage.catalog import Catalog
from deciban.weighing.names import fold, listed
from deciban.weighing.policies import Policy


def tests_to_keep(service: Service, catalog: Catalog, key: str, history: History) -> dict[str, str]:
    """The published tests that must stay as they are when this policy is learned, and why."""
    published = {fold(test) for test in history.tests} & catalog.tests.keys()
    users = _other_users(service, catalog, key, published)
    kept = {}
    for name, results in zip(history.tests, history.results, strict=True):
        if fold(name) not in published:
            continue
        test, seen = catalog.test(fold(name)), set(map(fold, results))
        serves = test.fitted(tuple(history.hypotheses)) and seen <= test.results.keys()
        unseen = [r.name for own, r in test.results.items() if r.stated and own not in seen]
        if user := users.get(test.key):
            if not serves:
                raise Problem(
                    422,
                    f"{user} a test '{test.name}' with other results or hypotheses. "
                    f"Give this one another name, as with --rename '{name}=NEW'.",
                )
            kept[name] = f"{user} it too."
        elif serves and unseen:
            kept[name] = f"No case had {listed(unseen)}, so its counts would be incomplete."
    return kept


def _other_users(service: Service, catalog: Catalog, key: str, tests: set[str]) -> dict[str, str]:
    """By test, the start of a sentence that says who else uses it."""
    ours = _used(service, catalog.policy(key), tests) if key in catalog.policies else set()
    users: dict[str, str] = {}
    for other in map(catalog.policy, sorted(catalog.policies.keys() - {key})):
        # Evaluations leave no record, so a policy that lists no tests may use any that fits it.
        for test in () if other.test_costs else catalog.fitting(other, tests - ours):
            users.setdefault(test, f"The policy '{other.name}' may use")
        users |= dict.fromkeys(_used(service, other, tests), f"The policy '{other.name}' uses")
    return users


def _used(service: Service, policy: Policy, tests: set[str]) -> set[str]:
    named = tests & {*policy.test_costs, *policy.group_of}
    with service.database.read() as connection:
        return named | tests.intersection(tests_used.under(connection, policy.key))
