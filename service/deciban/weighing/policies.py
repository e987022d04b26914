"""A policy: one kind of question, with its prior, its actions and its known dependence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import log

from deciban.weighing.documents import PriorDocument
from deciban.weighing.joint import Joint
from deciban.weighing.names import fold, in_order
from deciban.weighing.odds import Vector, log_odds_of, logit, probabilities_of
from deciban.weighing.tests import YES_NO, Test

USUAL = 2 / 3
"""A hypothesis with this prior or more is taken to call for nothing special."""


@dataclass(frozen=True)
class Prior:
    vector: Vector
    basis: str
    bounds: tuple[float, float] | None = None
    """The lowest and highest log-odds of the first hypothesis that its author finds plausible."""

    @classmethod
    def of(cls, document: PriorDocument, hypotheses: Sequence[str]) -> "Prior":
        if "probability" in document:
            vector: Vector = (logit(document["probability"]), 0.0)
        else:
            vector = tuple(map(log, in_order(document["probabilities"], hypotheses)))
        stated = document.get("low"), document.get("high")
        if not any(stated):
            return cls(vector, document["basis"])
        centre = log_odds_of(vector)
        low, high = (logit(end) if end else centre for end in stated)
        return cls(vector, document["basis"], (min(low, centre), max(high, centre)))


@dataclass(frozen=True)
class Threshold:
    action: str
    probability: float
    hypothesis: int = 0

    @cached_property
    def log_odds(self) -> float:
        return logit(self.probability)


@dataclass(frozen=True, eq=False)
class Group:
    """Tests with a shared failure mode."""

    name: str
    tests: Sequence[str]
    overlap: float
    reason: str


@dataclass(frozen=True, eq=False)
class Policy:
    """One immutable version. Tests, results, sources and segments go by their folded names."""

    name: str
    version: int
    hypotheses: tuple[str, ...]
    prior: Prior
    default_action: str
    thresholds: Sequence[Threshold] = ()
    """Highest first. With costs, the ones that the costs imply."""
    costs: Mapping[str, Vector] = field(default_factory=dict)
    watched: int = 0
    """With costs, the hypothesis that those thresholds are on."""
    on_conflict: str | None = None
    segments: Mapping[str, Prior] = field(default_factory=dict)
    groups: Sequence[Group] = ()
    independent_sources: frozenset[str] = frozenset()
    test_costs: Mapping[str, float] = field(default_factory=dict)
    """Every test that the policy lists."""
    if_absent: Mapping[str, str] = field(default_factory=dict)
    required: Mapping[str, str] = field(default_factory=dict)
    """The tests without which `on_incomplete` is taken, each with its name as the policy has it."""
    on_incomplete: str | None = None
    joint: Joint | None = None
    own_tests: Mapping[str, Test] = field(default_factory=dict)
    """They have its version, and hide the shared tests of the same names."""

    @cached_property
    def key(self) -> str:
        return fold(self.name)

    @cached_property
    def group_of(self) -> dict[str, Group]:
        return {test: group for group in self.groups for test in group.tests}

    @cached_property
    def actions(self) -> list[str]:
        """The default first, then by rising threshold."""
        named = [self.default_action, *(t.action for t in reversed(self.thresholds)), *self.costs]
        return list(dict.fromkeys(filter(None, [*named, self.on_conflict, self.on_incomplete])))

    @cached_property
    def default_is_for_first(self) -> bool:
        """Whether the first hypothesis is the harmless one, as in `[good, defective]`."""
        if set(map(fold, self.hypotheses)) == set(YES_NO):
            return False
        suits: list[bool]
        if self.costs:
            best = map(min, zip(*self.costs.values(), strict=True))
            suits = [a == b for a, b in zip(self.costs[self.default_action], best, strict=True)]
        else:
            alarming = {t.hypothesis for t in self.thresholds if t.action != self.default_action}
            suits = [index not in alarming for index in range(len(self.hypotheses))]
        if len(set(suits)) > 1:
            return suits[0]
        return probabilities_of(self.prior.vector)[0] >= USUAL  # the actions do not say

    def fit(self, test: Test) -> Test | None:
        """Where `yes` would stand for the harmless hypothesis, a test must say what it detects."""
        if test.is_unnamed and self.default_is_for_first:
            return None
        return test.fitted(self.hypotheses)

    def grouped_with_given(self, test: Test) -> list[str]:
        """The tests in its group that its `given` names. They would be discounted twice."""
        group = self.group_of.get(test.key)
        return [given.test for given in test.given if group and given.test in group.tests]
