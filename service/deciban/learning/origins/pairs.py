"""The pairs of origins that agree so often that one may echo the other."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, triu

from deciban.learning.origins.panels import Panel
from deciban.weighing.joint import Array

LEAST_AGREEMENT = 0.8
COMPANY = (0.3, 0.7)
"""The bounds of three bands of company: the share of two origins' cases that both rated."""
LEAST_SHARED = 20
"""In the lowest band, where most pairs are and a few cases could prove nothing."""
MOST_PAIRS = 20_000
MOST_ROWS = 500_000
"""Shared cases of all the pairs together. Beyond it, each pair's are thinned."""


@dataclass(frozen=True)
class Pairs:
    one: Array
    other: Array
    agreement: Array
    band: Array
    in_band: Array
    """How many pairs each band has in all, agreeing or not."""
    shared: csr_array
    """How many cases any two origins share."""

    pair: Array
    """This and the next two have an entry for each case of each pair."""
    one_row: Array
    other_row: Array

    def total(self, values: Array) -> Array:
        return np.bincount(self.pair, values, len(self.one))


def close_pairs(panel: Panel) -> Pairs:
    rows = _usual_rows(panel)
    origin, case, origins = panel.origin[rows], panel.case[rows], len(panel.origins)
    shared = _in_common(origin, case, origins)
    agreed = _in_common(origin, case * len(panel.results) + panel.result[rows], origins)
    met = triu(shared, 1, "coo")
    one, other, cases = met.row, met.col, met.data
    volume = np.bincount(origin, minlength=origins)
    band = np.digitize(cases / (volume[one] + volume[other] - cases), COMPANY)
    agreement = agreed[one, other] / cases if len(cases) else np.zeros(0)

    eligible = (band > 0) | (cases >= LEAST_SHARED)
    close = np.flatnonzero(eligible & (agreement >= LEAST_AGREEMENT))
    nearness = (agreement * cases + 1) / (cases + 2)
    close = close[np.lexsort((-nearness[close], -band[close]))][:MOST_PAIRS]

    of_origin = np.split(rows, np.cumsum(volume)[:-1])
    most = MOST_ROWS // max(len(close), 1)
    both = [_shared_rows(panel, of_origin[one[i]], of_origin[other[i]], most) for i in close]
    one_row, other_row = np.hstack([np.zeros((2, 0), int), *both])
    return Pairs(
        one=one[close],
        other=other[close],
        agreement=agreement[close],
        band=band[close],
        in_band=np.bincount(band[eligible], minlength=len(COMPANY) + 1),
        shared=shared,
        pair=np.repeat(np.arange(len(close)), [part.shape[1] for part in both]),
        one_row=one_row,
        other_row=other_row,
    )


def _usual_rows(panel: Panel) -> Array:
    """What each origin most often said of each of its cases, sorted by origin and case."""
    key = panel.origin * panel.cases + panel.case
    order = np.lexsort((-panel.share, key))
    usual: Array = order[np.diff(key[order], prepend=-1) != 0]
    return usual


def _in_common(origin: Array, things: Array, origins: int) -> csr_array:
    has = csr_array((np.ones(len(origin), int), (origin, things)), (origins, things.max() + 1))
    return (has @ has.T).sorted_indices()


def _shared_rows(panel: Panel, ours: Array, theirs: Array, most: int) -> Array:
    their_cases = panel.case[theirs]
    at = np.searchsorted(their_cases, panel.case[ours]).clip(max=len(theirs) - 1)
    both = np.flatnonzero(their_cases[at] == panel.case[ours])
    both = both[:: -(-len(both) // most)]
    return np.array([ours[both], theirs[at[both]]])
