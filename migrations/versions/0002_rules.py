"""Weighing rules by case, samples and values, erased ids, approval, and what long cases need."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("cases", sa.Column("rules", sa.Integer, nullable=False, server_default="1"))
    op.add_column("cases", sa.Column("reserved_until", BIG))
    echo = sa.text("(flags & 128) <> 0")
    op.create_index(
        "cases_flagged_echo", "cases", ["key"], sqlite_where=echo, postgresql_where=echo
    )
    op.add_column("reports", sa.Column("ended_seq", sa.Integer))
    op.add_column("reports", sa.Column("sample", TEXT))
    op.add_column("reports", sa.Column("sample_number", sa.Integer))
    op.add_column("reports", sa.Column("value", sa.Double))
    op.add_column("reports", sa.Column("value_number", sa.Integer))
    op.add_column("proposals", sa.Column("proposed_because", TEXT))
    op.add_column("proposals", sa.Column("activated_by", TEXT))
    op.create_table(
        "snapshots",
        sa.Column("case_key", BIG, primary_key=True, autoincrement=False),
        sa.Column("seq", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("row", TEXT, nullable=False),
    )
    op.create_table(
        "erasures",
        sa.Column("digest", TEXT, primary_key=True),
        sa.Column("token", TEXT, nullable=False),
    )
    op.create_table(
        "tests_used",
        sa.Column("policy", TEXT, primary_key=True),
        sa.Column("test", TEXT, primary_key=True),
    )
    op.execute(
        "INSERT INTO tests_used (policy, test) SELECT DISTINCT cases.policy, reports.test "
        "FROM reports JOIN cases ON cases.key = reports.case_key"
    )
