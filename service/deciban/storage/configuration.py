"""The configuration's chain, and the versions and keys that its entries made."""

from collections.abc import Sequence

import sqlalchemy as sa

from deciban.cases.entries import Chain, Entry
from deciban.cases.times import parse_time
from deciban.storage import rows
from deciban.storage.database import Database
from deciban.storage.tables import CONFIGURATION, entries, keys, versions

_LATEST = sa.select(sa.func.max(entries.c.seq)).where(entries.c.case_key == CONFIGURATION)
_PUBLISHED = sa.select(entries.c.entry, entries.c.private).join_from(
    versions, entries, (entries.c.case_key == CONFIGURATION) & (entries.c.seq == versions.c.seq)
)


def generation(connection: sa.Connection) -> int:
    """Rises with every change to a test, policy, key or webhook."""
    return connection.scalar(_LATEST) or 0


def locked_chain(database: Database, connection: sa.Connection) -> Chain:
    database.exclude_others(connection, "configuration")
    last = connection.execute(
        sa.select(entries.c.entry).where(
            entries.c.case_key == CONFIGURATION, entries.c.seq == generation(connection)
        )
    ).scalar()
    if last is None:
        return Chain(None)
    entry = Entry.parse(last, None)
    return Chain(None, entry.body["seq"], entry.hash, parse_time(entry.body["recorded_at"]))


def entry_rows(case_key: int, chain: Chain) -> list[Sequence[object]]:
    return [(case_key, e.body["seq"], e.text, e.private_text) for e in chain.written]


def save_chain(connection: sa.Connection, chain: Chain) -> None:
    rows.insert(connection, entries, entry_rows(CONFIGURATION, chain))


def add_version(connection: sa.Connection, kind: str, name: str, version: int, seq: int) -> None:
    rows.insert(connection, versions, [(kind, name, version, seq)])


def versions_after(connection: sa.Connection, seq: int) -> Sequence[tuple[str, str, int]]:
    query = sa.select(versions.c.kind, versions.c.name, versions.c.version)
    return connection.execute(query.where(versions.c.seq > seq).order_by(versions.c.seq)).all()


def published(connection: sa.Connection, kind: str, name: str, version: int) -> Entry:
    query = _PUBLISHED.where(
        versions.c.kind == kind, versions.c.name == name, versions.c.version == version
    )
    return Entry.parse(*connection.execute(query).one())


def all_keys(connection: sa.Connection) -> Sequence[sa.RowMapping]:
    return connection.execute(keys.select().order_by(keys.c.created_at)).mappings().all()


def add_key(
    connection: sa.Connection, digest: str, name: str, role: str, sources: str | None, now: int
) -> None:
    rows.insert(connection, keys, [(digest, name, role, sources, now, None)])


def revoke_key(connection: sa.Connection, digest: str, now: int) -> None:
    rows.update(connection, keys, ("revoked_at",), [(digest, now)])
