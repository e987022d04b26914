"""Deciding what a table's column is: a test's results, numbers to bin, or no test at all."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import ceil, floor, log10

import numpy as np

from deciban.learning.history import UNSEEN, in_natural_order
from deciban.weighing.documents import BinDocument
from deciban.weighing.joint import Array
from deciban.weighing.names import fold

FEW_NUMBERS = 10
"""Up to this many different numbers are results as they stand."""
FEW_WORDS = 3
"""A column of numbers may hold this many other texts, such as `n/a`. Each becomes a result."""
MOST_RESULTS = 250

_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|serial|zip|phone))$|[a-z]I[dD]$")
# Points with a short year are left alone, since a version number looks the same.
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?\.\d\d?\.\d{4}|\d\d?([/-])\d\d?\1\d\d")
_QUANTITY = re.compile(r"(\W{0,2})\d[\d., ]*(\D{0,4})")

Bins = Sequence[BinDocument]


@dataclass(frozen=True)
class Column:
    values: Sequence[str]
    codes: Array
    """By row: the place in `values`, or UNSEEN for a blank cell."""
    bins: Bins = ()


class NoTest(Exception):
    """Why a column is left out."""


def as_test(name: str, column: Column, numbers: Mapping[str, float], bins: Bins = ()) -> Column:
    """`numbers` has the worth of each text that is one, and `bins` any that the test already has.

    Bins are chosen without a look at the outcomes, so held-out scores stay honest.
    """
    texts, filled = column.values, column.codes[column.codes != UNSEEN]
    distinct = sorted(set(numbers.values()))
    if texts and all(map(_DATE.match, texts)):
        raise NoTest("It holds dates, which will not come again.")
    if len(texts) > FEW_NUMBERS and _ID_NAME.search(name):
        raise NoTest("Its name is that of an id.")
    result_of = {text: text for text in texts}
    # Grades such as 1, 2 and 3 may be the bins' own names, and not values to put in them.
    are_values = not set(map(fold, numbers)) <= {fold(bin_["result"]) for bin_ in bins}
    if are_values and (bins or (len(distinct) > 1 and len(texts) - len(numbers) <= FEW_WORDS)):
        values = np.array([numbers.get(text, np.nan) for text in texts])[filled]
        bins = bins or _bins(values[~np.isnan(values)], numbers)
        edges = [bin_["below"] for bin_ in bins[:-1]]
        result_of |= {t: bins[bisect_right(edges, n)]["result"] for t, n in numbers.items()}
    spelt: dict[str, str] = {}
    for result in [*(bin_["result"] for bin_ in bins), *in_natural_order(result_of.values())]:
        spelt.setdefault(fold(result), result)
    seen = set(map(fold, result_of.values()))
    place = {key: at for at, key in enumerate(key for key in spelt if key in seen)}
    if not place:
        raise NoTest("It is empty.")
    if len(place) == 1:
        blanks = " If a blank means that it did not fire, fill those in." * (
            len(filled) < len(column.codes)
        )
        raise NoTest(f"It is constant: always '{spelt[min(place)][:80]}'.{blanks}")
    units = Counter(found.groups() for found in map(_QUANTITY.fullmatch, texts) if found)
    if not bins and max(units.values(), default=0) > max(2 * FEW_NUMBERS, 0.75 * len(texts)):
        word = min((text for text in texts if text not in numbers), default=texts[0])
        raise NoTest(
            f"It would be binned, but for text such as '{word[:80]}'. Take out any units, and "
            "pass --blank for what means not observed."
        )
    if len(place) > MOST_RESULTS or (not bins and len(place) > max(len(filled) / 2, FEW_NUMBERS)):
        raise NoTest(
            f"It looks like an id or free text: {len(place):,} values in {len(filled):,} cells."
        )
    recode = np.array([*(place[fold(result_of[text])] for text in texts), UNSEEN], np.int16)
    return Column([spelt[key] for key in place], recode[column.codes], bins)


def _bins(values: Array, numbers: Mapping[str, float]) -> Bins:
    distinct, copies = np.unique(values, return_counts=True)
    if len(distinct) <= FEW_NUMBERS:
        # They keep their names, and the bins let a report send them as numbers too.
        spelling = {number: text for text, number in reversed(list(numbers.items()))}
        names = [spelling[number] for number in distinct]
        edges = [(low + high) / 2 for low, high in pairwise(distinct.tolist())]
    else:
        if _counts_rows(values, distinct):
            raise NoTest("It looks like an id: whole numbers that count up or share one length.")
        starts = _bin_starts(copies)
        edges = [_roundest(*distinct[start - 1 : start + 1].tolist()) for start in starts]
        shown = [repr(edge).removesuffix(".0") for edge in edges]
        middle = (f"{low} to {high}" for low, high in pairwise(shown))
        names = [f"below {shown[0]}", *middle, f"{shown[-1]} and up"]
    closed: Bins = [
        {"result": name, "below": edge} for name, edge in zip(names, edges, strict=False)
    ]
    return [*closed, {"result": names[-1]}]


def _counts_rows(values: Array, distinct: Array) -> bool:
    if (values % 1).any() or len(distinct) < 0.99 * len(values):
        return False
    steps = np.diff(values)
    in_order = (steps >= 0).all() or (steps <= 0).all()
    dense = distinct[-1] - distinct[0] < 2 * len(values)
    one_length = distinct[0] >= 1e6 and floor(log10(distinct[0])) == floor(log10(distinct[-1]))
    return bool(in_order or dense or one_length)


def _bin_starts(copies: Array) -> list[int]:
    """Among the distinct values: where bins of about equal size begin, after the first."""
    size = int(copies.sum())
    count = min(max(round(size ** (1 / 3) / 1.5), 3), 10)
    shares = [step / count for step in range(1, count)]
    if size >= 1_000:
        shares += [0.02, 0.98]  # what is out of tolerance is rare, and matters most
    starts = set(np.searchsorted(np.cumsum(copies), np.array(shares) * size, "right").tolist())
    # A value that fills a bin by itself, as 0 often does, shares it with no other.
    starts |= {start + 1 for start in starts if copies[start] >= size / count}
    return sorted(start for start in starts if 0 < start < len(copies))


def _roundest(low: float, high: float) -> float:
    """The number with the fewest digits that is above `low` and at most `high`."""
    middle = low / 2 + high / 2
    coarsest = -ceil(log10(max(abs(low), abs(high))))
    candidates = (round(middle, digits) + 0.0 for digits in range(coarsest, coarsest + 17))
    return next((number for number in candidates if low < number <= high), high)
