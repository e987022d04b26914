"""How often each origin was right, and whether that is worse than its peers."""

from dataclasses import dataclass

import numpy as np

from deciban.learning.chance import surprise
from deciban.learning.origins.panels import Panel, sums
from deciban.weighing.joint import Array

MATERIAL_OVERALL = 0.05
MATERIAL_UNDER_ONE = 0.1
"""The shortfalls in accuracy that matter: on all cases, and on those of one hypothesis."""
TINY = 1e-9


@dataclass(frozen=True)
class Records:
    """Each has a row an origin, and a column a hypothesis with a last one for all cases.

    An origin that misses a rare fault is still right nearly always, so only a column shows it.
    """

    accuracy: Array
    worth: Array
    """How many cases with outcomes would tell as much. 0 where the accuracy is not known."""
    peers: Array
    """The accuracy of the other origins, echoes apart, on the same mix of hypotheses."""
    peers_worth: Array

    def shortfall(self) -> Array:
        """The surprise of each accuracy against the peers', where it is materially lower."""
        rates, sizes = np.array([self.accuracy, self.peers]), [self.worth, self.peers_worth]
        common = (rates * sizes).sum(axis=0) / (self.worth + self.peers_worth + TINY)
        seen = np.concatenate([rates * sizes, (1 - rates) * sizes])
        expected = np.concatenate([common * sizes, (1 - common) * sizes])
        material = [MATERIAL_UNDER_ONE] * (rates.shape[2] - 1) + [MATERIAL_OVERALL]
        return np.where(self.peers - self.accuracy >= material, surprise(seen, expected), 0)


def records_of(panel: Panel, right: Array, truth: Array) -> Records:
    """`truth` is each case's probabilities, or all 0 for one that cannot be judged."""

    def total(values: Array) -> Array:
        return sums(panel.origin, values * panel.share[:, None], len(panel.origins))

    chances, points = truth[panel.case], right[panel.result]
    cases, hits = total(chances), total(chances * points)
    accuracy = hits / (cases + TINY)

    # An inferred truth tells less than an outcome: the share of Fisher's information that is kept.
    errors = (points - accuracy[panel.origin]) ** 2 + TINY
    kept = total(chances**2 * errors) / (total(chances * errors) + TINY**2)
    judged, overall = cases.sum(axis=1), hits.sum(axis=1) / (cases.sum(axis=1) + TINY)
    rightness = (chances * points).sum(axis=1, keepdims=True)
    doubt = total(rightness * (1 - rightness))[:, 0] / (judged * overall * (1 - overall) + TINY)
    kept = np.column_stack([kept, 1 - doubt]).clip(0, 1)
    certain = total(chances == 1)
    # Squared, to allow for the others' likelihoods being estimates too.
    worth = np.maximum(_with_sum(cases) * kept**2, _with_sum(certain))

    def of_peers(values: Array) -> Array:
        once = values / np.bincount(panel.group)[panel.group, None]
        peers: Array = once.sum(axis=0) - sums(panel.group, once, len(values))[panel.group]
        return peers.clip(0)

    peers = of_peers(hits) / (of_peers(cases) + TINY)
    return Records(
        accuracy=np.column_stack([accuracy, overall]),
        worth=worth,
        peers=np.column_stack([peers, (peers * cases).sum(axis=1) / (judged + TINY)]),
        peers_worth=of_peers(worth),
    )


def _with_sum(columns: Array) -> Array:
    return np.column_stack([columns, columns.sum(axis=1)])
