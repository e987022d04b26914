"""Requests to learn, to check calibration and to backtest."""

import re
from typing import Annotated, Any, NotRequired, TypedDict

import numpy as np
from marshmallow import ValidationError, fields, validates_schema

from deciban.learning import limits as learning_limits
from deciban.schemas import limits, policies
from deciban.schemas.configuration import by_name, version_number, why
from deciban.schemas.fields import (
    ByName,
    Many,
    Name,
    Strict,
    Text,
    Time,
    Whole,
    about,
    loads,
    names,
    probability,
)
from deciban.schemas.policies import PolicySchema
from deciban.schemas.problems import Path, fault
from deciban.schemas.requests import Request, check_names
from deciban.schemas.tests import BinSchema, TestName, TestSchema
from deciban.weighing.documents import BinDocument, PolicyDocument, Row, TestDocument
from deciban.weighing.joint import Array

_PLACES = re.compile(r"(?:-1|[0-9]{1,6}+)(?: (?:-1|[0-9]{1,6}+))*+")


class ColumnDocument(TypedDict):
    values: list[str]
    rows: str


class TestColumnDocument(ColumnDocument):
    bins: NotRequired[list[BinDocument]]
    cases: NotRequired[str]
    origins: NotRequired[str]


class TableDocument(TypedDict):
    name: str
    outcomes: ColumnDocument
    actions: NotRequired[ColumnDocument]
    segments: NotRequired[ColumnDocument]
    origins: NotRequired[list[str]]
    tests: dict[str, TestColumnDocument]
    left_out: NotRequired[dict[str, str]]


@loads(ColumnDocument)
class ColumnSchema(Strict):
    """A column of a table, spelt compactly."""

    values = names(limits.RESULTS, 0, required=True)
    rows = fields.String(
        required=True,
        metadata=about("Each row's place in `values`, from 0, or -1 if it is blank.", "0 1 -1 0"),
    )

    @validates_schema
    def check(self, column: ColumnDocument, **_: Any) -> None:
        most = learning_limits.REPORTS if "cases" in column else learning_limits.CASES
        if column["rows"].count(" ") >= most:
            raise fault(["rows"], f"Send at most {most:,} rows.")
        _check_places(["rows"], column["rows"], "`values`, or -1", range(-1, len(column["values"])))


@loads(TestColumnDocument)
class TestColumnSchema(ColumnSchema):
    bins = Many(fields.Nested(BinSchema), limits.RESULTS)
    cases = fields.String(metadata=about("With a row a report: each one's place in `outcomes`."))
    origins = fields.String(
        metadata=about("With `cases`: its place in the table's `origins`, or -1.")
    )


@loads(TableDocument)
class TableSchema(Strict):
    """History, as `deciban learn` sends it. It is deleted once it is fitted."""

    name = Name(required=True, metadata=about("For the tests' provenance.", "orders-2026.csv"))
    outcomes = fields.Nested(ColumnSchema, required=True)
    actions = fields.Nested(ColumnSchema)
    segments = fields.Nested(ColumnSchema)
    origins = names(
        learning_limits.ORIGINS, 0, metadata=about("If present, each test has a row a report.")
    )
    tests = ByName(fields.Nested(TestColumnSchema), learning_limits.TESTS, required=True)
    left_out = ByName(Text(), 20_000, 0, metadata=about("Why other columns are missing."))

    @validates_schema
    def check(self, table: TableDocument, **_: Any) -> None:
        rows = table["outcomes"]["rows"].count(" ") + 1
        tests = table["tests"]
        by_case: dict[tuple[str, ...], ColumnDocument | None] = {
            ("actions",): table.get("actions"),
            ("segments",): table.get("segments"),
        }
        for name, test in tests.items():
            if "origins" in table:
                _check_reports(["tests", name], test, rows, len(table["origins"]))
            else:
                by_case["tests", name] = test
        for path, column in by_case.items():
            if column and column["rows"].count(" ") + 1 != rows:
                raise fault([*path, "rows"], f"Send {rows:,} rows, as `outcomes` has.")
        most = learning_limits.REPORTS if "origins" in table else learning_limits.CELLS
        if sum(test["rows"].count(" ") + 1 for test in tests.values()) > most:
            raise ValidationError(f"Send at most {most:,} cells.")
        if rows * len(tests) > learning_limits.CELLS:
            raise ValidationError(f"Send at most {learning_limits.CELLS:,} cases times tests.")
        if len(table["outcomes"]["values"]) > limits.HYPOTHESES:
            raise fault(["outcomes", "values"], f"Send at most {limits.HYPOTHESES} outcomes.")
        check_names(["tests"], TestName, table["tests"])


def _check_reports(path: Path, test: TestColumnDocument, cases: int, origins: int) -> None:
    for field, places, among, allowed in (
        ("cases", test.get("cases", ""), "`outcomes`", range(cases)),
        ("origins", test.get("origins", ""), "`origins`, or -1", range(-1, origins)),
    ):
        if places.count(" ") != test["rows"].count(" "):
            raise fault([*path, field], "Send as many places as `rows` has.")
        _check_places([*path, field], places, among, allowed)


def _check_places(path: Path, places: str, among: str, allowed: range) -> None:
    codes = places_in(places) if _PLACES.fullmatch(places) else None
    if codes is None or codes.min() < allowed.start or codes.max() >= allowed.stop:
        raise fault(path, f"Send places in {among}, with one space between them.")


class Period(Request):
    since: Annotated[int | None, Time(metadata=about("Only cases opened at or after."))] = None
    until: Annotated[int | None, Time(metadata=about("Only cases opened before."))] = None


class ProposalRequest(Period):
    """Without a `table`, it learns from the policy's stored cases.

    It waits in the queue as JSON under these names, perhaps across an upgrade.
    """

    prior: Annotated[
        float | None,
        probability(metadata=about("Of the first hypothesis, in place of its share of cases.")),
    ] = None
    hypothesis: Annotated[
        str | None, Name(metadata=about("The outcome that a new policy's probability is of."))
    ] = None
    table: Annotated[TableDocument | None, fields.Nested(TableSchema)] = None
    reason: Annotated[str | None, why()] = None

    def __post_init__(self) -> None:
        if self.table and (self.since is not None or self.until is not None):
            raise fault(["table"], "`since` and `until` choose stored cases. Leave them out.")


class CalibrationQuery(Period):
    limit: Annotated[
        int, Whole(1, learning_limits.CASES, metadata=about("Of cases, newest first."))
    ] = 10_000


class BacktestRequest(CalibrationQuery):
    """Whatever has no draft here is taken at its current version."""

    policy: Annotated[PolicyDocument | None, fields.Nested(PolicySchema)] = None
    tests: Annotated[dict[str, TestDocument] | None, by_name(TestSchema)] = None
    proposal: Annotated[
        str | None,
        Name(metadata=about("The id of one whose drafts to run, in place of those two.")),
    ] = None
    policy_version: Annotated[
        int | None, version_number("An earlier version to run, in place of `policy`.")
    ] = None
    costs: Annotated[dict[str, Row] | None, policies.costs()] = None

    def __post_init__(self) -> None:
        if self.proposal and (self.policy is not None or self.tests is not None):
            raise fault(["proposal"], "Send a `proposal`, or drafts of your own, not both.")
        if self.policy_version and (self.proposal or self.policy):
            raise fault(["policy_version"], "Send a version or a draft of the policy, not both.")
        check_names(["tests"], TestName, self.tests or ())


def places_in(text: str) -> Array:
    return np.fromstring(text, np.int32, sep=" ")
