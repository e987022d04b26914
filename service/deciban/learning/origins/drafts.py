"""What is learned of a test's origins, written as its document."""

from collections.abc import Iterable, Mapping, Sequence

from deciban.learning.drafts import LEARNED, draft_test, is_learned
from deciban.learning.origins.model import LearnedTest, Likelihoods
from deciban.learning.standings import evidence_of
from deciban.weighing.documents import (
    Accuracy,
    DampingDocument,
    EchoDocument,
    TestDocument,
)
from deciban.weighing.names import fold

LEAST_CASES = 3
"""An origin with fewer is not named, since names are public and so little is known of it."""
ENOUGH_TO_CLEAR = 100
MOST_ORIGINS = 5_000
MOST_NUMBERS = 200_000


def draft_with_origins(
    test: LearnedTest,
    hypotheses: Sequence[str],
    basis: str,
    before: TestDocument | None,
    cases: Mapping[str, int],
) -> TestDocument:
    """`cases` are by origin. What was known of origins that these cases lack is kept."""
    usual = next(iter(test.origins.values())) if len(test.origins) == 1 else test.pooled
    draft = draft_test(_accuracy(usual, hypotheses), hypotheses, basis, before)
    if len(test.origins) > 1:
        most = min(MOST_ORIGINS, MOST_NUMBERS // (len(usual) * len(hypotheses)))
        busiest = sorted(filter(None, test.origins), key=lambda origin: -cases[origin])[:most]
        named = sorted(origin for origin in busiest if cases[origin] >= LEAST_CASES)
        learned = set(map(fold, named))
        absent = [item for item in draft.get("origins", {}).items() if fold(item[0]) not in learned]
        draft["origins"] = {
            **dict(absent[-most:]),
            **{origin: _accuracy(test.origins[origin], hypotheses) for origin in named},
        }
    if len(test.origins) > 1 or abs(test.damping.scale - 1) > 0.01:
        draft["damping"] = _damping(test, hypotheses)
    # A learned group is let go only if these cases could have shown it again.
    examined = {fold(origin) for origin, count in cases.items() if count >= ENOUGH_TO_CLEAR}
    written = [
        one
        for one in draft.pop("echoes", ())
        if not (is_learned(one["reason"]) and examined.issuperset(map(fold, one["origins"])))
    ]
    found: list[EchoDocument] = [
        {
            "origins": list(filter(None, group.origins)),
            "reason": f"{LEARNED} {basis}: {evidence_of(group)}",
        }
        for group in test.echoes
    ]
    if echoes := _joined([*written, *found]):
        draft["echoes"] = echoes
    return draft


def _joined(groups: Iterable[EchoDocument]) -> list[EchoDocument]:
    """Groups that share an origin become one, with the earliest one's reason."""
    joined: list[EchoDocument] = []
    for group in groups:
        keys = set(map(fold, group["origins"]))
        touching = [one for one in joined if not keys.isdisjoint(map(fold, one["origins"]))]
        spelt = {fold(origin): origin for one in (group, *touching) for origin in one["origins"]}
        joined = [one for one in joined if one not in touching]
        joined.append({"origins": list(spelt.values()), "reason": [*touching, group][0]["reason"]})
    return [group for group in joined if len(group["origins"]) > 1]


def _accuracy(table: Likelihoods, hypotheses: Sequence[str]) -> Accuracy:
    if len(hypotheses) == 2 and table.keys() == {"positive", "negative"}:
        hits, passes = table["positive"][0], table["negative"][1]
        return {"sensitivity": _chance(hits), "specificity": _chance(passes)}
    return {"likelihoods": _rows(table, hypotheses)}


def _rows(table: Likelihoods, hypotheses: Sequence[str]) -> dict[str, dict[str, float]]:
    return {
        result: dict(zip(hypotheses, map(_chance, row), strict=True))
        for result, row in table.items()
    }


def _damping(test: LearnedTest, hypotheses: Sequence[str]) -> DampingDocument:
    learned = test.damping
    damping: DampingDocument = {"scale": _short(learned.scale), "overlap": _short(learned.overlap)}
    if learned.caps:
        damping["caps"] = dict(zip(hypotheses, map(_short, learned.caps), strict=True))
    return damping


def _chance(value: float) -> float:
    return min(max(_short(value), 1e-6), 0.9999)


def _short(value: float) -> float:
    return float(f"{value:.4g}")
