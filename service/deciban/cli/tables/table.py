"""A table's header and rows, and the reading of each cell in the light of its column."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

from deciban.cli.tables import cells, times
from deciban.cli.tables.dialect import Dialect, TableError, column_key
from deciban.cli.tables.formats import Sheet, sheets

HEADER_WITHIN = 100
CASE_COLUMNS = ("case", "case_id")
SPREADSHEET_ERROR = re.compile(r"#(N/A|NAME\?|[A-Z/0_]{3,12}!)")
# A spreadsheet keeps 15 digits of a number, and writes a long one to CSV as 1.23457E+15.
EXACT_BELOW = 1e15
ROUNDED_ID = re.compile(r"\d(?:[.,]\d+)?[eE]\+\d+")
GROUPED_ID = re.compile(r"[1-9]\d{0,2}([,\xa0\u202f]\d{3})+")
POINTED_ID = re.compile(r"[1-9]\d{0,2}(\.\d{3}){1,2}")

Readings = Callable[[str], Mapping[str, object]]


class Table:
    """The rows below the first row that has a `case` column. Empty rows are skipped."""

    def __init__(self, path: Path, dialect: Dialect | None = None) -> None:
        self.dialect = dialect or Dialect()
        self._renamed = {column_key(old): new for old, new in self.dialect.rename}
        self._blank = {text.strip().casefold() for text in self.dialect.blank}
        self._settled: dict[tuple[str, Readings], set[str]] = {}
        self.sheet, self._header_row, self._header = self._find_header(path)
        self._places = self._place_columns()
        self.columns = list(self._places)

    def column(self, name: str) -> str | None:
        """The column of this name, whatever its letter case and spacing."""
        return next((own for own in self.columns if column_key(own) == column_key(name)), None)

    def __iter__(self) -> Iterator["Row"]:
        first = next(index for index, name in enumerate(self._header) if name)
        unnamed = [index for index, name in enumerate(self._header) if not name and index > first]
        for number, row in self.sheet.records():
            if number <= self._header_row:
                continue
            texts = [cells.as_text(cell) for cell in row]
            if not any(texts) or texts == self._header:  # Joined exports repeat the header.
                continue
            for index in (*unnamed, *range(len(self._header), len(texts))):
                if index < len(texts) and texts[index]:
                    raise TableError(
                        f"Row {number} has {texts[index]!r} in column {index + 1}, which has no "
                        "name. Name the column, or quote the cell that holds a delimiter."
                    )
            filled = {
                name: (texts[index], row[index])
                for name, index in self._places.items()
                if index < len(texts) and texts[index]
                if not (self._blank and texts[index].casefold() in self._blank)
            }
            yield Row(self, number, filled)

    def settled(self, column: str, readings: Readings) -> set[str]:
        """The conventions that fit a whole column: one 31/01/2026 settles every 01/02/2026."""
        if (column, readings) not in self._settled:
            fitting: set[str] | None = None
            with suppress(TableError):  # A broken row is reported when the caller reaches it.
                for row in self:
                    text, cell = row.filled.get(column, ("", None))
                    with suppress(ValueError):
                        if isinstance(cell, str) and (allowed := set(readings(text))):
                            fitting = allowed if fitting is None else fitting & allowed
            self._settled[column, readings] = fitting or set()
        return self._settled[column, readings]

    def _find_header(self, path: Path) -> tuple[Sheet, int, list[str]]:
        candidates = sheets(path, self.dialect, self._header_width)
        if (wanted := self.dialect.sheet) is not None:
            names = [sheet.name for sheet in candidates if sheet.name]
            candidates = [
                each for each in candidates if column_key(each.name) == column_key(wanted)
            ]
            if not candidates:
                raise TableError(f"{path} has no sheet {wanted!r}. Its sheets: {names}.")
        found = [header for sheet in candidates if (header := self._header_of(sheet))]
        if len(found) > 1:
            names = [sheet.name for sheet, _, _ in found]
            raise TableError(f"Several sheets hold cases: {names}. Choose one with --sheet.")
        if not found:
            forms = "; ".join(sheet.form for sheet in candidates)
            raise TableError(
                f"Found no header with a 'case' column and at least one other in {path} (read as "
                f"{forms}). If the column has another name, pass --rename 'Order No=case'; if the "
                "cells are split or decoded wrongly, pass --delimiter or --encoding."
            )
        return found[0]

    def _header_of(self, sheet: Sheet) -> tuple[Sheet, int, list[str]] | None:
        for number, row in islice(sheet.records(), HEADER_WITHIN):
            header = [cells.as_text(cell) for cell in row]
            names = [self._name(text) for text in header if text]
            if "case" in names and len(names) > 1:
                return sheet, number, header
        return None

    def _header_width(self, sheet: Sheet) -> int:
        with suppress(TableError):  # A wrong delimiter can put quotes out of place.
            if found := self._header_of(sheet):
                _, _, header = found
                return len(header)
        return 0

    def _name(self, heading: str) -> str:
        name = self._renamed.get(column_key(heading), heading)
        return "case" if column_key(name) in CASE_COLUMNS else name

    def _place_columns(self) -> dict[str, int]:
        headings = {column_key(heading) for heading in self._header}
        for name in (*self.dialect.ignore, *self._renamed):
            if column_key(name) not in headings:
                raise TableError(f"There is no column {name!r} to rename or ignore.")
        ignored = {column_key(name) for name in self.dialect.ignore}
        places: dict[str, tuple[str, int]] = {}
        for index, heading in enumerate(self._header):
            if heading and column_key(heading) not in ignored:
                name = self._name(heading)
                _, first = places.setdefault(column_key(name), (name, index))
                if first != index:
                    raise TableError(
                        f"Columns {first + 1} and {index + 1} are both {name!r}. Rename one."
                    )
        return dict(places.values())


@dataclass(frozen=True)
class Row:
    """One row. A blank cell, or a column given as None, reads as "" or None."""

    table: Table
    position: int
    filled: dict[str, tuple[str, Any]]  # By column: the cell as text, and as the file held it.

    def error(self, column: str | None, message: str) -> TableError:
        return TableError(message, self.position, column)

    def text(self, column: str | None) -> str:
        if column not in self.filled:
            return ""
        text = self.filled[column][0]
        if text[0] == "#" and SPREADSHEET_ERROR.fullmatch(text):
            raise self._refusal(column, f"is a spreadsheet error; fix it, or pass --blank '{text}'")
        return text

    def id(self, column: str | None) -> str:
        """Text that names something, and must survive a spreadsheet's taking it for a number."""
        if not (text := self.text(column)) or column is None:
            return ""
        cell = self.filled[column][1]
        fix = "format the column as text and enter it again"
        if ROUNDED_ID.fullmatch(text) or (isinstance(cell, float) and abs(cell) >= EXACT_BELOW):
            raise self._refusal(column, f"is an id that lost digits as a number; {fix}")
        if GROUPED_ID.fullmatch(text):
            raise self._refusal(column, f"is an id with thousands separators; {fix}")
        decimal = self.table.dialect.decimal or self.table.sheet.decimal
        if decimal == "," and POINTED_ID.fullmatch(text):
            reason = f"may have thousands separators; {fix}, or keep it with --decimal '.'"
            raise self._refusal(column, reason)
        if not isinstance(cell, str | int | float):
            raise self._refusal(column, f"is a {type(cell).__name__} and not an id; {fix}")
        if (name := cells.as_name(text)) != text and "float" in self.table.settled(
            column, _id_readings
        ):
            return name
        return text

    def is_number(self, column: str | None) -> bool:
        return bool(cells.number_readings(self.text(column)))

    def number(self, column: str | None) -> float | None:
        if not (text := self.text(column)) or column is None:
            return None
        readings = cells.number_readings(text)
        if not readings:
            raise self._refusal(column, "is not a number")
        if not isinstance(self.filled[column][1], str):
            return readings["."]
        if mark := self.table.dialect.decimal:
            if mark not in readings:
                raise self._refusal(column, f"is not a number with the decimal mark '{mark}'")
            return readings[mark]
        if len(set(readings.values())) == 1:
            return next(iter(readings.values()))
        marks = self.table.settled(column, cells.number_readings)
        if len(marks) == 1:
            return readings[min(marks)]
        if (usual := self.table.sheet.decimal) in marks and usual in text:
            return readings[usual]
        either = " or ".join(f"{value:g}" for value in sorted(readings.values()))
        raise self._refusal(column, f"could be {either}; pass --decimal '.' or --decimal ','")

    def time(self, column: str | None) -> datetime | None:
        """The moment in UTC. A date alone means the start of that day."""
        if not (text := self.text(column)) or column is None:
            return None
        dialect = self.table.dialect
        try:
            moment = times.parse_time(self._with_iso_date(column, text), dialect.date_order)
            return times.in_utc(moment, dialect.timezone)
        except OverflowError:
            raise self._refusal(column, "is outside the calendar") from None
        except ValueError as error:
            raise self._refusal(column, str(error)) from None

    def _with_iso_date(self, column: str, text: str) -> str:
        readings = times.date_readings(text)
        order = self.table.dialect.date_order
        if not readings:
            return text
        if order and text[:4].isdigit():
            order = "ymd"
        if order:
            if order not in readings:
                raise ValueError(f"is not a date in the order {order}")
            return readings[order]
        if len(set(readings.values())) == 1:
            return next(iter(readings.values()))
        if len(orders := self.table.settled(column, times.date_readings)) == 1:
            return readings[min(orders)]
        choices = " or ".join(f"--date-order {key} ({iso[:10]})" for key, iso in readings.items())
        raise ValueError(f"is an ambiguous date; pass {choices}")

    def _refusal(self, column: str, reason: str) -> TableError:
        return self.error(column, f"{self.filled[column][0][:80]!r} {reason}.")


def _id_readings(text: str) -> Mapping[str, object]:
    """Beside 12.1, the text 12.0 is an id as it stands."""
    return dict.fromkeys(("text", "float") if cells.as_name(text) != text else ("text",))
