"""What a calibration found wrong, in words."""

from collections.abc import Iterator
from typing import Any

Document = dict[str, Any]

MOST_OF_A_KIND = 5


def alarms(calibration: Document) -> list[str]:
    lopsided = calibration["labelling"]["lopsided"]
    bands = [_band(band) for band in calibration["reliability"] if band["alarm"]]
    tests = [_test(*raised) for raised in _raised(calibration["tests"])]
    pairs = [_pair(pair) for pair in calibration["pairs"]]
    rates = [_rate(*raised) for raised in _raised(calibration["result_rates"])]
    return [
        *filter(None, [lopsided]),
        *bands,
        *_first(tests, "Other tests whose ratios are off: {}."),
        *_first(pairs, "Other pairs that are wrong together: {}."),
        *_first(rates, "Other result rates that are off: {}. So many at once point to the prior."),
    ]


def _first(sentences: list[str], rest: str) -> list[str]:
    more = len(sentences) - MOST_OF_A_KIND
    return [*sentences[:MOST_OF_A_KIND], rest.format(more)] if more > 0 else sentences


def _raised(rows: list[Document]) -> Iterator[tuple[Document, str, Document]]:
    """One result for each row: when one rate is too high, another is too low."""
    for row in rows:
        if raised := [(name, shown) for name, shown in row["results"].items() if shown["alarm"]]:
            yield row, *raised[0]


def _band(band: Document) -> str:
    return (
        f"{band['cases']:,} cases were rated {band['predicted']:.1%} on average, "
        f"but {band['observed']:.1%} of them came true."
    )


def _test(test: Document, result: str, shown: Document) -> str:
    return (
        f"'{test['test']}' declares a ratio of {shown['declared_ratio']:.3g} for '{result}', "
        f"but {test['cases']:,} cases show {shown['likelihood_ratio'] or 1:.3g}."
    )


def _pair(pair: Document) -> str:
    one, other = pair["tests"]
    return (
        f"'{one}' and '{other}' were wrong together in {pair['wrong_together']:,} cases, where "
        f"independent tests would be in {pair['expected']:,.0f}. Learn the dependence, or put them "
        f"in a group with an overlap of about {pair['overlap']:g}."
    )


def _rate(row: Document, result: str, shown: Document) -> str:
    source = f" from '{row['source']}'" if row["source"] else ""
    return (
        f"'{row['test']}'{source} was '{result}' in {shown['observed']:.1%} of {row['cases']:,} "
        f"cases ({shown['recent']:.1%} lately), but the policy predicts {shown['predicted']:.1%}. "
        "The test, the source or the prior may have drifted."
    )
