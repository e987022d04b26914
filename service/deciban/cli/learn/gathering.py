"""A table's rows, gathered by case and by test. A row is a report, or has a column a test."""

from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from marshmallow import ValidationError

from deciban.cli.importing.reading import REPORT_FIELDS, ROW_FIELDS
from deciban.cli.tables import Row, Table, TableError, column_key
from deciban.learning import limits
from deciban.learning.columns import Column
from deciban.learning.history import UNSEEN
from deciban.schemas.fields import checked_name
from deciban.weighing.joint import Array
from deciban.weighing.names import fold

ACTION_COLUMNS = ("action", "decision")


@dataclass
class Cells:
    """Those that are filled, of one test or one other column."""

    texts: dict[str, int] = field(default_factory=dict)
    rows: "array[int]" = field(default_factory=lambda: array("i"))
    codes: "array[int]" = field(default_factory=lambda: array("i"))

    def add(self, row: int, text: str) -> None:
        self.rows.append(row)
        self.codes.append(self.texts.setdefault(text, len(self.texts)))


class Gathered:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.outcome, self.segment = table.column("outcome"), table.column("segment")
        self.action = next(filter(None, map(table.column, ACTION_COLUMNS)), None)
        self._readings = list(filter(None, map(table.column, ("result", "value"))))
        self._test = table.column("test") if self._readings else None
        self._speakers = list(filter(None, map(table.column, ("origin", "source"))))
        self._names: dict[str, str] = {}
        self.left_out = self._left_out()
        used = {"case", self.outcome, self.segment, *self._speakers, *self.left_out}
        self._wide = [] if self._test else [c for c in table.columns if c not in used]
        self.tests = {name: Cells() for name in self._wide}
        self._check_tests()
        self.others = {c: Cells() for c in (self.outcome, self.segment, self.action) if c}
        self.origins: list[str] = []
        self._read()

    def findings(self, row: Row) -> Iterator[tuple[str, str]]:
        """The name of each test that the row may speak of, with the column that would."""
        if not self._test:
            return zip(self._wide, self._wide, strict=True)
        column = next(filter(row.text, self._readings), None)
        if column and not row.text(self._test):
            raise row.error(self._test, "It is blank, so the result belongs to no test.")
        name = row.text(self._test)
        return iter([(self._names.setdefault(fold(name), name), column)] if column else [])

    def is_by_report(self) -> bool:
        """Whether a row a case would lose anything: a test has several origins, or retests."""
        has_samples = bool(self._speakers or self.table.column("sample"))
        return any(
            len(np.unique(self.origin_of[cells.rows])) > 1
            or (has_samples and self._clashes(cells).any())
            for cells in self.tests.values()
        )

    def by_case(self, name: str, cells: Cells) -> Column:
        """Rows with one `case` are one case, so a row that was exported twice counts once."""
        codes = self._firsts(cells)
        for place in np.flatnonzero(self._clashes(cells))[:1]:
            row = next(row for at, row in enumerate(self.table) if at == cells.rows[place])
            earlier = list(cells.texts)[codes[self.case_of[cells.rows[place]]]]
            advice = "Give each case an id of its own"
            if name in self.tests and cells is self.tests[name]:
                advice += ", or say who reported each row in a `source` column"
                name = dict(self.findings(row))[name]
            detail = (
                f"An earlier row of the case {row.text('case')[:80]!r} has {earlier[:80]!r} here."
            )
            raise row.error(name, f"{detail} {advice}.")
        return Column(list(cells.texts), codes)

    def _firsts(self, cells: Cells) -> Array:
        codes = np.full(self.cases, UNSEEN)
        cases, first = np.unique(self.case_of[cells.rows], return_index=True)
        codes[cases] = np.array(cells.codes, int)[first]
        return codes

    def _clashes(self, cells: Cells) -> Array:
        kinds = np.unique([fold(text) for text in cells.texts], return_inverse=True)[1]
        clashes: Array = kinds[self._firsts(cells)[self.case_of[cells.rows]]] != kinds[cells.codes]
        return clashes

    def _left_out(self) -> dict[str, str]:
        used = {"case", "outcome", "segment", "source", "origin"}
        if self._test:
            known = {*used, *REPORT_FIELDS, *ROW_FIELDS, *ACTION_COLUMNS}
            why = "The table has a row a report, so only `test` names tests."
            return {c: why for c in self.table.columns if column_key(c) not in known}
        why = "It says something about the case or its reports. If it is a test, --rename it."
        about = {*ROW_FIELDS, *ACTION_COLUMNS} - used
        return {column: why for column in self.table.columns if column_key(column) in about}

    def _check_tests(self) -> None:
        if len(self.tests) > limits.TESTS:
            raise TableError(
                f"There are {len(self.tests):,} tests or more, and the limit is {limits.TESTS}."
            )

    def _checked(self, row: Row, speaker: str) -> str:
        try:
            return checked_name(speaker)
        except ValidationError as error:
            column = next(filter(row.text, self._speakers))
            raise row.error(column, str(error.messages[0])) from None

    def _read(self) -> None:
        cases: dict[str, int] = {}
        origins: dict[str, int] = {"": UNSEEN}
        case_of, origin_of, filled = array("i"), array("i"), 0
        for number, row in enumerate(self.table):
            if not (case := row.id("case")):
                raise row.error("case", "It is blank, so the row belongs to no case.")
            said = [(name, text) for name, c in self.findings(row) if (text := row.text(c))]
            if not (said or any(map(row.text, self.others))):
                case_of.append(UNSEEN)
                origin_of.append(UNSEEN)
                continue
            case_of.append(cases.setdefault(case, len(cases)))
            speaker = next(filter(None, map(row.id, self._speakers)), "")
            if fold(speaker) not in origins:
                origins[fold(speaker)] = len(self.origins)
                self.origins.append(self._checked(row, speaker))
            origin_of.append(origins[fold(speaker)])
            for name, text in said:
                if name not in self.tests:
                    self.tests[name] = Cells()
                    self._check_tests()
                self.tests[name].add(number, text)
            filled += len(said)
            for column, cells in self.others.items():
                if text := row.text(column):
                    cells.add(number, text)
            most = min(limits.CASES, limits.CELLS // max(len(self.tests), 1))
            if len(cases) > most or filled > limits.CELLS:
                detail = f"With {len(self.tests)} tests, the limit is {most:,} cases."
                raise TableError(f"{detail} Take a sample.")
        if not cases:
            raise TableError("The table has a header but no rows.")
        self.cases, self.case_of, self.origin_of = (
            len(cases),
            np.array(case_of),
            np.array(origin_of),
        )
