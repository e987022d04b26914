"""What tests and policies must agree on. It is checked whichever of them changes."""

from collections.abc import Mapping

from deciban.actions.catalog.lookup import fitted
from deciban.schemas.problems import Path, Problem
from deciban.weighing.names import listed
from deciban.weighing.policies import Policy
from deciban.weighing.tests import Test, given_cycle


def check_test(test: Test, tests: Mapping[str, Test], policies: Mapping[str, Policy]) -> None:
    """`tests` already has the new version in it."""
    for index, given in enumerate(test.given):
        other = _existing(tests, given.test, ["given", index, "test"])
        _check_result(other, given.result, ["given", index, "result"])
    if cycle := " → ".join(given_cycle(tests)):
        raise Problem.at(["given"], f"This makes a cycle, {cycle}. State it one way.")
    try:
        for other in tests.values():
            for given in other.given:
                if given.test == test.key:
                    _check_result(test, given.result, [], f"the `given` of '{other.name}'")
        for policy in policies.values():
            if test.key in _tests_named(policy):
                check_policy(policy, tests)
    except Problem as problem:
        raise Problem.at(["given"] if test.given else [], problem.detail) from None


def check_policy(policy: Policy, tests: Mapping[str, Test]) -> None:
    for key, path in _tests_named(policy).items():
        fitted(_existing(tests, key, path), policy, path)
    for key, result in policy.if_absent.items():
        user = f"the `if_absent` of '{policy.name}'"
        _check_result(tests[key], result, ["tests", key, "if_absent"], user)
    for index, group in enumerate(policy.groups):
        pairs = ((k, other) for k in group.tests for other in policy.grouped_with_given(tests[k]))
        for key, other in pairs:
            raise Problem.at(
                ["groups", index, "tests"],
                f"'{key}' has a `given` on '{other}', and the policy '{policy.name}' has both in "
                f"the group '{group.name}'. That would discount one dependence twice. Keep one.",
            )


def _tests_named(policy: Policy) -> dict[str, Path]:
    named: dict[str, Path] = {key: ["tests", key] for key in policy.test_costs}
    for index, group in enumerate(policy.groups):
        named |= {key: ["groups", index, "tests", at] for at, key in enumerate(group.tests)}
    return named


def _existing(tests: Mapping[str, Test], key: str, path: Path) -> Test:
    if key not in tests:
        detail = f"There is no test '{key}'. Publish it first. The known tests are: "
        raise Problem.at(path, f"{detail}{listed(sorted(tests))}.")
    return tests[key]


def _check_result(test: Test, result: str, path: Path, user: str = "this") -> None:
    if result not in test.results:
        results = listed(known.name for known in test.results.values())
        detail = f"The test '{test.name}' has {results}, but {user} needs '{result}'."
        raise Problem.at(path, detail)
