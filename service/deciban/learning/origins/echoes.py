"""Finding the groups of origins that echo one another.

Echoes that are counted in full outvote the rest, and then seem merely accurate. So the search
starts by suspecting all who look alike, and keeps those against whom the others bear witness.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from deciban.learning.origins.copying import Copying, weigh_copying
from deciban.learning.origins.inference import Fit, infer
from deciban.learning.origins.model import EchoEvidence, EchoGroup
from deciban.learning.origins.pairs import COMPANY, Pairs, close_pairs
from deciban.learning.origins.panels import Panel
from deciban.learning.origins.ratings import Ratings
from deciban.weighing.joint import Array

SUSPECT_AGREEMENT = 0.88
ROUNDS = 3
LIKELY = 0.7
"""The probability of copying at which a pair is linked."""
HONEST_PAIRS = 20
"""Imagined in each band, so that a handful of origins must show strong evidence."""


@dataclass(frozen=True)
class _Group:
    members: list[int]
    joins: list[int]
    """The pairs that joined them."""


@dataclass(frozen=True)
class Search:
    fit: Fit
    """With each echo group as one voice."""
    echoes: Sequence[Sequence[EchoGroup]]
    """For each test."""


def find_echoes(ratings: Ratings, panels: Sequence[Panel]) -> Search:
    candidates = [close_pairs(panel) for panel in panels]
    fit = infer(ratings, [_suspected(*each) for each in zip(panels, candidates, strict=True)])
    strongest: dict[int, Copying] = {}
    for _ in range(ROUNDS):
        echoes: list[list[EchoGroup]] = [[] for _ in panels]
        for index, pairs in enumerate(candidates):
            if len(pairs.one):
                # Earlier evidence stands, or echoes that were let go would clear one another.
                copying = weigh_copying(fit, index, pairs)
                strongest[index] = copying.or_stronger(strongest.get(index, copying))
                echoes[index] = _echoes(panels[index].origins, pairs, strongest[index])
        panels = [
            panel.with_echoes(group.origins for group in groups)
            for panel, groups in zip(panels, echoes, strict=True)
        ]
        if all((new.group == old.group).all() for new, old in zip(panels, fit.panels, strict=True)):
            break
        fit = infer(ratings, panels)
    return Search(fit, echoes)


def _suspected(panel: Panel, pairs: Pairs) -> Panel:
    alike = (pairs.band == len(COMPANY)) & (pairs.agreement >= SUSPECT_AGREEMENT)
    groups = _grouped(pairs, alike, pairs.agreement)
    return panel.with_echoes([panel.origins[i] for i in group.members] for group in groups)


def _echoes(names: Sequence[str], pairs: Pairs, copying: Copying) -> list[EchoGroup]:
    log_odds = _log_odds(pairs, copying)

    def evidence(pair: int) -> EchoEvidence:
        return EchoEvidence(
            origin=names[pairs.one[pair]],
            other=names[pairs.other[pair]],
            cases=int(copying.cases[pair]),
            agreed=int(copying.agreed[pair]),
            wrong_together=int(copying.wrong_together[pair]),
            expected=float(copying.expected[pair]),
        )

    return [
        EchoGroup(
            [names[member] for member in sorted(group.members)],
            [evidence(pair) for pair in sorted(group.joins, key=lambda pair: -log_odds[pair])],
        )
        for group in _grouped(pairs, (log_odds > logit(LIKELY)) & (copying.cases > 0), log_odds)
    ]


def _log_odds(pairs: Pairs, copying: Copying) -> Array:
    """Of copying, with its prior in each band learned from the pairs there (empirical Bayes).

    So the more honest pairs there are, the more it takes to accuse one.
    """
    sizes = pairs.in_band + HONEST_PAIRS
    share = 0.5 / sizes
    for _ in range(50):
        log_odds: Array = logit(share)[pairs.band] + copying.log_ratio
        share = (np.bincount(pairs.band, expit(log_odds), len(sizes)) + 0.1) / sizes
    return log_odds


def _grouped(pairs: Pairs, linked: Array, closeness: Array) -> list[_Group]:
    """Closest first, two groups join if half the pairs between them that ever met are linked.

    Joining on any one link would let a single mistake chain two groups together.
    """
    joins = np.flatnonzero(linked)
    joins = joins[np.argsort(-closeness[joins], kind="stable")]
    links = {frozenset((int(pairs.one[pair]), int(pairs.other[pair]))) for pair in joins}
    groups = {origin: _Group([origin], []) for link in links for origin in link}
    starts, others = pairs.shared.indptr, pairs.shared.indices
    met = {origin: set(others[starts[origin] : starts[origin + 1]].tolist()) for origin in groups}
    for pair in joins.tolist():
        ours, theirs = groups[pairs.one[pair]], groups[pairs.other[pair]]
        if ours is theirs:
            continue
        between = [{a, b} in links for a in ours.members for b in theirs.members if b in met[a]]
        if 2 * sum(between) >= len(between):
            joined = _Group(ours.members + theirs.members, [*ours.joins, *theirs.joins, pair])
            groups.update(dict.fromkeys(joined.members, joined))
    return [g for origin, g in sorted(groups.items()) if g.joins and origin == min(g.members)]
