"""`deciban import`: check a whole table, then send whatever the service does not yet hold."""

from deciban.cli.importing.command import import_table

__all__ = ["import_table"]
