"""The weighing rules, by version. A case keeps its own, and replay uses those an entry names.

Any change that moves a result needs a new version here, and the old ones stay as they are.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from deciban.weighing.discount import Weight, discount
from deciban.weighing.observations import Observation
from deciban.weighing.tallies import Tally, by_direction
from deciban.weighing.tests import Test


@dataclass(frozen=True, eq=False)
class Rules:
    version: int
    tally: Callable[[Test, Sequence[Observation], Sequence[Weight]], Tally]
    """Discounts one test's observations, which have these weights."""
    discount_group: Callable[[Sequence[Weight], float], list[float]]


RULES = {rules.version: rules for rules in [Rules(1, by_direction, discount)]}
LATEST = RULES[max(RULES)]
