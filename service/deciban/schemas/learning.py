"""Requests to learn, to check calibration and to backtest."""

import re
from typing import Any

import numpy as np
from marshmallow import ValidationError, fields, validates_schema

from deciban.learning import limits as learning_limits
from deciban.learning.history import UNSEEN, History
from deciban.schemas import limits
from deciban.schemas.fields import (
    ByName,
    Many,
    Name,
    Strict,
    Text,
    Time,
    Whole,
    about,
    names,
    probability,
)
from deciban.schemas.policies import PolicySchema
from deciban.schemas.problems import Document, fault
from deciban.schemas.tests import BinSchema, TestNameSchema, TestSchema
from deciban.weighing.joint import Array

_PLACES = re.compile(r"(?:-1|[0-9]{1,3}+)(?: (?:-1|[0-9]{1,3}+))*+")


class ColumnSchema(Strict):
    """A column of a table, spelt compactly."""

    values = names(limits.RESULTS, 1, required=True)
    rows = fields.String(
        required=True,
        metadata=about("Each row's place in `values`, from 0, or -1 if it is blank.", "0 1 -1 0"),
    )

    @validates_schema
    def check(self, column: Document, **_: Any) -> None:
        if column["rows"].count(" ") >= learning_limits.CASES:
            raise fault(["rows"], f"Send at most {learning_limits.CASES:,} rows.")
        if not _PLACES.fullmatch(column["rows"]) or codes_of(column).max() >= len(column["values"]):
            raise fault(["rows"], "Send places in `values`, or -1, with one space between them.")


class TestColumnSchema(ColumnSchema):
    bins = Many(fields.Nested(BinSchema), limits.RESULTS)


class TableSchema(Strict):
    """Labelled history, as `deciban learn` sends it. It is deleted once it is fitted."""

    name = Name(required=True, metadata=about("For the tests' provenance.", "orders-2026.csv"))
    outcomes = fields.Nested(ColumnSchema, required=True)
    actions = fields.Nested(ColumnSchema)
    tests = ByName(fields.Nested(TestColumnSchema), learning_limits.TESTS, required=True)
    left_out = ByName(Text(), 20_000, 0, metadata=about("Why other columns are missing."))

    @validates_schema
    def check(self, table: Document, **_: Any) -> None:
        rows = table["outcomes"]["rows"].count(" ") + 1
        columns = {("tests", name): column for name, column in table["tests"].items()}
        for path, column in [*columns.items(), (("actions",), table.get("actions"))]:
            if column and column["rows"].count(" ") + 1 != rows:
                raise fault([*path, "rows"], f"Send {rows:,} rows, as `outcomes` has.")
        if rows * len(columns) > learning_limits.CELLS:
            raise ValidationError(f"Send at most {learning_limits.CELLS:,} cells.")
        if len(table["outcomes"]["values"]) > limits.HYPOTHESES:
            raise fault(["outcomes", "values"], f"Send at most {limits.HYPOTHESES} outcomes.")
        _check_test_names(["tests"], table["tests"])


class PeriodSchema(Strict):
    since = Time(metadata=about("Only cases opened at or after."))
    until = Time(metadata=about("Only cases opened before."))


class ProposalRequestSchema(PeriodSchema):
    """Without a `table`, it learns from the policy's stored cases."""

    prior = probability(metadata=about("Of the first hypothesis, in place of its share of cases."))
    hypothesis = Name(metadata=about("The outcome that a new policy's probability is of."))
    table = fields.Nested(TableSchema)

    @validates_schema
    def check(self, document: Document, **_: Any) -> None:
        if "table" in document and document.keys() & {"since", "until"}:
            raise fault(["table"], "`since` and `until` choose stored cases. Leave them out.")


class CalibrationQuery(PeriodSchema):
    limit = Whole(
        1, learning_limits.CASES, load_default=10_000, metadata=about("Of cases, newest first.")
    )


class BacktestRequestSchema(CalibrationQuery):
    """Whatever has no draft here is taken at its current version."""

    policy = fields.Nested(PolicySchema)
    tests = ByName(fields.Nested(TestSchema), limits.LIST_LENGTH, 0, metadata=about("By name."))
    proposal = Name(metadata=about("The id of one whose drafts to run, in place of those two."))
    costs = PolicySchema._declared_fields["costs"]

    @validates_schema
    def check(self, document: Document, **_: Any) -> None:
        if "proposal" in document and document.keys() & {"policy", "tests"}:
            raise fault(["proposal"], "Send a `proposal`, or drafts of your own, not both.")
        _check_test_names(["tests"], document.get("tests", {}))


def codes_of(column: Document) -> Array:
    return np.fromstring(column["rows"], np.int16, sep=" ")


def build_history(table: Document, hypotheses: list[str], outcome_of: list[int]) -> History:
    """Every row, with UNSEEN for a blank outcome. `outcome_of` places each among `hypotheses`."""
    tests = table["tests"]
    return History(
        hypotheses,
        list(tests),
        [column["values"] for column in tests.values()],
        np.column_stack([codes_of(column) for column in tests.values()]),
        np.array([*outcome_of, UNSEEN])[codes_of(table["outcomes"])],
    )


def _check_test_names(path: list[str], tests: Document) -> None:
    for name in tests:
        for messages in TestNameSchema().validate({"name": name}).values():
            raise fault([*path, name], messages[0])
