"""The weighing rules, by version. A case keeps its own, and replay uses those an entry names.

Any change that moves a result needs a new version here, and the old ones stay as they are.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from deciban.weighing import rules_1
from deciban.weighing.discount import Weight, discount, discount_as_a_whole
from deciban.weighing.observations import Observation, Report, latest, observe
from deciban.weighing.policies import Policy
from deciban.weighing.tallies import Origins, Tally, by_levels
from deciban.weighing.tests import Test


@dataclass(frozen=True, eq=False, kw_only=True)
class Rules:
    version: int
    fit: Callable[[Test, Policy], Test | None]
    """The test over the policy's hypotheses, or None if it cannot be used there."""
    observe: Callable[[Test, list[Observation], Report], Observation | None]
    latest: Callable[[Test, Sequence[Observation]], Sequence[Observation]]
    tally: Callable[[Test, Sequence[Observation], Sequence[Weight], Origins], Tally]
    discount_group: Callable[[Sequence[Weight], float], list[float]]
    has_levels: bool
    """Whether samples, values and independent origins bear on the weighing."""


RULES = {
    1: Rules(
        version=1,
        fit=rules_1.fit,
        observe=rules_1.observe,
        latest=rules_1.latest,
        tally=rules_1.by_sides,
        discount_group=discount,
        has_levels=False,
    ),
    2: Rules(
        version=2,
        fit=lambda test, policy: policy.fit(test),
        observe=observe,
        latest=latest,
        tally=by_levels,
        discount_group=discount_as_a_whole,
        has_levels=True,
    ),
}
LATEST = RULES[max(RULES)]
