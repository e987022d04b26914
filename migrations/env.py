"""Alembic's entry point. `deciban serve` hands it a connection inside a locked transaction."""

from alembic import context

from deciban.storage.tables import metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    transactional_ddl=True,
)
with context.begin_transaction():
    context.run_migrations()
