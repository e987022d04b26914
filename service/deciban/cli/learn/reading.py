"""From a user's table to the `table` of a proposal."""

from __future__ import annotations

from collections.abc import Container, Iterable
from typing import TYPE_CHECKING

import numpy as np
from marshmallow import ValidationError

from deciban.cli.learn.gathering import Gathered
from deciban.cli.tables import Table, TableError, cells, column_key
from deciban.learning import limits
from deciban.learning.columns import FEW_WORDS, Column, NoTest, as_test
from deciban.learning.history import UNSEEN, in_natural_order
from deciban.schemas.fields import checked_name
from deciban.schemas.learning import ColumnDocument, TableDocument, TestColumnDocument
from deciban.schemas.limits import HYPOTHESES, NAME_LENGTH, RESULTS
from deciban.weighing.joint import Array
from deciban.weighing.names import fold
from deciban.weighing.tests import INCONCLUSIVE

if TYPE_CHECKING:
    from deciban.actions.catalog.versions import PublishedTest


def read_table(table: Table, name: str, published: Iterable[PublishedTest]) -> TableDocument:
    """A test that is `published` keeps its spelling and its bins."""
    found = Gathered(table)
    by_report, numbers, left_out = found.is_by_report(), _numbers(found), found.left_out
    labels = {
        heading: _labels(heading, found.by_case(heading, filled))
        for heading, filled in found.others.items()
        if filled.texts and heading != found.segment
    }
    known = {column_key(test["name"]): test for test in published}
    tests: dict[str, TestColumnDocument] = {}
    for heading, filled in found.tests.items():
        test = known.get(column_key(heading))
        results = set(map(fold, test["results"] if test else ()))
        column = Column(list(filled.texts), np.array(filled.codes, int))
        raw = _merged(
            column if by_report else found.by_case(heading, filled),
            results,
            "" if INCONCLUSIVE in results else INCONCLUSIVE,
        )
        worth = {cells.as_name(text, results): n for text, n in numbers[heading].items()}
        try:
            sent = _with_bins(as_test(heading, raw, worth, test.get("bins", ()) if test else ()))
        except NoTest as reason:
            left_out[heading] = str(reason)
        except ValidationError as error:
            left_out[heading] = f"It holds text that is no result's name. {error.messages[0]}"
        else:
            if by_report:
                sent["cases"] = _places(found.case_of[filled.rows])
                sent["origins"] = _places(found.origin_of[filled.rows])
            tests[test["name"] if test else heading] = sent
    if not tests:
        reasons = "".join(f"\n  {column}: {why}" for column, why in left_out.items())
        raise TableError(f"No column can be a test.{reasons}")
    unknown: ColumnDocument = {"values": [], "rows": _places(np.full(found.cases, UNSEEN))}
    document: TableDocument = {
        "name": name[:NAME_LENGTH],
        "tests": tests,
        "left_out": left_out,
        "outcomes": labels.get(found.outcome or "", unknown),
    }
    if found.action and found.action in labels:
        document["actions"] = labels[found.action]
    if found.segment and (filled := found.others[found.segment]).texts:
        if len(filled.texts) > RESULTS:
            left_out[found.segment] = f"It has more than {RESULTS} segments."
        else:
            column = found.by_case(found.segment, filled)
            document["segments"] = _labels(found.segment, column, RESULTS)
    if by_report:
        document["origins"] = _origins(found)
    return document


def _origins(found: Gathered) -> list[str]:
    reports = sum(len(filled.rows) for filled in found.tests.values())
    if reports > limits.REPORTS or len(found.origins) > limits.ORIGINS:
        raise TableError(
            f"There are {reports:,} reports from {len(found.origins):,} sources, and the limits "
            f"are {limits.REPORTS:,} and {limits.ORIGINS:,}. Take a sample of the cases."
        )
    return found.origins


def _numbers(found: Gathered) -> dict[str, dict[str, float]]:
    """For the tests of numbers, what each text is worth."""
    numbers: dict[str, dict[str, float]] = {}
    doubtful: dict[str, set[str]] = {}
    for name, filled in found.tests.items():
        readings = {text: set(cells.number_readings(text).values()) for text in filled.texts}
        numbers[name] = {text: min(worths) for text, worths in readings.items() if worths}
        if len(readings) - len(numbers[name]) <= FEW_WORDS:
            doubtful[name] = {text for text, worths in readings.items() if len(worths) > 1}
    # Only the table can say whether 1,250 is about one or about a thousand.
    for row in found.table if any(doubtful.values()) else ():
        for name, column in found.findings(row):
            if (text := row.text(column)) in doubtful.get(name, ()):
                numbers[name][text] = row.number(column) or 0.0
                doubtful[name].remove(text)
    return numbers


def _labels(name: str, column: Column, most: int = HYPOTHESES) -> ColumnDocument:
    """The outcomes, the actions or the segments."""
    column = _merged(column)
    if not 0 < len(column.values) <= most:
        raise TableError(
            f"The column {name!r} must hold from 1 to {most} different names, such as yes "
            f"and no. It has {len(column.values):,}."
        )
    try:
        return _spelt(column)
    except ValidationError as error:
        raise TableError(f"The column {name!r} holds no names. {error.messages[0]}") from None


def _merged(column: Column, known: Container[str] = (), blank: str = "") -> Column:
    """With `Yes` and `yes` as one value, and `blank` as none. `known` names stay as they are."""
    names = [cells.as_name(text, known) for text in column.values]
    spelt: dict[str, str] = {}
    for text in names:
        spelt.setdefault(fold(text), text)
    spelt.pop(blank, None)
    values = in_natural_order(spelt.values())
    place = {fold(text): at for at, text in enumerate(values)}
    recode = np.array([*(place.get(fold(text), UNSEEN) for text in names), UNSEEN])
    return Column(values, recode[column.codes])


def _with_bins(column: Column) -> TestColumnDocument:
    spelt = _spelt(column)
    document: TestColumnDocument = {"values": spelt["values"], "rows": spelt["rows"]}
    if column.bins:
        document["bins"] = list(column.bins)
    return document


def _spelt(column: Column) -> ColumnDocument:
    rows = _places(column.codes)
    return {"values": [checked_name(value) for value in column.values], "rows": rows}


def _places(codes: Array) -> str:
    return " ".join(map(str, codes.tolist()))
