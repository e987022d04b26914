"""What tests and policies must agree on. It is checked whichever of them changes."""

from collections.abc import Mapping

from deciban.actions.catalog.lookup import fitted
from deciban.schemas.problems import Path, Problem
from deciban.weighing.names import listed
from deciban.weighing.policies import Policy
from deciban.weighing.tests import Given, Test, given_cycle


class CrossChecks:
    """Of tests and policies as they would be. It works each thing out once, however many change."""

    def __init__(self, tests: Mapping[str, Test], policies: Mapping[str, Policy]) -> None:
        self._tests = tests
        self._cycle = " → ".join(given_cycle(tests))
        self._dependents: dict[str, list[tuple[Test, Given]]] = {}
        for test in tests.values():
            for given in test.given:
                self._dependents.setdefault(given.test, []).append((test, given))
        self._unchecked = {policy: _shared_tests_needed(policy) for policy in policies.values()}

    def check_unused(self, key: str) -> None:
        """Of a shared test that is being retired."""
        users = [f"the test '{test.name}'" for test, _ in self._dependents.get(key, ())]
        users += [f"the policy '{p.name}'" for p, named in self._unchecked.items() if key in named]
        if users:
            raise Problem(409, f"The test '{key}' is named by {users[0]}. Change that first.")

    def check_test(self, test: Test) -> None:
        for index, given in enumerate(test.given):
            other = _existing(self._tests, given.test, ["given", index, "test"])
            _check_result(other, given.result, ["given", index, "result"])
        if self._cycle and test.given:
            raise Problem.at(["given"], f"This makes a cycle, {self._cycle}. State it one way.")
        try:
            for other, given in self._dependents.get(test.key, ()):
                _check_result(test, given.result, [], f"the `given` of '{other.name}'")
            for policy in [one for one, named in self._unchecked.items() if test.key in named]:
                self.check_policy(policy)
        except Problem as problem:
            raise Problem.at(["given"] if test.given else [], problem.detail) from None

    def check_policy(self, policy: Policy) -> None:
        tests = {**self._tests, **policy.own_tests} if policy.own_tests else self._tests
        self._unchecked.pop(policy, None)
        for key, path in _tests_named(policy).items():
            fitted(_existing(tests, key, path), policy, path)
        if policy.own_tests:
            _check_own_given(policy, tests)
        for key, result in policy.if_absent.items():
            user = f"the `if_absent` of '{policy.name}'"
            _check_result(tests[key], result, ["tests", key, "if_absent"], user)
        for index, group in enumerate(policy.groups):
            for key in group.tests:
                for other in policy.grouped_with_given(tests[key]):
                    raise Problem.at(
                        ["groups", index, "tests"],
                        f"'{key}' has a `given` on '{other}', and the policy '{policy.name}' has "
                        f"both in the group '{group.name}'. That would discount one dependence "
                        "twice. Keep one.",
                    )


def _check_own_given(policy: Policy, tests: Mapping[str, Test]) -> None:
    for test in policy.own_tests.values():
        for index, given in enumerate(test.given):
            path: Path = ["tests", test.name, "given", index]
            other = _existing(tests, given.test, [*path, "test"])
            _check_result(other, given.result, [*path, "result"], f"the `given` of '{test.name}'")
    if cycle := " → ".join(given_cycle(tests)):
        raise Problem.at(["tests"], f"Their `given` make a cycle, {cycle}. State it one way.")


def _shared_tests_needed(policy: Policy) -> set[str]:
    given = {one.test for test in policy.own_tests.values() for one in test.given}
    return {*_tests_named(policy), *given} - policy.own_tests.keys()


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
