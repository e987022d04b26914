"""From a row of a table to what it says about a case."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from difflib import get_close_matches
from typing import TypedDict, TypeVar, TypeVarTuple

from marshmallow import ValidationError

from deciban.cases.case_entries import Details
from deciban.cli.importing.vocabulary import Reading, Vocabulary
from deciban.cli.tables import Row, Table, TableError, cells, column_key
from deciban.schemas.evidence import EvidenceItemRequest
from deciban.schemas.requests import schema_of
from deciban.weighing.names import fold, listed
from deciban.weighing.tests import INCONCLUSIVE

# With a `test` column a row is one report. Without, every column but these is a test.
ROW_FIELDS = (
    "id",
    "source",
    "origin",
    "sample",
    "observed_at",
    "details",
    "segment",
    "policy",
    "outcome",
)
REPORT_FIELDS = ("test", "result", "value")

_FIELDS = schema_of(EvidenceItemRequest).fields

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


class About(TypedDict, total=False):
    """The fields that a row's findings share, as the API takes them."""

    source: str
    origin: str
    sample: str
    observed_at: str
    details: Details


@dataclass
class Statement:
    """What one row says, checked."""

    case: str
    row: int
    id: str | None
    about: About
    findings: dict[str, Reading]
    segment: str | None
    outcome: str | None


