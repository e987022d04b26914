"""The three kinds of file, each as sheets of numbered rows of cells."""

import csv
import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import python_calamine as calamine

from deciban.cli.tables.dialect import Dialect, TableError
from deciban.cli.text_files import undecodable

WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # XLSX, XLS
DELIMITERS = ",;\t|"
LONGEST_LINE = 1_000_000
# The usual decimal mark beside each delimiter. Tabs and bars go with either.
DECIMAL_MARKS = {",": ".", ";": ","}

Records = Iterator[tuple[int, Sequence[Any]]]


@dataclass(frozen=True)
class Sheet:
    """`records` starts again at each call. Rows are numbered as the user's own program does."""

    records: Callable[[], Records]
    form: str
    name: str = ""
    decimal: str | None = None


def sheets(path: Path, dialect: Dialect, header_width: Callable[[Sheet], int]) -> list[Sheet]:
    """Tell the kind of file by its content, since exports are often misnamed.

    Text is split at the delimiter that gives the widest header. The rows cannot say, since
    decimal commas are as regular as delimiters.
    """
    with _reading(path):
        if path.exists() and not path.is_file():
            raise TableError(f"{path} is not a regular file. Save the table to one first.")
        with path.open("rb") as file:
            if file.read(4) in WORKBOOK_SIGNATURES:
                return _workbook_sheets(path)
    lines = partial(_lines, path, dialect.encoding)
    start = "".join(islice(filter(str.strip, lines()), 2))
    if not start:
        raise TableError(f"{path} is empty.")
    if re.match(r"\s*\[\s*[{\]]", start):
        raise TableError(f"{path} is one JSON array. Write one object a line, as jq -c '.[]' does.")
    # Also below a comment or a code fence, so that the error names that line and not the CSV.
    if start.lstrip().startswith("{") or re.search(r'^\{".*\}\s*$', start, re.M):
        form = f"JSON Lines in {dialect.encoding}"
        return [Sheet(partial(_json_records, lines), form, decimal=".")]
    splits = (
        Sheet(
            partial(_csv_records, lines, delimiter),
            f"text in {dialect.encoding}, split at {delimiter!r}",
            decimal=DECIMAL_MARKS.get(delimiter),
        )
        # With no header under any, the commonest is the one to name in the error.
        for delimiter in dialect.delimiter or sorted(DELIMITERS, key=start.count, reverse=True)
    )
    return [max(splits, key=header_width)]


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise TableError(f"Cannot read {path}: {error.strerror or error}.") from None


def _lines(path: Path, encoding: str) -> Iterator[str]:
    try:
        with _reading(path), path.open(encoding=encoding, newline="") as file:
            for number, line in enumerate(iter(partial(file.readline, LONGEST_LINE), ""), 1):
                if len(line) == LONGEST_LINE:
                    raise TableError(f"Line {number} has {LONGEST_LINE:,} characters or more.")
                yield line.lstrip("\ufeff")  # joined files have a mark at each joint
    except UnicodeError as error:
        raise TableError(undecodable(path, encoding, error)) from None


def _csv_records(lines: Callable[[], Iterator[str]], delimiter: str) -> Records:
    # Strict, or an unclosed quote would swallow the rest of the file into one cell.
    reader = csv.reader(lines(), delimiter=delimiter, skipinitialspace=True, strict=True)
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            yield number, cells
    except csv.Error as error:
        raise TableError(
            f"Row {number + 1} is not valid CSV ({error}). Look for a stray or unclosed quote."
        ) from None


def _json_records(lines: Callable[[], Iterator[str]]) -> Records:
    """Lines differ in their keys, so a first pass collects them all as the header."""
    keys = list({key: None for _, document in _json_objects(lines) for key in document})
    yield 0, keys
    for number, document in _json_objects(lines):
        yield number, [document.get(key) for key in keys]


def _json_objects(lines: Callable[[], Iterator[str]]) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(lines(), 1):
        if not line.strip():
            continue
        try:
            document = json.loads(line)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", error)
            raise TableError(f"Row {number} is not a whole JSON object: {cause}.") from None
        if not isinstance(document, dict):
            raise TableError(f"Row {number} is not a JSON object.")
        yield number, document


def _workbook_sheets(path: Path) -> list[Sheet]:
    try:
        with path.open("rb") as file, calamine.CalamineWorkbook.from_filelike(file) as workbook:
            loaded = [
                workbook.get_sheet_by_name(sheet.name, load_merged_cells=True)
                for sheet in workbook.sheets_metadata
                if sheet.typ == calamine.SheetTypeEnum.WorkSheet
                and sheet.visible == calamine.SheetVisibleEnum.Visible
            ]
    except calamine.CalamineError as error:
        raise TableError(
            f"Cannot read {path} as a spreadsheet ({error}). Save it as XLSX or CSV."
        ) from None
    return [
        Sheet(partial(_sheet_records, sheet), f"sheet {sheet.name!r}", sheet.name)
        for sheet in loaded
    ]


def _sheet_records(sheet: calamine.CalamineSheet) -> Records:
    if sheet.start is None:
        return
    # A cell merged downwards is stored once, but speaks for each row that it covers.
    merges: dict[int, list[tuple[int, int]]] = {}
    for (first, column), (last, _) in sheet.merged_cell_ranges:
        merges.setdefault(first, []).append((column, last))
    carried: dict[int, tuple[int, Any]] = {}
    rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
    for index, row in enumerate(rows):
        cells = [""] * sheet.start[1] + [
            cell.value if isinstance(cell, calamine.CellError) else cell for cell in row
        ]
        for column, last in merges.get(index, []):
            if column < len(cells):
                carried[column] = (last, cells[column])
        for column, (last, value) in carried.items():
            if index <= last:
                cells[column] = value
        yield index + 1, cells
