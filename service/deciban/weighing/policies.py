"""A policy: one kind of question, with its prior, its actions and its known dependence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import log

from deciban.weighing.documents import PriorDocument
from deciban.weighing.joint import Joint
from deciban.weighing.names import fold, in_order
from deciban.weighing.odds import Vector, log_odds_of, logit
from deciban.weighing.tests import Test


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
    joint: Joint | None = None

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
        return list(dict.fromkeys([*named, self.on_conflict or self.default_action]))

    def grouped_with_given(self, test: Test) -> list[str]:
        """The tests in its group that its `given` names. They would be discounted twice."""
        group = self.group_of.get(test.key)
        return [given.test for given in test.given if group and given.test in group.tests]
