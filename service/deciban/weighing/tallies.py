"""Steps 3 and 4: discounting one test's observations against one another."""

from collections.abc import Sequence
from dataclasses import dataclass

from deciban.weighing.discount import Weight, discount, totals
from deciban.weighing.observations import Label, Observation
from deciban.weighing.tests import Test


@dataclass(slots=True)
class Tally:
    """One test's standing observations, with the weight of each and the share that it keeps."""

    test: Test
    observations: Sequence[Observation]
    weights: Sequence[Weight]
    shares: Sequence[float]
    totals: Sequence[Weight]

    @property
    def in_conflict(self) -> bool:
        return any(one.opposes(other) for one in self.totals for other in self.totals)


def by_direction(
    test: Test, observations: Sequence[Observation], weights: Sequence[Weight]
) -> Tally:
    by_origin: dict[Label, list[int]] = {}
    for index, observation in enumerate(observations):
        by_origin.setdefault(observation.origin, []).append(index)

    # Step 3: one origin's results are discounted by 1, which leaves one in each direction.
    kept: list[int] = []
    for indexes in by_origin.values():
        if len(indexes) > 1:
            within = discount([weights[index] for index in indexes], 1.0)
            indexes = [index for index, share in zip(indexes, within, strict=True) if share]
        kept += indexes

    # Step 4: one test's origins are discounted by its repeat_overlap.
    shares = [0.0] * len(observations)
    across = discount([weights[index] for index in kept], test.repeat_overlap)
    for index, share in zip(kept, across, strict=True):
        shares[index] = share
    return Tally(test, observations, weights, shares, totals(test.key, weights, shares))
