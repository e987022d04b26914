"""From a table with a row a case to the `table` of a proposal."""

from __future__ import annotations

from array import array
from collections.abc import Container, Iterable, Mapping
from typing import TYPE_CHECKING

import numpy as np
from marshmallow import ValidationError

from deciban.cli.importing.reading import ROW_FIELDS
from deciban.cli.tables import Row, Table, TableError, cells, column_key
from deciban.learning import limits
from deciban.learning.columns import FEW_WORDS, Column, NoTest, as_test
from deciban.learning.history import UNSEEN, in_natural_order
from deciban.schemas.fields import checked_name
from deciban.schemas.learning import ColumnDocument, TableDocument, TestColumnDocument
from deciban.schemas.limits import HYPOTHESES, NAME_LENGTH
from deciban.weighing.names import fold, listed
from deciban.weighing.tests import INCONCLUSIVE

if TYPE_CHECKING:
    from deciban.actions.catalog.versions import PublishedTest

ACTION_COLUMNS = ("action", "decision")


def read_table(table: Table, name: str, published: Iterable[PublishedTest]) -> TableDocument:
    """A column that names a `published` test takes that test's spelling and bins."""
    outcome = table.column("outcome")
    if outcome is None:
        raise TableError(
            f"There is no 'outcome' column among {listed(table.columns)}. If it has another name, "
            "pass --rename 'Is Fraud=outcome'."
        )
    if table.column("test") and (table.column("result") or table.column("value")):
        raise TableError(
            "This table has a row a report. Load it with `deciban import`, then run "
            "`deciban learn` without a file to learn from the stored outcomes."
        )
    action = next(filter(None, map(table.column, ACTION_COLUMNS)), None)
    left_out = {
        column: "It says something about the case or its reports. If it is a test, --rename it."
        for column in table.columns
        if column_key(column) in (*ROW_FIELDS, *ACTION_COLUMNS) and column != outcome
    }
    names = [column for column in table.columns if column not in ("case", outcome, *left_out)]
    if len(names) > limits.TESTS:
        raise TableError(f"There are {len(names):,} tests, and the limit is {limits.TESTS}.")
    columns = _columns(table, [outcome, *filter(None, [action]), *names], len(names))
    known = {column_key(test["name"]): test for test in published}
    numbers = _numbers(table, {column: columns[column] for column in names})

    tests: dict[str, TestColumnDocument] = {}
    for column in names:
        test = known.get(column_key(column))
        results = set(map(fold, test["results"] if test else ()))
        raw = _merged(columns[column], results, "" if INCONCLUSIVE in results else INCONCLUSIVE)
        worth = {cells.as_name(text, results): n for text, n in numbers[column].items()}
        try:
            found = as_test(column, raw, worth, test.get("bins", ()) if test else ())
            tests[test["name"] if test else column] = _with_bins(found)
        except NoTest as reason:
            left_out[column] = str(reason)
        except ValidationError as error:
            left_out[column] = f"It holds text that is no result's name. {error.messages[0]}"
    if not tests:
        reasons = "".join(f"\n  {column}: {why}" for column, why in left_out.items())
        raise TableError(f"No column can be a test.{reasons}")
    document: TableDocument = {
        "name": name[:NAME_LENGTH],
        "tests": tests,
        "left_out": left_out,
        "outcomes": _labels(outcome, columns[outcome]),
    }
    if action and columns[action].values:
        document["actions"] = _labels(action, columns[action])
    return document


def _columns(table: Table, names: list[str], tests: int) -> dict[str, Column]:
    """Rows with one `case` are one case, so a row that was exported twice counts once."""
    places: dict[str, int] = {}
    texts: dict[str, dict[str, int]] = {name: {} for name in names}
    codes = {name: array("i") for name in names}
    most = min(limits.CASES, limits.CELLS // max(tests, 1))
    for row in table:
        if not (case := row.id("case")):
            raise row.error("case", "It is blank, so the row belongs to no case.")
        place = places.setdefault(case, len(places))
        if place == most:
            raise TableError(f"With {tests} tests, the limit is {most:,} cases. Take a sample.")
        for name, column in codes.items():
            text = row.text(name)
            code = texts[name].setdefault(text, len(texts[name])) if text else UNSEEN
            if place == len(column):
                column.append(code)
            elif column[place] == UNSEEN:
                column[place] = code
            elif code not in (UNSEEN, column[place]):
                raise _disagreement(row, name, list(texts[name])[column[place]])
    if not places:
        raise TableError("The table has a header but no rows.")
    return {name: Column(list(texts[name]), np.array(codes[name])) for name in names}


def _disagreement(row: Row, column: str, earlier: str) -> TableError:
    return row.error(
        column,
        f"An earlier row of the case {row.text('case')[:80]!r} has {earlier[:80]!r} here. "
        "Give each case one row, and an id of its own.",
    )


def _numbers(table: Table, columns: Mapping[str, Column]) -> dict[str, dict[str, float]]:
    """For the columns of numbers, what each text is worth."""
    numbers: dict[str, dict[str, float]] = {}
    doubtful: dict[str, set[str]] = {}
    for name, column in columns.items():
        readings = {text: set(cells.number_readings(text).values()) for text in column.values}
        numbers[name] = {text: min(worths) for text, worths in readings.items() if worths}
        if len(readings) - len(numbers[name]) <= FEW_WORDS:
            doubtful[name] = {text for text, worths in readings.items() if len(worths) > 1}
    # Only the table can say whether 1,250 is about one or about a thousand.
    for row in table if any(doubtful.values()) else ():
        for name, texts in doubtful.items():
            if (text := row.text(name)) in texts:
                numbers[name][text] = row.number(name) or 0.0
                texts.remove(text)
    return numbers


def _labels(name: str, column: Column) -> ColumnDocument:
    """The outcomes or the actions."""
    column = _merged(column)
    if not 0 < len(column.values) <= HYPOTHESES:
        raise TableError(
            f"The column {name!r} must hold from 1 to {HYPOTHESES} different names, such as yes "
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
    rows = " ".join(map(str, column.codes.tolist()))
    return {"values": [checked_name(value) for value in column.values], "rows": rows}
