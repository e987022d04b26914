"""The tables, and the triggers that keep the trail append-only."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")

APPEND_ONLY = ("entries", "versions", "log", "log_tests", "tree")
REFUSAL = "the audit trail is append-only"


def upgrade() -> None:
    create_tables()
    if op.get_bind().dialect.name == "sqlite":
        create_sqlite_triggers()
    else:
        create_postgresql_triggers()


def index(table: str, *columns: str, unique: bool = False) -> None:
    op.create_index(f"{table}_by_{'_'.join(columns)}", table, list(columns), unique=unique)


def partial_index(name: str, table: str, condition: str, *columns: str) -> None:
    where = sa.text(condition)
    op.create_index(name, table, list(columns), sqlite_where=where, postgresql_where=where)


def create_tables() -> None:
    op.create_table(
        "entries",
        sa.Column("case_key", BIG, primary_key=True, autoincrement=False),
        sa.Column("seq", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("entry", TEXT, nullable=False),
        sa.Column("private", TEXT),
    )
    op.create_table(
        "cases",
        sa.Column("key", BIG, primary_key=True, autoincrement=False),
        sa.Column("token", TEXT, nullable=False),
        sa.Column("opened_at", BIG, nullable=False),
        sa.Column("id", TEXT),
        sa.Column("policy", TEXT, nullable=False),
        sa.Column("segment", TEXT),
        sa.Column("prior", TEXT),
        sa.Column("details", TEXT),
        sa.Column("seq", sa.Integer, nullable=False),
        sa.Column("head", TEXT, nullable=False),
        sa.Column("updated_at", BIG, nullable=False),
        sa.Column("probability", sa.Double, nullable=False),
        sa.Column("reports", sa.Integer, nullable=False),
        sa.Column("state", TEXT, nullable=False),
        sa.Column("policy_version", sa.Integer, nullable=False),
        sa.Column("status", TEXT, nullable=False),
        sa.Column("action", TEXT, nullable=False),
        sa.Column("flags", sa.Integer, nullable=False),
        sa.Column("expires_at", BIG),
        sa.Column("decided", TEXT),
        sa.Column("outcome", TEXT),
        sa.Column("reports_at_outcome", sa.Integer),
    )
    index("cases", "action", "key")
    partial_index("cases_by_expires_at", "cases", "expires_at IS NOT NULL", "expires_at")
    index("cases", "id", unique=True)
    index("cases", "policy", "key")
    index("cases", "status", "key")
    index("cases", "status", "probability", "key")
    partial_index("cases_flagged_conditional", "cases", "(flags & 2) <> 0", "key")
    partial_index("cases_flagged_conflict", "cases", "(flags & 16) <> 0", "key")
    partial_index("cases_flagged_duplicate", "cases", "(flags & 1) <> 0", "key")
    partial_index("cases_flagged_learned", "cases", "(flags & 64) <> 0", "key")
    partial_index("cases_flagged_repeat", "cases", "(flags & 4) <> 0", "key")
    partial_index("cases_flagged_shared_cause", "cases", "(flags & 8) <> 0", "key")
    partial_index("cases_flagged_shared_source", "cases", "(flags & 32) <> 0", "key")
    op.create_table(
        "reports",
        sa.Column("case_key", BIG, primary_key=True, autoincrement=False),
        sa.Column("id", TEXT, primary_key=True),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("seq", sa.Integer, nullable=False),
        sa.Column("test", TEXT, nullable=False),
        sa.Column("result", TEXT, nullable=False),
        sa.Column("origin", TEXT, nullable=False),
        sa.Column("source", TEXT, nullable=False),
        sa.Column("origin_number", sa.Integer, nullable=False),
        sa.Column("source_number", sa.Integer),
        sa.Column("observed_at", BIG),
        sa.Column("recorded_at", BIG, nullable=False),
        sa.Column("actor", TEXT, nullable=False),
        sa.Column("fingerprint", TEXT),
        sa.Column("ended", TEXT),
    )
    index("reports", "source", "case_key")
    index("reports", "test", "case_key")
    op.create_table(
        "versions",
        sa.Column("kind", TEXT, primary_key=True),
        sa.Column("name", TEXT, primary_key=True),
        sa.Column("version", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("seq", sa.Integer, nullable=False),
    )
    index("versions", "seq")
    op.create_table(
        "keys",
        sa.Column("digest", TEXT, primary_key=True),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("role", TEXT, nullable=False),
        sa.Column("sources", TEXT),
        sa.Column("created_at", BIG, nullable=False),
        sa.Column("revoked_at", BIG),
    )
    op.create_table(
        "logouts",
        sa.Column("login", TEXT, primary_key=True),
        sa.Column("expires_at", BIG, nullable=False),
    )
    index("logouts", "expires_at")
    op.create_table(
        "pending",
        sa.Column("id", BIG, primary_key=True),
        sa.Column("case_key", BIG, nullable=False),
        sa.Column("seq", sa.Integer, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "log",
        sa.Column("position", BIG, primary_key=True, autoincrement=False),
        sa.Column("case_key", BIG, nullable=False),
        sa.Column("seq", sa.Integer, nullable=False),
        sa.Column("leaf", TEXT, nullable=False),
        sa.Column("kind", TEXT, nullable=False),
        sa.Column("actor", TEXT, nullable=False),
        sa.Column("recorded_at", BIG, nullable=False),
        sa.Column("policy", TEXT),
    )
    index("log", "actor", "recorded_at", "position")
    index("log", "case_key", "seq", unique=True)
    index("log", "kind", "recorded_at", "position")
    index("log", "policy", "recorded_at", "position")
    index("log", "recorded_at", "position")
    op.create_table(
        "log_tests",
        sa.Column("test", TEXT, primary_key=True),
        sa.Column("position", BIG, primary_key=True, autoincrement=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "tree",
        sa.Column("level", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("number", BIG, primary_key=True, autoincrement=False),
        sa.Column("hash", TEXT, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "checkpoint",
        sa.Column("verifier_key", TEXT, primary_key=True),
        sa.Column("size", BIG, nullable=False),
        sa.Column("note", TEXT, nullable=False),
        sa.Column("signed_at", BIG, nullable=False),
        sa.Column("probed_at", BIG),
    )
    op.create_table(
        "webhooks",
        sa.Column("id", TEXT, primary_key=True),
        sa.Column("url", TEXT, nullable=False),
        sa.Column("secret", TEXT, nullable=False),
        sa.Column("created_at", BIG, nullable=False),
    )
    op.create_table(
        "outbox",
        sa.Column("case_key", BIG, primary_key=True, autoincrement=False),
        sa.Column("seq", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("webhook", TEXT, primary_key=True),
        sa.Column("body", TEXT, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("due_at", BIG),
        sa.Column("error", TEXT),
    )
    index("outbox", "webhook", "due_at")
    op.create_table(
        "proposals",
        sa.Column("id", TEXT, primary_key=True),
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
    index("proposals", "due_at")
    index("proposals", "policy", "created_at")


def create_sqlite_triggers() -> None:
    refuse = f"BEGIN SELECT RAISE(ABORT, '{REFUSAL}'); END"
    for table in APPEND_ONLY:
        op.execute(f"CREATE TRIGGER {table}_no_delete BEFORE DELETE ON {table} {refuse}")
        op.execute(
            f"CREATE TRIGGER {table}_no_update BEFORE UPDATE ON {table} {unless(table)} {refuse}"
        )
    op.execute(
        "CREATE TRIGGER entries_await_sealing AFTER INSERT ON entries BEGIN "
        "INSERT INTO pending (case_key, seq) VALUES (NEW.case_key, NEW.seq); END"
    )


def create_postgresql_triggers() -> None:
    op.execute(
        "CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS "
        f"$$ BEGIN RAISE EXCEPTION '{REFUSAL}'; END $$"
    )
    for table in APPEND_ONLY:
        op.execute(
            f"CREATE TRIGGER {table}_no_delete BEFORE DELETE OR TRUNCATE ON {table} "
            "EXECUTE FUNCTION refuse_change()"
        )
        op.execute(
            f"CREATE TRIGGER {table}_no_update BEFORE UPDATE ON {table} "
            f"FOR EACH ROW {unless(table)} EXECUTE FUNCTION refuse_change()"
        )
    op.execute(
        "CREATE FUNCTION await_sealing() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
        "INSERT INTO pending (case_key, seq) SELECT case_key, seq FROM added "
        "ORDER BY case_key, seq; RETURN NULL; END $$"
    )
    op.execute(
        "CREATE TRIGGER entries_await_sealing AFTER INSERT ON entries "
        "REFERENCING NEW TABLE AS added EXECUTE FUNCTION await_sealing()"
    )


def unless(table: str) -> str:
    """The one change allowed is erasure's: removing the private data beside an entry."""
    if table != "entries":
        return ""
    return (
        "WHEN (NEW.private IS NOT NULL OR OLD.private IS NULL OR NEW.entry <> OLD.entry "
        "OR NEW.case_key <> OLD.case_key OR NEW.seq <> OLD.seq)"
    )
