"""Whether the ratings can say which hypothesis is which, and how accurate anyone is."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
from scipy.stats import binom, chi2_contingency

from deciban.learning.chance import FALSE_ALARMS
from deciban.learning.origins.panels import Panel
from deciban.learning.origins.ratings import UNKNOWN, Ratings
from deciban.weighing.joint import Array
from deciban.weighing.names import fold, listed

LEAST_CASES = 10
"""With an outcome, or with enough origins to do without."""


_FEW_ORIGINS = 12


class NotIdentified(Exception):
    """Quite different models would fit equally well. The message says what would be enough."""


def named_results(panel: Panel, ratings: Ratings) -> Array:
    """Whether each result names each hypothesis. None does, if the outcomes belie the names."""
    results, names = [fold(r) for r in panel.results], [fold(h) for h in ratings.hypotheses]
    if len(names) == 2 and set(results).isdisjoint(names) and ratings.positive is not None:
        names = ["negative", "positive"] if ratings.positive else ["positive", "negative"]
    named = np.array([[result == name for name in names] for result in results])
    if meant := ratings.meanings.get(panel.test):
        named = np.equal.outer([meant.get(result, -1) for result in results], range(len(names)))
    counts = panel.counts(ratings.outcomes[:, None] == np.arange(len(names))).sum(axis=0)
    counts = counts[named.any(axis=1)]
    right, total = (counts * named[named.any(axis=1)]).sum(), counts.sum()
    belied = binom.cdf(round(right), round(total), 1 / len(names)) < FALSE_ALARMS
    return np.zeros_like(named) if belied else named


def check_identified(ratings: Ratings, panels: Sequence[Panel]) -> None:
    if not panels:
        raise NotIdentified("There are no reports to learn from.")
    anchored = np.any([named_results(panel, ratings).any(axis=0) for panel in panels], axis=0)
    anchored[ratings.outcomes[ratings.known]] = True
    if not anchored.all():
        missing = listed(np.array(ratings.hypotheses)[~anchored])
        raise NotIdentified(
            f"No outcome or result names {missing}. Give some cases of each hypothesis their "
            "outcome, name the results as the hypotheses are named, or first publish the test "
            "with a rough accuracy, which says what each result means."
        )
    if ratings.known.sum() < LEAST_CASES and not identified_by_agreement(ratings, panels):
        raise NotIdentified(
            "These reports cannot tell the origins' accuracy from the prior. Any of these would "
            f"be enough: outcomes for {LEAST_CASES} cases; {LEAST_CASES} cases that each have "
            "three origins or tests, not counting echoes; or two a case, with a `segment` for "
            "two populations whose rates clearly differ."
        )
    if ratings.known.sum() < LEAST_CASES:
        _check_no_twins(ratings, panels)


def _check_no_twins(ratings: Ratings, panels: Sequence[Panel]) -> None:
    """Where only one other origin can judge a pair, a copy looks just like two perfect origins."""
    for place, panel in enumerate(panels):
        for twins in _twins(panel):
            as_one = [*panels[:place], panel.with_echoes([twins]), *panels[place + 1 :]]
            if not identified_by_agreement(ratings, as_one):
                raise NotIdentified(
                    f"{listed(twins)} hardly ever differ on '{panel.test}'. Either both are nearly "
                    "perfect or one copies the other, and it takes a fourth origin or outcomes "
                    f"for {LEAST_CASES} cases to tell which."
                )


def _twins(panel: Panel) -> Iterator[list[str]]:
    """Pairs that differ under a tenth as often as they do from the others."""
    if not 3 <= len(panel.origins) <= _FEW_ORIGINS:
        return
    said = np.full((len(panel.origins), panel.cases), UNKNOWN)
    said[panel.origin, panel.case] = panel.result
    for one, other in combinations(range(len(said)), 2):
        shared = said[:, (said[one] != UNKNOWN) & (said[other] != UNKNOWN)]
        rest = np.delete(shared, [one, other], axis=0)
        differ = ((rest != shared[one]) & (rest != UNKNOWN)).sum()
        apart = (shared[one] != shared[other]).sum()
        joined = panel.group[one] == panel.group[other]
        if (
            not joined
            and differ >= 20
            and 10 * apart * (rest != UNKNOWN).sum() < differ * rest.shape[1]
        ):
            yield [panel.origins[one], panel.origins[other]]


def identified_by_agreement(ratings: Ratings, panels: Sequence[Panel]) -> bool:
    """Three voices a case are enough (Kruskal), or two in two populations (Hui and Walter)."""
    heard = np.sum([panel.heard for panel in panels], axis=0)
    if (heard >= 3).sum() >= LEAST_CASES:
        return True
    if not ratings.segments:
        return False
    segments = np.where(heard >= 2, ratings.segments.codes, UNKNOWN)
    return any(_chance_of_difference(p, segments) < FALSE_ALARMS / len(panels) for p in panels)


def _chance_of_difference(panel: Panel, segments: Array) -> float:
    """The p-value of the segments' difference in results, with each case counted once."""
    table = np.zeros((segments.max() + 2, len(panel.results)))
    np.add.at(table, (segments[panel.case], panel.result), panel.say / panel.heard[panel.case])
    table = table[:-1][table[:-1].sum(axis=1) >= LEAST_CASES]
    table = table[:, table.any(axis=0)]
    return float(chi2_contingency(table).pvalue) if min(table.shape) > 1 else 1.0
