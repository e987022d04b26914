"""Choosing the database, and bringing its tables up to date."""

from pathlib import Path

import sqlalchemy as sa

from deciban.settings import Settings, SetupError
from deciban.storage.database import Database
from deciban.storage.postgresql import PostgreSQL
from deciban.storage.sqlite import SQLite
from deciban.storage.upgrades import complete_first_release

SQLITE_FILE = "deciban.db"


def open_database(settings: Settings) -> Database:
    if settings.database_url:
        return PostgreSQL(settings.database_url)
    return SQLite(settings.data_dir / SQLITE_FILE)


def migrations_path() -> Path:
    """Inside the package in a wheel, and at the top level in a checkout."""
    package = Path(__file__).parents[1]
    bundled = package / "migrations"
    return bundled if bundled.is_dir() else package.parents[1] / "migrations"


def migrate(database: Database) -> None:
    """In one transaction, one node at a time."""
    # Imported here because the serving workers and the background process never need Alembic.
    from alembic import command
    from alembic.config import Config
    from alembic.runtime.migration import MigrationContext
    from alembic.script import ScriptDirectory

    config = Config()
    config.set_main_option("script_location", str(migrations_path()).replace("%", "%%"))
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    if isinstance(database, SQLite):
        database.create()
    with database.transaction() as connection:
        database.lift_deadlines(connection)  # another node may be migrating
        if isinstance(database, PostgreSQL):
            _require_utf8(connection)
        database.exclude_others(connection, "migration")
        before = set(MigrationContext.configure(connection).get_current_heads())
        if newer := before - known:
            raise SetupError(
                f"The database is at revision {min(newer)}, which a newer Deciban made. Upgrade "
                "Deciban, or restore a backup made by this version. Nothing was changed."
            )
        config.attributes["connection"] = connection
        command.upgrade(config, "heads")
        if before == {"0001"}:
            complete_first_release(connection)


def _require_utf8(connection: sa.Connection) -> None:
    encoding = connection.exec_driver_sql("SHOW server_encoding").scalar()
    if encoding != "UTF8":
        raise SetupError(f"The database is encoded in {encoding}. Create it with ENCODING 'UTF8'.")
