"""What a calibration found wrong, in words."""

from collections.abc import Sequence

from deciban.learning.drift import SourceRates
from deciban.learning.labelling import Labelling
from deciban.learning.overlaps import OverlappingPair
from deciban.learning.ratios import CheckedTest
from deciban.learning.scores import ReliabilityBand

MOST_OF_A_KIND = 5


def alarms(
    of_sources: list[str],
    labelling: Labelling,
    reliability: Sequence[ReliabilityBand],
    tests: Sequence[CheckedTest],
    pairs: Sequence[OverlappingPair],
    result_rates: Sequence[SourceRates],
) -> list[str]:
    """Sources come first, since one bad source also throws off its test and the probabilities.

    Each test or source gets one sentence: when one rate is too high, another is too low.
    """
    ratios = [_test(test) for test in tests if test["alarm"]]
    rates = [_rate(row) for row in result_rates if row["alarm"]]
    return [
        *_first(of_sources, "Other alarms about sources: {}. The scoreboard lists them."),
        *_first(rates, "Other result rates that are off: {}. So many at once point to the prior."),
        *filter(None, [labelling["lopsided"]]),
        *(_band(band) for band in reliability if band["alarm"]),
        *_first(ratios, "Other tests whose ratios are off: {}."),
        *_first([_pair(pair) for pair in pairs], "Other pairs that are wrong together: {}."),
    ]


def _first(sentences: list[str], rest: str) -> list[str]:
    more = len(sentences) - MOST_OF_A_KIND
    return [*sentences[:MOST_OF_A_KIND], rest.format(more)] if more > 0 else sentences


def _band(band: ReliabilityBand) -> str:
    return (
        f"{band['cases']:,} cases were rated {band['predicted']:.1%} on average, "
        f"but {band['observed']:.1%} of them came true."
    )


def _test(test: CheckedTest) -> str:
    result, shown = next((name, one) for name, one in test["results"].items() if one["alarm"])
    return (
        f"'{test['test']}' declares a ratio of {shown['declared_ratio']:.3g} for '{result}', "
        f"but {test['cases']:,} cases show {shown['likelihood_ratio'] or 1:.3g}."
    )


def _pair(pair: OverlappingPair) -> str:
    one, other = pair["tests"]
    return (
        f"'{one}' and '{other}' were wrong together in {pair['wrong_together']:,} cases, where "
        f"independent tests would be in {pair['expected']:,.0f}. Learn the dependence, or put them "
        f"in a group with an overlap of about {pair['overlap']:g}."
    )


def _rate(row: SourceRates) -> str:
    result, shown = next((name, one) for name, one in row["results"].items() if one["alarm"])
    source = f" from '{row['source']}'" if row["source"] else ""
    return (
        f"'{row['test']}'{source} was '{result}' in {shown['observed']:.1%} of {row['cases']:,} "
        f"cases ({shown['recent']:.1%} lately), but the policy predicts {shown['predicted']:.1%}. "
        "The test, the source or the prior may have drifted."
    )
