"""Many rows in one statement, on both databases: they travel as a single JSON parameter."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import fields
from functools import cache, lru_cache
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

import orjson
import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

T = TypeVar("T")
Query = sa.Select[*tuple[Any, ...]]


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


def matching(*columns: sa.ColumnElement[Any], name: str = "rows") -> sa.ColumnElement[bool]:
    """A condition that these columns are among the rows sent."""
    cells, is_row = _sent(*columns, name=name)
    return sa.tuple_(*columns).in_(sa.select(*cells).where(is_row))


def packed(values: Iterable[tuple[object, ...]], name: str = "rows") -> dict[str, str]:
    """The parameter of `matching`: for each row wanted, the values of its columns."""
    return {name: orjson.dumps(list(values), default=tuple).decode()}


def select(table: sa.Table, kind: type["DataclassInstance"]) -> Query:
    """The columns that a dataclass names, for `read`."""
    return sa.select(*(table.c[field.name] for field in fields(kind)))


def read(kind: Callable[..., T], found: Iterable[Sequence[object]]) -> list[T]:
    return [kind(*row) for row in found]


def run(
    connection: sa.Connection, statement: sa.ClauseElement, sent: Mapping[str, str]
) -> Sequence[Sequence[Any]]:
    """For the statements of every write: constants whose only parameters are packed rows.

    They go straight to the driver, since SQLAlchemy's work on one costs as much as SQLite's.
    """
    dialect, pooled = connection.dialect, connection.connection
    text, order = _compiled(statement, dialect)
    try:
        with closing(pooled.cursor()) as cursor:
            cursor.execute(text, [sent[name] for name in order] if order else sent)
            return cursor.fetchall() if isinstance(statement, sa.SelectBase) else ()
    except dialect.loaded_dbapi.Error as error:
        if dialect.is_disconnect(error, pooled, None):
            connection.invalidate()
        base = dialect.loaded_dbapi.Error
        raise sa.exc.DBAPIError.instance(text, None, error, base, dialect=dialect) from error


@lru_cache(maxsize=1024)
def _compiled(statement: sa.ClauseElement, dialect: sa.Dialect) -> tuple[str, list[str] | None]:
    compiled = cast(SQLCompiler, statement.compile(dialect=dialect))
    return compiled.string, compiled.positiontup


class Write(NamedTuple):
    """Rows to insert or, with `changed`, to update by their primary key.

    A row is any object that has an attribute for each of the columns concerned.
    """

    table: sa.Table
    rows: Sequence[object]
    changed: tuple[str, ...] = ()


def insert(connection: sa.Connection, table: sa.Table, rows: Sequence[object]) -> None:
    write(connection, [Write(table, rows)])


def update(
    connection: sa.Connection, table: sa.Table, rows: Sequence[object], *changed: str
) -> None:
    write(connection, [Write(table, rows, changed)])


def write(connection: sa.Connection, writes: Sequence[Write]) -> None:
    """No two may touch the same row: on PostgreSQL they share a statement, to save round trips."""
    writes = [one for one in writes if one.rows]
    together = len(writes) > 1 and connection.dialect.name == "postgresql"
    for some in [writes] if together else ([one] for one in writes):
        parameters = {
            f"rows{n}": orjson.dumps(list(map(_cells(one.table, one.changed), one.rows))).decode()
            for n, one in enumerate(some)
        }
        shapes = tuple([(one.table, one.changed) for one in some])
        run(connection, _statement(shapes), parameters)


def delete(connection: sa.Connection, table: sa.Table, rows: Sequence[object]) -> None:
    if rows:
        keys = zip(
            *(map(attrgetter(column.name), rows) for column in table.primary_key), strict=True
        )
        connection.execute(table.delete().where(matching(*table.primary_key)), packed(keys))


@cache
def _cells(table: sa.Table, changed: tuple[str, ...]) -> Callable[[object], object]:
    names = [*table.primary_key.columns.keys(), *changed] if changed else table.c.keys()
    return attrgetter(*names)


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
