"""Users' tables (CSV, spreadsheets, JSON Lines), read as people really save them.

    table = Table(path, dialect)          # finds the header by its `case` column
    outcome = table.column("outcome")     # the header's own spelling, or None
    for row in table:                     # streams; can be repeated
        row.id("case"), row.text(outcome), row.number("bore"), row.time("observed_at")

Whatever cannot be read without guessing raises `TableError`, which names the place and the fix,
and which click prints. `@table_options` gives a command the options that those messages name.
"""

from deciban.cli.tables.dialect import Dialect, TableError, column_key, table_options
from deciban.cli.tables.table import Row, Table

__all__ = ["Dialect", "Row", "Table", "TableError", "column_key", "table_options"]
