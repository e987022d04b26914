"""A webhook can be disabled or paused, and keeps its old secrets for a while."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("webhooks", sa.Column("disabled_at", BIG))
    op.add_column("webhooks", sa.Column("paused_until", BIG))
    op.add_column("webhooks", sa.Column("old_secrets", TEXT))
