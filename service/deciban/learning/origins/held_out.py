"""Scores on cases that the model never saw, for its likelihoods, its echoes or its damping."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from deciban.learning.origins.fitting import model_of, search
from deciban.learning.origins.identifying import NotIdentified
from deciban.learning.origins.model import LearnedTest, Model
from deciban.learning.origins.ratings import Ratings
from deciban.learning.origins.serving import log_posteriors
from deciban.learning.sampling import FOLDS
from deciban.learning.scores import Scores, losses, scores
from deciban.weighing.joint import Array
from deciban.weighing.tests import Damping

ENOUGH_CASES = 2_000
MOST_REPORTS = 1_000_000
"""Over all folds. Each repeats the whole fit, so past either limit no more are run."""


@dataclass(frozen=True)
class Performance:
    accuracy: float
    scores: Scores


@dataclass(frozen=True)
class HeldOut:
    cases: int
    learned: Performance
    plain: Performance
    """With the pooled likelihoods multiplied, as if all origins were alike and independent."""
    losses: Mapping[str, float]
    """The learned model's, by case."""


def held_out(ratings: Ratings) -> HeldOut | None:
    """For ratings that are in order. None if no outcome can be spared."""
    known = np.random.default_rng(0).permutation(np.flatnonzero(ratings.known))
    known = known[np.argsort(ratings.outcomes[known], kind="stable")]
    learned, plain, outcomes, names = [], [], list[int](), list[str]()
    for fold in range(min(FOLDS, len(known))):
        hidden = np.isin(np.arange(len(ratings.outcomes)), known[fold::FOLDS])
        try:
            model = model_of(search(ratings.of_cases(~hidden)))
        except NotIdentified:
            continue
        scored = ratings.of_cases(hidden)
        learned.append(log_posteriors(model, scored))
        plain.append(log_posteriors(_plain(model), scored))
        outcomes += scored.outcomes.tolist()
        names += scored.case.names
        if len(outcomes) >= ENOUGH_CASES or len(learned) * len(ratings.case.codes) >= MOST_REPORTS:
            break
    if not outcomes:
        return None
    truth = np.array(outcomes)
    ours, theirs = (_performance(np.vstack(each), truth) for each in (learned, plain))
    by_case = dict(zip(names, losses(np.vstack(learned), truth).tolist(), strict=True))
    return HeldOut(len(truth), ours, theirs, by_case)


def _plain(model: Model) -> Model:
    tests = {name: LearnedTest(t.pooled, {}, Damping(1, 0)) for name, t in model.tests.items()}
    return replace(model, tests=tests)


def _performance(posteriors: Array, outcomes: Array) -> Performance:
    accuracy = float((posteriors.argmax(axis=1) == outcomes).mean())
    return Performance(accuracy, scores(posteriors, outcomes))