class RowReader:
    def __init__(self, table: Table, vocabulary: Vocabulary, source: str | None) -> None:
        self._vocabulary, self._source = vocabulary, source
        self.row_a_report = table.column("test") is not None
        fields = ("case", *ROW_FIELDS, *(REPORT_FIELDS if self.row_a_report else ()))
        self._column = {field: table.column(field) for field in fields}
        others = [column for column in table.columns if column not in self._column.values()]
        self._test_columns, self.unused = ([], others) if self.row_a_report else (others, [])
        if self.row_a_report and not (self._column["result"] or self._column["value"]):
            raise TableError("Beside a 'test' column there must be a 'result' or a 'value' column.")
        # Silently dropping a misspelt `origin` or `source` would change how reports are weighed.
        absent = [field for field, column in self._column.items() if column is None]
        for column in self.unused:
            for field in get_close_matches(column_key(column), absent, n=1, cutoff=0.8):
                raise TableError(
                    f"Is the column {column!r} meant to be {field!r}? "
                    f"Pass --rename '{column}={field}' or --ignore '{column}'."
                )

    def read(self, row: Row) -> tuple[Statement | None, list[TableError]]:
        """A statement unless the row says nothing or has faults, of which all are returned."""
        faults: list[TableError] = []

        def attempt(read: Callable[[Row, *Arguments], T], *arguments: *Arguments) -> T | None:
            try:
                return read(row, *arguments)
            except TableError as fault:
                faults.append(fault)
                return None

        case, id_ = attempt(self._name, "case"), attempt(self._name, "id")
        about: About = {}
        if source := attempt(self._name, "source") or self._source:
            about["source"] = source
        if origin := attempt(self._name, "origin"):
            about["origin"] = origin
        if sample := attempt(self._name, "sample"):
            about["sample"] = sample
        if observed_at := attempt(self._observed_at):
            about["observed_at"] = observed_at
        if (details := attempt(self._details)) is not None:
            about["details"] = details
        if self.row_a_report:
            found = [attempt(self._report)]
        else:
            filled = (column for column in self._test_columns if column in row.filled)
            found = [attempt(self._finding, column, column, column) for column in filled]
        findings = dict(filter(None, found))
        segment, outcome = attempt(self._segment), attempt(self._outcome)
        if "case" not in row.filled and (findings or outcome):
            faults.append(row.error("case", "It is blank, so the row belongs to no case."))
        attempt(self._check_policy)
        if faults or case is None or not (findings or outcome):
            return None, faults
        return Statement(
            case=case,
            row=row.position,
            id=id_,
            about=about,
            findings=findings,
            segment=segment,
            outcome=outcome,
        ), []

    def _name(self, row: Row, field: str) -> str | None:
        return self._field(row, field, row.id)

    def _observed_at(self, row: Row) -> str | None:
        return self._field(row, "observed_at", lambda column: _as_text(row.time(column)))

    def _details(self, row: Row) -> Details | None:
        return self._field(row, "details", lambda column: _as_details(row.text(column)))

    def _field(self, row: Row, field: str, read: Callable[[str], T]) -> T | None:
        """A cell as the API takes it, held to the API's own rules for that field."""
        column = self._column[field]
        if column is None or column not in row.filled:
            return None
        value = read(column)
        try:
            _FIELDS[field].deserialize(value)
        except ValidationError as error:
            raise row.error(column, str(error.messages[0])) from None
        return value

    def _report(self, row: Row) -> tuple[str, Reading] | None:
        test, result, value = (self._column[field] for field in REPORT_FIELDS)
        if result in row.filled and value in row.filled:
            fix = f"Keep one, or pass --ignore '{result}' or --ignore '{value}'."
            raise row.error(value, f"The row has both a result and a value. {fix}")
        column = value if value in row.filled else result
        if column is None or column not in row.filled:
            return None
        if test not in row.filled:
            raise row.error(test, "It is blank, so the result belongs to no test.")
        return self._finding(row, row.text(test), test, column)

    def _finding(self, row: Row, name: str, named_in: str, column: str) -> tuple[str, Reading]:
        vocabulary = self._vocabulary
        test = vocabulary.test_named(name)
        if refusal := vocabulary.refusal(test, INCONCLUSIVE):
            hint = "" if self.row_a_report else f" If this is no test, pass --ignore '{column}'."
            raise row.error(named_in, refusal + hint)
        reading = self._reading(row, test, column)
        timed = self._column["observed_at"] in row.filled
        tried = reading if isinstance(reading, str) else 0.0
        if refusal := vocabulary.refusal(test, tried, timed):
            if not vocabulary.refusal(test, tried):
                raise row.error("observed_at", refusal)
            if isinstance(reading, str):
                refusal += f" If that means not tested, pass --blank '{reading[:80]}'."
            raise row.error(column, refusal)
        return test, reading

    def _reading(self, row: Row, test: str, column: str) -> Reading:
        vocabulary, text = self._vocabulary, row.text(column)
        takes_values, results = vocabulary.takes_values(test), vocabulary.results(test)
        name = cells.as_name(text, results)
        if column == self._column.get("value") or (takes_values and fold(name) not in results):
            return row.number(column) or 0.0
        if takes_values and not self.row_a_report and row.is_number(column):
            other = vocabulary.result_for(test, row.number(column) or 0.0)
            if fold(other) != fold(name):
                raise row.error(
                    column,
                    f"{text!r} is the name of a result, but as a value it would be {other!r}. "
                    "Give a row a report, with a 'result' or a 'value' column.",
                )
        return name

    def _segment(self, row: Row) -> str | None:
        column = self._column["segment"]
        if (segment := row.text(column)) and (refusal := self._vocabulary.segment_refusal(segment)):
            raise row.error(column, refusal)
        return fold(segment) or None

    def _outcome(self, row: Row) -> str | None:
        column, names = self._column["outcome"], self._vocabulary.hypotheses
        if not (text := row.text(column)):
            return None
        if outcome := names.get(fold(cells.as_name(text, names))):
            return outcome
        raise row.error(column, f"{text!r} is none of the hypotheses {listed(names.values())}.")

    def _check_policy(self, row: Row) -> None:
        column, policy = self._column["policy"], self._vocabulary.policy
        if (named := row.text(column)) and fold(named) != fold(policy):
            raise row.error(column, f"{named!r} is not the policy being imported, {policy!r}.")


def _as_text(moment: datetime | None) -> str | None:
    return moment.isoformat() if moment else None


def _as_details(text: str) -> Details:
    """A JSON object as it stands, and any other text as a note."""
    try:
        details: Details = json.loads(text) if text.startswith("{") else {"note": text}
    except (ValueError, RecursionError):
        return {"note": text}
    return details
