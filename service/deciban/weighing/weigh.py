"""Steps 2 to 6: from a case's standing observations to its posterior.

Step 1, which folds copies into one observation, is in `observations`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from deciban.weighing.discount import Direction, Weight, discount, strongest_first, totals
from deciban.weighing.observations import Label, Observation
from deciban.weighing.odds import Vector, add, log_odds_of, scale
from deciban.weighing.policies import Group, Policy, Prior
from deciban.weighing.tests import Given, Test

RULES = 1
"""Recorded in every entry. Any change that moves a result needs a new number."""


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


@dataclass(slots=True)
class Weighing:
    posterior: Vector
    log_odds: float
    tallies: Mapping[str, Tally]
    group_shares: Mapping[tuple[str, Direction], float]
    learned: Mapping[str, str]
    """The findings that the policy's joint model weighed."""

    def share(self, tally: Tally, index: int) -> float:
        """What an observation keeps after all three discounts."""
        total = tally.test.key, tally.weights[index].direction
        return tally.shares[index] * self.group_shares.get(total, 1.0)


def tally_of(
    test: Test, observations: Sequence[Observation], weights: Sequence[Weight] = ()
) -> Tally:
    """Steps 3 and 4, on the test's plain weights unless others are given."""
    if not weights:
        if len(observations) == 1:
            result = observations[0].result
            weight = test.results[result].weight
            return Tally(test, observations, (weight,), (1.0,), test.alone[result])
        weights = [test.results[observation.result].weight for observation in observations]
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


def weigh(policy: Policy, prior: Prior, plain: Mapping[str, Tally]) -> Weighing:
    """The one weighing function. It takes tallies so that a new report redoes only its own."""
    tallies = dict(plain)
    vectors = [prior.vector]
    learned: dict[str, str] = {}
    grouped: dict[Group, list[Weight]] = {}
    covers = policy.joint.covers if policy.joint else {}
    group_of = policy.group_of

    for key, tally in plain.items():
        # A joint model takes the place of steps 2 and 5 for a test's strongest result.
        if key in covers:
            several = len(tally.weights) > 1
            lead = min(tally.weights, key=strongest_first) if several else tally.weights[0]
            if lead.name in covers[key]:
                learned[key] = lead.name
                if several:
                    vectors += [scale(lead.vector, -1), *(t.vector for t in tally.totals)]
                continue
        # Step 2: where a `given` finding stands, its ratio replaces the plain one.
        if tally.test.given:
            tally = tallies[key] = _conditioned(tally, plain)
        if key in group_of:
            grouped.setdefault(group_of[key], []).extend(tally.totals)
        else:
            for total in tally.totals:
                vectors.append(total.vector)

    # Step 5: one group's tests are discounted by its overlap.
    group_shares = {}
    for group, members in grouped.items():
        for total, share in zip(members, discount(members, group.overlap), strict=True):
            group_shares[total.name, total.direction] = share
            vectors.append(scale(total.vector, share))
    if policy.joint and learned:
        vectors.append(policy.joint.weigh(learned))

    # Step 6: what is left is added to the prior.
    posterior = add(vectors)
    return Weighing(posterior, log_odds_of(posterior), tallies, group_shares, learned)


def given_for(test: Test, result: str, tallies: Mapping[str, Tally]) -> Given | None:
    """Of the `given` findings that stand, the one with the ratio nearest 1, then the first."""
    apply = [
        given
        for given in test.given
        if result in given.results
        and given.test in tallies
        and any(other.result == given.result for other in tallies[given.test].observations)
    ]
    return min(apply, key=lambda given: given.results[result].weight.strength, default=None)


def _conditioned(tally: Tally, tallies: Mapping[str, Tally]) -> Tally:
    test = tally.test
    weight_of = {
        result: (given_for(test, result, tallies) or test).results[result].weight
        for result in {observation.result for observation in tally.observations}
    }
    weights = [weight_of[observation.result] for observation in tally.observations]
    return tally_of(test, tally.observations, weights)
