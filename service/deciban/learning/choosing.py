"""Choosing the simplest model that the cases bear out."""

from dataclasses import dataclass

import numpy as np

from deciban.learning.drafts import ModelKind
from deciban.learning.fitting import LEAST_TAIL, fit, plain_document
from deciban.learning.history import History
from deciban.learning.overlaps import OverlappingPair, overlapping_pairs
from deciban.learning.scores import SURE, Scores, losses, scores, sure_and_wrong
from deciban.weighing.documents import JointDocument
from deciban.weighing.joint import Array

ENOUGH_CASES = 100
ENOUGH_OF_EACH = 10
"""Of the second commonest outcome."""


@dataclass(frozen=True)
class Choice:
    model: ModelKind
    joint: JointDocument
    """For `plain`, one that only multiplies."""
    notes: list[str]
    overlaps: list[OverlappingPair]
    scores: Scores
    plain_scores: Scores
    losses: Array
    """All three are of held-out cases, and this has each one's, in the history's order."""


def choose(history: History) -> Choice:
    # Sorted, so that the order of a table's rows cannot change the model.
    order = np.lexsort((*history.codes.T, history.outcomes))
    history = history.take(order)
    enough = len(history) >= ENOUGH_CASES and np.sort(history.totals)[-2] >= ENOUGH_OF_EACH
    fitted = fit(history, with_networks=bool(enough) and len(history.tests) > 1)
    overlaps = overlapping_pairs(history)
    plain_losses = losses(fitted.plain, history.outcomes)
    gains = plain_losses - losses(fitted.joint, history.outcomes)
    # Plain multiplication fails by a few huge errors, which a standard error alone would excuse.
    beyond_chance = min(2 * gains.std() / len(gains) ** 0.5, 0.2 * plain_losses.mean())
    sure, wrong = sure_and_wrong(fitted.plain, history.outcomes)
    if overlaps or wrong > max((1 - SURE) * sure, 1):
        beyond_chance = 0
    notes = []
    if not enough:
        notes.append(
            f"Too little data to learn how the tests depend on one another: that takes "
            f"{ENOUGH_CASES} cases, with {ENOUGH_OF_EACH} each of two outcomes. This proposes a "
            "simpler model. Learn again when there are more."
        )
    model: ModelKind
    if gains.mean() > max(beyond_chance, 1e-9):
        model = "network" if fitted.document["layers"] else "damped"
        joint, posteriors = fitted.document, fitted.joint
        if joint["tail"] <= LEAST_TAIL:
            notes.append(
                "These cases do not show that a rating above 99% would hold, so at their base "
                "rates probabilities level off near 98%. Set thresholds below that."
            )
    else:
        model, joint, posteriors = "plain", plain_document(history), fitted.plain
        notes.append("No joint model did clearly better on held-out cases, so ratios multiply.")
    return Choice(
        model,
        joint,
        notes,
        overlaps,
        scores=scores(posteriors, history.outcomes),
        plain_scores=scores(fitted.plain, history.outcomes),
        losses=losses(posteriors, history.outcomes)[np.argsort(order)],
    )
