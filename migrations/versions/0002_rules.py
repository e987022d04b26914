"""A case's row says which weighing rules it is under."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("cases", sa.Column("rules", sa.Integer, nullable=False, server_default="1"))
