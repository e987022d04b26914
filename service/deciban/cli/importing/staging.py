"""Checked rows wait on disk, so that a file of any size and order is grouped by case."""

import json
import sqlite3
from collections.abc import Iterator
from itertools import groupby

from deciban.cli.importing.reading import Statement
from deciban.cli.tables import TableError


class Staging:
    def __init__(self) -> None:
        # With no name, SQLite spills to a private file that goes away with the process.
        self._database = sqlite3.connect("")
        self._database.execute("CREATE TABLE staged (id, row, segment, outcome, statement)")

    def close(self) -> None:
        self._database.close()

    def add(self, one: Statement) -> None:
        values = one.case, one.row, one.segment, one.outcome, json.dumps(vars(one))
        self._database.execute("INSERT INTO staged VALUES (?, ?, ?, ?, ?)", values)

    def counts(self) -> tuple[int, int]:
        """The cases, and those of them that have an outcome."""
        each = "SELECT max(outcome) AS outcome FROM staged GROUP BY id"
        query = f"SELECT count(*), count(outcome) FROM ({each})"
        cases, outcomes = self._database.execute(query).fetchone()
        return cases, outcomes

    def disagreements(self) -> Iterator[TableError]:
        for field in "segment", "outcome":
            for case, row, one, other in self._database.execute(
                f"SELECT id, max(row), min({field}), max({field}) FROM staged "
                f"WHERE {field} IS NOT NULL GROUP BY id HAVING min({field}) < max({field})"
            ):
                message = f"The rows of the case {case!r} give both {one!r} and {other!r}."
                yield TableError(message, row, field)

    def by_case(self) -> Iterator[list[Statement]]:
        """Cases in the order in which they first appear, each with its rows in order."""
        query = "SELECT id, statement FROM staged ORDER BY min(row) OVER (PARTITION BY id), row"
        for _, rows in groupby(self._database.execute(query), key=lambda row: row[0]):
            yield [Statement(**json.loads(statement)) for _, statement in rows]
