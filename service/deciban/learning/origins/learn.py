"""Learning from ratings: the model, how well it does, and what had to be assumed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from deciban.learning.origins.damping import ASSUMED_OVERLAP
from deciban.learning.origins.fitting import model_of, search
from deciban.learning.origins.held_out import HeldOut, held_out
from deciban.learning.origins.identifying import identified_by_agreement
from deciban.learning.origins.inference import Fit
from deciban.learning.origins.model import Model
from deciban.learning.origins.ratings import Ratings
from deciban.learning.origins.scoreboard import Scoreboard, scoreboard_of
from deciban.weighing.names import fold

FEW_OUTCOMES = 100


@dataclass(frozen=True)
class Learned:
    model: Model
    held_out: HeldOut | None
    scoreboard: Scoreboard
    notes: Sequence[str]


def learn_origins(ratings: Ratings) -> Learned:
    """Raises NotIdentified. The same rows in any order give the same numbers."""
    ratings = ratings.in_order()
    found = search(ratings)
    return Learned(
        model_of(found), held_out(ratings), scoreboard_of(found), list(_assumptions(found.fit))
    )


def _assumptions(fit: Fit) -> Iterator[str]:
    known, cases = int(fit.ratings.known.sum()), len(fit.ratings.outcomes)
    if not known:
        yield (
            "No case has an outcome, so accuracy was inferred from agreement, and nothing could "
            "be scored. That assumes that most origins are right more often than by chance, and "
            "that all but echoes err independently."
        )
    elif known < cases:
        yield (
            f"{known:,} of {cases:,} cases have an outcome. The others were inferred from their "
            "reports, on the assumption that they are like those that have one."
        )
    if known < FEW_OUTCOMES and not identified_by_agreement(fit.ratings, fit.panels):
        yield f"Too few cases have three origins, so accuracy rests on only {known} outcomes."
    if len(fit.priors) > 2:
        yield "Each origin is assumed to be as accurate in one segment as in another."
    for panel, named in zip(fit.panels, fit.named, strict=True):
        meanings = [
            f"'{panel.results[result]}' was taken to mean '{fit.ratings.hypotheses[hypothesis]}'"
            for result, hypothesis in np.argwhere(named)
            if fold(panel.results[result]) != fold(fit.ratings.hypotheses[hypothesis])
        ]
        if meanings and known < FEW_OUTCOMES:
            yield f"For '{panel.test}', {' and '.join(meanings)}."
        if panel.heard.max() < 2:
            if len(panel.origins) > 1:
                yield (
                    f"No case has two separate origins of '{panel.test}', so their overlap is "
                    f"assumed to be {ASSUMED_OVERLAP}."
                )
        elif (fit.ratings.known & (panel.heard > 1)).sum() < FEW_OUTCOMES:
            yield (
                f"Only outcomes can show how often the origins of '{panel.test}' are all wrong "
                "together, and there are too few. So its damping leans on an assumed overlap of "
                f"{ASSUMED_OVERLAP}, and its total is capped, to keep their agreement from being "
                "taken for certainty."
            )
