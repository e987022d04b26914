"""Steps 2 to 6: from a case's standing observations to its posterior.

Step 1, which folds copies into one observation, is in `observations`.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

from deciban.weighing.discount import Direction, Weight
from deciban.weighing.observations import Observation
from deciban.weighing.odds import Vector, add, log_odds_of, scale
from deciban.weighing.policies import Group, Policy, Prior
from deciban.weighing.rules import LATEST, Rules
from deciban.weighing.tallies import Origins, Tally, by_levels
from deciban.weighing.tests import Given, Test, Worked

_FEW = 5
_MOST_PATTERNS = 256


@dataclass(slots=True)
class Weighing:
    posterior: Vector
    log_odds: float
    tallies: Mapping[str, Tally]
    group_shares: Mapping[tuple[str, Direction], float]
    learned: Mapping[str, str]
    """The findings that the policy's joint model weighed."""
    has_given: bool
    """Whether step 2 had any test to look at."""

    def share(self, tally: Tally, index: int) -> float:
        """What an observation keeps after every discount."""
        if not self.group_shares:
            return tally.shares[index]
        total = tally.test.key, tally.total_of(index).direction
        return tally.shares[index] * self.group_shares.get(total, 1.0)


def tally_of(
    rules: Rules, test: Test, observations: Sequence[Observation], origins: Origins
) -> Tally:
    """Steps 3 and 4, with no `given` applied. Most cases have one of a few small patterns."""
    pattern: Hashable
    if len(observations) == 1:
        pattern = observations[0].result
        if test.origins and (name := origins.names.get(observations[0].origin)) in test.origins:
            pattern = name, pattern
        rules = LATEST  # they all agree
    elif len(observations) > _FEW or test.weighs_origins or origins.independent:
        return _by_own_accuracy(rules, test, observations, origins)
    else:
        at: dict[object, int] = {}
        places = [(o.result, at.setdefault(o.origin, len(at)), o.sample) for o in observations]
        pattern = rules, *places
    if not (like := test.worked_out.get(pattern)):
        made = _by_own_accuracy(rules, test, observations, origins)
        if len(test.worked_out) >= _MOST_PATTERNS + 8 * len(test.origins):
            test.worked_out.clear()
        like = test.worked_out[pattern] = Worked(
            made.weights, made.shares, made.totals, made.capped
        )
    return Tally(test, observations, like.weights, like.shares, like.totals, origins, like.capped)


def _by_own_accuracy(
    rules: Rules, test: Test, observations: Sequence[Observation], origins: Origins
) -> Tally:
    if not test.weighs_origins:
        weights = [test.results[one.result].weight for one in observations]
        return rules.tally(test, observations, weights, origins)
    name = origins.names.get
    weights = [test.result_from(name(one.origin), one.result).weight for one in observations]
    return by_levels(test, observations, weights, origins)


def weigh(rules: Rules, policy: Policy, prior: Prior, plain: Mapping[str, Tally]) -> Weighing:
    """The one weighing function. It takes tallies so that a new report redoes only its own."""
    tallies = dict(plain)
    vectors = [prior.vector]
    learned: dict[str, str] = {}
    grouped: dict[Group, list[Weight]] = {}
    covers = policy.joint.covers if policy.joint else {}
    group_of, has_given = policy.group_of, False

    for key, tally in plain.items():
        # A joint model takes the place of steps 2 and 5 for a test's leading result.
        if key in covers:
            several = len(tally.weights) > 1 or tally.test.weighs_origins
            lead = tally.lead if several else tally.weights[0]
            if lead.name in covers[key]:
                learned[key] = lead.name
                if several:
                    alone = tally.test.results[lead.name].weight.vector
                    vectors += [scale(alone, -1), *(t.vector for t in tally.totals)]
                continue
        # Step 2: where a `given` finding stands, its ratio replaces the plain one.
        if tally.test.given:
            has_given = True
            tally = tallies[key] = _conditioned(rules, tally, plain)
        if key in group_of:
            grouped.setdefault(group_of[key], []).extend(tally.totals)
        else:
            for total in tally.totals:
                vectors.append(total.vector)

    # Step 5: one group's tests are discounted by its overlap, as a whole.
    group_shares = {}
    for group, members in grouped.items():
        for total, share in zip(members, rules.discount_group(members, group.overlap), strict=True):
            group_shares[total.name, total.direction] = share
            vectors.append(scale(total.vector, share))
    if policy.joint and learned:
        vectors.append(policy.joint.weigh(learned))

    # Step 6: what is left is added to the prior.
    posterior = add(vectors)
    return Weighing(posterior, log_odds_of(posterior), tallies, group_shares, learned, has_given)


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


def _conditioned(rules: Rules, tally: Tally, tallies: Mapping[str, Tally]) -> Tally:
    test = tally.test
    results = {observation.result for observation in tally.observations}
    given = {result: given_for(test, result, tallies) for result in results}
    weights = []
    for observation, plain in zip(tally.observations, tally.weights, strict=True):
        found = given[observation.result]
        weight = found.results[observation.result].weight if found else plain
        # A finding must not lend a poor origin more weight than its own record gives it.
        is_own = plain is not test.results[observation.result].weight
        lends = plain.strength < weight.strength or plain.opposes(weight)
        weights.append(plain if is_own and lends else weight)
    by = by_levels if test.weighs_origins else rules.tally
    return by(test, tally.observations, weights, tally.origins)
