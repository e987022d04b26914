"""From ratings to a model: the echoes and the likelihoods together, and then the damping."""

from collections.abc import Sequence

from deciban.learning.origins.damping import dampings
from deciban.learning.origins.echoes import Search, find_echoes
from deciban.learning.origins.identifying import check_identified
from deciban.learning.origins.model import LearnedTest, Likelihoods, Model
from deciban.learning.origins.panels import panels_of
from deciban.learning.origins.ratings import Ratings
from deciban.weighing.joint import Array


def search(ratings: Ratings) -> Search:
    """For ratings that are in order. Raises NotIdentified."""
    panels = panels_of(ratings)
    check_identified(ratings, panels)
    found = find_echoes(ratings, panels)
    check_identified(ratings, found.fit.panels)
    return found


def model_of(found: Search) -> Model:
    fit, segments = found.fit, found.fit.ratings.segments
    tests = {}
    for panel, tables, damping, echoes in zip(
        fit.panels, fit.tables, dampings(fit), found.echoes, strict=True
    ):
        own = [_by_name(panel.results, table) for table in tables.own]
        tests[panel.test] = LearnedTest(
            pooled=_by_name(panel.results, tables.pooled),
            origins=dict(zip(panel.origins, own, strict=True)),
            damping=damping,
            echoes=echoes,
        )
    segment_priors = _by_name(segments.names if segments else [], fit.priors[:-1])
    return Model(fit.ratings.hypotheses, tuple(fit.priors[-1].tolist()), segment_priors, tests)


def _by_name(names: Sequence[str], vectors: Array) -> Likelihoods:
    return dict(zip(names, map(tuple, vectors.tolist()), strict=True))
