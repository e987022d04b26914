"""The tables. Times are microseconds since 1970, and names are folded unless noted.

`entries` is the record. The other tables are indexes and working state that follow from it.
"""

from typing import Any

import sqlalchemy as sa

from deciban.weighing.flags import KINDS, FlagKind

metadata = sa.MetaData(naming_convention={"ix": "%(table_name)s_by_%(column_0_N_name)s"})

# Compared by code point on both databases, which is also PostgreSQL's fastest way.
TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
# Spelt INTEGER on SQLite, so that such a primary key is the rowid.
BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")

CONFIGURATION = 0
"""The `case_key` of the chain that tests, policies, keys and webhooks share."""


def required(name: str, kind: Any = TEXT) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False)


def optional(name: str, kind: Any = TEXT) -> sa.Column[Any]:
    return sa.Column(name, kind)


def primary(name: str, kind: Any = TEXT) -> sa.Column[Any]:
    return sa.Column(name, kind, primary_key=True, autoincrement=False)


def partial_index(name: str, condition: str, *columns: str) -> sa.Index:
    where = sa.text(condition)
    return sa.Index(name, *columns, sqlite_where=where, postgresql_where=where)


def has_flag(kind: FlagKind) -> str:
    """Spelt the same in queries and indexes, or a planner could not match them."""
    return f"(flags & {1 << KINDS.index(kind)}) <> 0"


entries = sa.Table(
    "entries",
    metadata,
    primary("case_key", BIG),
    primary("seq", sa.Integer),
    required("entry"),
    optional("private"),
)

cases = sa.Table(
    "cases",
    metadata,
    primary("key", BIG),  # rises with opened_at, so new cases are written side by side
    required("token"),
    required("opened_at", BIG),
    optional("id"),  # as sent; null once erased
    required("policy"),
    optional("segment"),
    optional("prior"),
    optional("details"),
    # These change with every entry.
    required("seq", sa.Integer),
    required("head"),
    required("updated_at", BIG),
    required("probability", sa.Double),
    required("reports", sa.Integer),
    required("state"),
    # These change now and then.
    required("policy_version", sa.Integer),
    required("status"),
    required("action"),
    required("flags", sa.Integer),
    optional("expires_at", BIG),
    optional("decided"),
    optional("outcome"),
    optional("reports_at_outcome", sa.Integer),
    sa.Column("rules", sa.Integer, nullable=False, server_default="1"),
    optional("reserved_until", BIG),  # other writers wait, while a long change is drafted
    sa.Index(None, "id", unique=True),
    sa.Index(None, "policy", "key"),
    sa.Index(None, "action", "key"),
    sa.Index(None, "status", "key"),
    sa.Index(None, "status", "probability", "key"),
    partial_index("cases_by_expires_at", "expires_at IS NOT NULL", "expires_at"),
    *(partial_index(f"cases_flagged_{kind}", has_flag(kind), "key") for kind in KINDS),
)

reports = sa.Table(
    "reports",
    metadata,
    primary("case_key", BIG),
    primary("id"),
    required("number", sa.Integer),
    required("seq", sa.Integer),
    required("test"),
    required("result"),
    required("origin"),
    required("source"),
    required("origin_number", sa.Integer),
    optional("source_number", sa.Integer),
    optional("observed_at", BIG),
    required("recorded_at", BIG),
    required("actor"),
    optional("fingerprint"),  # of the request, to tell a retry from a reused id
    optional("ended"),  # retracted or expired
    optional("ended_seq", sa.Integer),  # when it first stopped counting; 1.0 did not say
    optional("sample"),
    optional("sample_number", sa.Integer),
    optional("value", sa.Double),
    optional("value_number", sa.Integer),
    sa.Index(None, "test", "case_key"),
    sa.Index(None, "source", "case_key"),
)

# A long case as it stood now and then, so that reading its past replays only the entries since.
snapshots = sa.Table(
    "snapshots", metadata, primary("case_key", BIG), primary("seq", sa.Integer), required("row")
)

# A keyed hash of each erased case's id, by which a late message is refused.
erasures = sa.Table("erasures", metadata, primary("digest"), required("token"))

tests_used = sa.Table("tests_used", metadata, primary("policy"), primary("test"))

versions = sa.Table(
    "versions",
    metadata,
    primary("kind"),
    primary("name"),
    primary("version", sa.Integer),
    required("seq", sa.Integer),  # of the entry that holds the document
    sa.Index(None, "seq"),
)

keys = sa.Table(
    "keys",
    metadata,
    primary("digest"),
    required("name"),  # as sent
    required("role"),
    optional("sources"),
    required("created_at", BIG),
    optional("revoked_at", BIG),
)

logouts = sa.Table(
    "logouts", metadata, primary("login"), required("expires_at", BIG), sa.Index(None, "expires_at")
)

# A trigger on `entries` fills this. A reader that asked `entries` for "rows after the last one
# seen" would skip a transaction that commits late; a row waits here until it is sealed.
pending = sa.Table(
    "pending",
    metadata,
    sa.Column("id", BIG, primary_key=True),
    required("case_key", BIG),
    required("seq", sa.Integer),
    sqlite_autoincrement=True,
)

log = sa.Table(
    "log",
    metadata,
    primary("position", BIG),
    required("case_key", BIG),
    required("seq", sa.Integer),
    required("leaf"),
    required("kind"),
    required("actor"),
    required("recorded_at", BIG),
    optional("policy"),
    sa.Index(None, "case_key", "seq", unique=True),
    sa.Index(None, "kind", "recorded_at", "position"),
    sa.Index(None, "actor", "recorded_at", "position"),
    sa.Index(None, "policy", "recorded_at", "position"),
    sa.Index(None, "recorded_at", "position"),
)

log_tests = sa.Table(
    "log_tests", metadata, primary("test"), primary("position", BIG), sqlite_with_rowid=False
)

tree = sa.Table(
    "tree",
    metadata,
    primary("level", sa.Integer),
    primary("number", BIG),
    required("hash"),
    sqlite_with_rowid=False,
)

checkpoint = sa.Table(
    "checkpoint",  # one row: the latest
    metadata,
    primary("verifier_key"),
    required("size", BIG),
    required("note"),
    required("signed_at", BIG),
    optional("probed_at", BIG),
)

webhooks = sa.Table(
    "webhooks",
    metadata,
    primary("id"),
    required("url"),
    required("secret"),
    required("created_at", BIG),
    optional("disabled_at", BIG),
    optional("paused_until", BIG),
    optional("old_secrets"),
)

outbox = sa.Table(
    "outbox",
    metadata,
    primary("case_key", BIG),
    primary("seq", sa.Integer),
    primary("webhook"),
    required("body"),
    required("attempts", sa.Integer),
    optional("due_at", BIG),  # null once it has failed for good
    optional("error"),
    sa.Index(None, "webhook", "due_at"),
)

proposals = sa.Table(
    "proposals",
    metadata,
    primary("id"),
    required("policy"),
    required("policy_name"),  # as sent
    required("source"),
    required("created_at", BIG),
    required("created_by"),
    required("status"),
    required("attempts", sa.Integer),
    optional("due_at", BIG),  # when a worker may take it; null once it is finished
    optional("reason"),
    optional("policy_version", sa.Integer),
    optional("proposed_because"),
    optional("activated_by"),
    optional("request"),  # null once it is finished, so that no table of cases is kept
    optional("result"),
    sa.Index(None, "policy", "created_at"),
    sa.Index(None, "due_at"),
)
