"""What is learned, written as the documents of tests and policies."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from deciban.learning.chance import share_interval
from deciban.learning.history import History
from deciban.weighing.documents import Accuracy, PriorDocument, TestDocument, ThresholdDocument
from deciban.weighing.names import fold
from deciban.weighing.odds import expit, logit

ModelKind = Literal["plain", "damped", "network"]

_LEARNED = "Learned from"


@dataclass(frozen=True)
class StartingActions:
    default_action: str
    thresholds: list[ThresholdDocument]
    in_words: str


def draft_test(
    history: History, test: int, origin: str, before: Mapping[str, object]
) -> dict[str, object]:
    """The test as it was `before`, with its accuracy from the history. It is not yet checked."""
    counts = history.counts[test]
    # Counts must cover every hypothesis, and a sparse table may not.
    form, table = (
        ("counts", counts) if counts.any(0).all() else ("likelihoods", history.rates[test])
    )
    rows = dict(zip(history.results[test], table.tolist(), strict=True))
    # A result that no case had must still be accepted, and weighs nothing.
    nothing = [0 if form == "counts" else 1e-6] * len(history.hypotheses)
    seen = set(map(fold, rows))
    rows |= {name: nothing for name in _results_of(before) if fold(name) not in seen}
    return {
        **{
            field: value
            for field, value in before.items()
            if field not in (*Accuracy.__annotations__, "detects")
        },
        "provenance": {"reference": f"{_LEARNED} {counts.sum():,} cases in {origin}"},
        "hypotheses": list(history.hypotheses),
        form: {name: dict(zip(history.hypotheses, row, strict=True)) for name, row in rows.items()},
    }


def _results_of(test: Mapping[str, Any]) -> Iterable[str]:
    if "sensitivity" in test:
        return "positive", "negative"
    return test.get("ratios") or test.get("counts") or test.get("likelihoods") or ()


def is_anothers(shared: TestDocument, listed: bool) -> bool:
    """Whether 1.0 learned it for another policy. Its bins and results would suit only that one."""
    return shared["provenance"]["reference"].startswith(_LEARNED) and not listed


def draft_prior(history: History, origin: str, stated: float | None) -> PriorDocument:
    """A `stated` prior is the first hypothesis's. The others share the rest as in the history."""
    shares = history.prior
    prior: PriorDocument
    if stated is None:
        prior = {"basis": f"{history.totals[0]:,} of {len(history):,} cases in {origin}"}
        if history.totals.all():
            prior["low"], prior["high"] = share_interval(int(history.totals[0]), len(history))
    else:
        prior = {"basis": f"Stated when learning from {origin}"}
        shares = np.append(stated, (1 - stated) * shares[1:] / shares[1:].sum())
    if len(shares) == 2:
        return {"probability": float(shares[0]), **prior}
    return {"probabilities": dict(zip(history.hypotheses, shares.tolist(), strict=True)), **prior}


def starting_actions(
    hypotheses: Sequence[str], prior: PriorDocument, first_is_meant: bool
) -> StartingActions:
    """For a new policy. It never blocks on a guess."""
    thresholds: list[ThresholdDocument]
    advice = "They are only a start: set them from what each kind of error costs."
    if len(hypotheses) > 2 or not first_is_meant:
        thresholds = [{"action": h, "hypothesis": h, "probability": 0.8} for h in hypotheses]
        default = "undecided" if "review" in hypotheses else "review"
        words = f"The thresholds name any hypothesis that reaches 80%, and otherwise '{default}'."
    else:
        # Where the hypothesis is rare, a case is worth a look long before it is likelier than not.
        review = min(0.5, float(f"{expit(logit(prior['probability']) + 1.1):.2g}"))
        thresholds = [
            {"action": "review", "probability": review},
            {"action": "block", "probability": 0.9},
        ]
        default = "allow"
        words = (
            f"The thresholds are 'review' when '{hypotheses[0]}' reaches {100 * review:g}%, "
            "'block' at 90%, and otherwise 'allow'."
        )
    return StartingActions(default, thresholds, f"{words} {advice}")
