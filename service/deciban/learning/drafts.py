"""What is learned, written as the documents of tests and policies."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, cast

import numpy as np

from deciban.learning.chance import share_interval
from deciban.learning.history import History, rates_from
from deciban.weighing.accuracy import from_rates
from deciban.weighing.documents import (
    Accuracy,
    PriorDocument,
    TestDocument,
    ThresholdDocument,
    results_stated,
)
from deciban.weighing.joint import Array
from deciban.weighing.names import fold, in_order
from deciban.weighing.odds import expit, logit
from deciban.weighing.tests import Test

ModelKind = Literal["plain", "damped", "network", "origins"]

LEARNED = "Learned from"
_UNSEEN_RATE = 5e-5


@dataclass(frozen=True)
class StartingActions:
    default_action: str
    thresholds: list[ThresholdDocument]
    in_words: str


def counted_accuracy(history: History, test: int) -> Accuracy:
    counts, results = history.counts[test], history.results[test]
    # Counts must cover every hypothesis, and a sparse table may not.
    table = counts if counts.any(0).all() else history.rates[test]
    rows = [dict(zip(history.hypotheses, row, strict=True)) for row in table.tolist()]
    by_result = dict(zip(results, rows, strict=True))
    return {"counts": by_result} if table is counts else {"likelihoods": by_result}


def draft_test(
    accuracy: Accuracy, hypotheses: Sequence[str], basis: str, before: TestDocument | None
) -> TestDocument:
    """The test as it was `before`, with this accuracy. It is not yet checked."""
    replaced = {*Accuracy.__annotations__, "detects"}
    draft = {field: value for field, value in (before or {}).items() if field not in replaced}
    draft |= {"provenance": {"reference": f"{LEARNED} {basis}"}, "hypotheses": list(hypotheses)}
    return cast(TestDocument, draft | dict(accuracy))


def with_unseen(draft: TestDocument, before: Test) -> TestDocument:
    """A result that no case had is still accepted, and keeps the weight that it was given.

    `before` is fitted to the draft's hypotheses.
    """
    hypotheses, seen = draft["hypotheses"], set(map(fold, results_stated(draft)))
    unseen = [result for key, result in before.results.items() if result.stated and key not in seen]
    if not unseen:
        return draft
    if "counts" in draft:
        counts = np.array([in_order(row, hypotheses) for row in draft["counts"].values()])
        rates = dict(zip(draft["counts"], rates_from(counts).tolist(), strict=True))
    elif "likelihoods" in draft:
        rates = {name: in_order(row, hypotheses) for name, row in draft["likelihoods"].items()}
    else:
        rates = {r.name: r.rates for r in from_rates(draft["sensitivity"], draft["specificity"])}
    for result in unseen:
        vector = np.array(result.weight.vector)
        rates[result.name] = np.maximum(
            _UNSEEN_RATE * np.exp(vector - vector.max()), 1e-12
        ).tolist()
    rest = {field: value for field, value in draft.items() if field not in Accuracy.__annotations__}
    rows = {name: dict(zip(hypotheses, row, strict=True)) for name, row in rates.items()}
    return cast(TestDocument, {**rest, "likelihoods": rows})


def is_learned(reference: str) -> bool:
    return reference.startswith(LEARNED)


def is_anothers(shared: TestDocument, listed: bool) -> bool:
    """Whether 1.0 learned it for another policy. Its bins and results would suit only that one."""
    return is_learned(shared["provenance"]["reference"]) and not listed


def counted_prior(history: History, origin: str) -> PriorDocument:
    basis = f"{history.totals[0]:,} of {len(history):,} cases in {origin}"
    prior = prior_of(history.hypotheses, history.prior, basis)
    if history.totals.all():
        prior["low"], prior["high"] = share_interval(int(history.totals[0]), len(history))
    return prior


def stated_prior(
    hypotheses: Sequence[str], shares: Array, first: float, origin: str
) -> PriorDocument:
    """The other hypotheses share the rest as they did among the cases."""
    shares = np.append(first, (1 - first) * shares[1:] / shares[1:].sum())
    return prior_of(hypotheses, shares, f"Stated when learning from {origin}")


def prior_of(hypotheses: Sequence[str], shares: Array, basis: str) -> PriorDocument:
    if len(shares) == 2:
        return {"probability": float(shares[0]), "basis": basis}
    return {"probabilities": dict(zip(hypotheses, shares.tolist(), strict=True)), "basis": basis}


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
