"""The table of proposals."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "proposals",
        sa.Column("id", TEXT, primary_key=True, autoincrement=False),
        sa.Column("policy", TEXT, nullable=False),
        sa.Column("policy_name", TEXT, nullable=False),
        sa.Column("source", TEXT, nullable=False),
        sa.Column("created_at", BIG, nullable=False),
        sa.Column("created_by", TEXT, nullable=False),
        sa.Column("status", TEXT, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("due_at", BIG),
        sa.Column("reason", TEXT),
        sa.Column("policy_version", sa.Integer),
        sa.Column("request", TEXT),
        sa.Column("result", TEXT),
    )
    op.create_index("proposals_by_policy_created_at", "proposals", ["policy", "created_at"])
    op.create_index("proposals_by_due_at", "proposals", ["due_at"])
