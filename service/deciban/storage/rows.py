"""Many rows in one statement, on both databases: they travel as a single JSON parameter."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import orjson
import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

Rows = Sequence[Sequence[Any]]


class _Elements(FunctionElement[Any]):
    name = "elements"
    inherit_cache = True


@compiles(_Elements, "sqlite")
def _on_sqlite(element: _Elements, compiler: SQLCompiler, **options: Any) -> str:
    return f"jsonb_each({compiler.process(element.clauses, **options)})"


@compiles(_Elements, "postgresql")
def _on_postgresql(element: _Elements, compiler: SQLCompiler, **options: Any) -> str:
    return f"jsonb_array_elements(CAST({compiler.process(element.clauses, **options)} AS jsonb))"


class _IsRow(FunctionElement[bool]):
    """Always true. PostgreSQL takes it to leave one row, and so looks each row up by its key.

    Otherwise it expects a hundred, and may plan to scan a table that is small at that moment.
    """

    inherit_cache = True


@compiles(_IsRow, "sqlite")
def _needless(element: _IsRow, compiler: SQLCompiler, **options: Any) -> str:
    return "1"


@compiles(_IsRow, "postgresql")
def _selective(element: _IsRow, compiler: SQLCompiler, **options: Any) -> str:
    return f"jsonb_typeof({compiler.process(element.clauses, **options)}) = 'array'"


def _sent(*like: sa.ColumnElement[Any], name: str = "rows") -> tuple[list[Any], _IsRow]:
    """The columns of the rows that `packed` sends, typed like these, and a condition on them."""
    row = _Elements(sa.bindparam(name, type_=sa.Text)).table_valued("value", name=name).c.value
    cells = [row.op("->>")(sa.literal_column(str(index))) for index in range(len(like))]
    typed = [
        cell if isinstance(column.type, sa.Text) else sa.cast(cell, column.type)
        for cell, column in zip(cells, like, strict=True)
    ]
    return typed, _IsRow(row)


def matching(*columns: sa.ColumnElement[Any]) -> sa.ColumnElement[bool]:
    """A condition that these columns are among the rows sent."""
    cells, is_row = _sent(*columns)
    return sa.tuple_(*columns).in_(sa.select(*cells).where(is_row))


def packed(rows: Rows) -> dict[str, str]:
    return {"rows": orjson.dumps(rows).decode()}


class Write(NamedTuple):
    """With no `columns`, rows to insert, each with a value for every column, in the table's order.

    With them, rows to update, each with the primary key and then a value for each of `columns`.
    """

    table: sa.Table
    columns: tuple[str, ...]
    rows: Rows


def insert(connection: sa.Connection, table: sa.Table, rows: Rows) -> None:
    write(connection, [Write(table, (), rows)])


def update(
    connection: sa.Connection, table: sa.Table, columns: tuple[str, ...], rows: Rows
) -> None:
    write(connection, [Write(table, columns, rows)])


def write(connection: sa.Connection, writes: Sequence[Write]) -> None:
    """No two may touch the same row: on PostgreSQL they share a statement, to save round trips."""
    writes = [one for one in writes if one.rows]
    together = len(writes) > 1 and connection.dialect.name == "postgresql"
    for some in [writes] if together else ([one] for one in writes):
        parameters = {f"rows{n}": orjson.dumps(one.rows).decode() for n, one in enumerate(some)}
        connection.execute(_statement(tuple([one[:2] for one in some])), parameters)


def delete(connection: sa.Connection, table: sa.Table, keys: Rows) -> None:
    if keys:
        connection.execute(table.delete().where(matching(*table.primary_key)), packed(keys))


@cache
def _statement(shapes: tuple[tuple[sa.Table, tuple[str, ...]], ...]) -> sa.Insert | sa.Update:
    first, *others = (_one(*shape, name=f"rows{n}") for n, shape in enumerate(shapes))
    return first.add_cte(*(other.cte() for other in others))


def _one(table: sa.Table, columns: tuple[str, ...], name: str) -> sa.Insert | sa.Update:
    if not columns:
        return table.insert().from_select(list(table.c), sa.select(*_sent(*table.c, name=name)[0]))
    key = list(table.primary_key)
    cells, is_row = _sent(*key, *(table.c[column] for column in columns), name=name)
    found = (column == cell for column, cell in zip(key, cells, strict=False))
    return (
        table.update()
        .where(is_row, *found)
        .values(dict(zip(columns, cells[len(key) :], strict=True)))
    )
