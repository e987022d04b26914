"""The configuration's chain, and the versions and keys that its entries made."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, cast

import sqlalchemy as sa

from deciban.cases.chain import AnyEntry, Chain, parse_entry
from deciban.cases.configuration_entries import (
    ConfigurationEntry,
    KeyCreated,
    Published,
    Retired,
    Role,
    Suspended,
    SuspensionLifted,
)
from deciban.cases.times import parse_time
from deciban.storage import rows
from deciban.storage.database import Database
from deciban.storage.entries import each, rows_of
from deciban.storage.tables import CONFIGURATION, entries, keys, versions
from deciban.weighing.documents import Kind
from deciban.weighing.names import fold

Versioned = Kind | Literal["suspension"]

_LATEST = sa.select(sa.func.max(entries.c.seq)).where(entries.c.case_key == CONFIGURATION)
_PUBLISHED = sa.select(entries.c.entry, entries.c.private).join_from(
    versions, entries, (entries.c.case_key == CONFIGURATION) & (entries.c.seq == versions.c.seq)
)


@dataclass
class VersionRow:
    """An entry that put something in force, or retired it. A suspension's version is its seq."""

    kind: Versioned | Literal["retired test", "retired policy", "retired suspension"]
    name: str
    version: int
    seq: int

    @classmethod
    def of(cls, entry: AnyEntry) -> "VersionRow | None":
        if isinstance(entry, Suspended | SuspensionLifted):
            name = fold(entry.facts["suspension"])
            lifted = isinstance(entry, SuspensionLifted)
            return cls("retired suspension" if lifted else "suspension", name, entry.seq, entry.seq)
        if not isinstance(entry, Published | Retired):
            return None
        row = cls(entry.of, fold(entry.name), entry.facts["version"], entry.seq)
        if isinstance(entry, Retired):
            row.kind = "retired test" if entry.of == "test" else "retired policy"
        return row


@dataclass
class KeyRow:
    digest: str
    name: str
    role: Role
    sources: str | None
    """A list, in JSON."""
    created_at: int
    revoked_at: int | None = None


def generation(connection: sa.Connection) -> int:
    """Rises with every change to a test, policy, key or webhook."""
    return connection.scalar(_LATEST) or 0


def locked_chain(database: Database, connection: sa.Connection) -> Chain:
    database.exclude_others(connection, "configuration")
    for last in each_entry(connection, generation(connection)):
        return Chain(None, last.seq, last.hash, parse_time(last.header["recorded_at"]))
    return Chain(None)


def save_chain(connection: sa.Connection, chain: Chain) -> None:
    rows.insert(connection, entries, rows_of(CONFIGURATION, chain))
    made = list(filter(None, map(VersionRow.of, chain.written)))
    rows.insert(connection, versions, made)


def each_entry(connection: sa.Connection, first: int = 1) -> Iterator[ConfigurationEntry]:
    return cast(Iterator[ConfigurationEntry], each(connection, CONFIGURATION, first))


def suspension(connection: sa.Connection, seq: int) -> Suspended:
    query = _PUBLISHED.where(versions.c.seq == seq)
    return cast(Suspended, parse_entry(*connection.execute(query).one()))


def keys_created(connection: sa.Connection) -> list[KeyCreated]:
    """Oldest first. It skips the entries of versions, which may be large."""
    query = sa.select(entries.c.entry).where(
        entries.c.case_key == CONFIGURATION, entries.c.seq.not_in(sa.select(versions.c.seq))
    )
    found = (parse_entry(text, None) for text in connection.scalars(query.order_by(entries.c.seq)))
    return [entry for entry in found if isinstance(entry, KeyCreated)]


def versions_after(connection: sa.Connection, seq: int) -> list[VersionRow]:
    query = rows.select(versions, VersionRow).where(versions.c.seq > seq)
    return rows.read(VersionRow, connection.execute(query.order_by(versions.c.seq)))


def published(connection: sa.Connection, kind: Kind, name: str, version: int) -> Published:
    query = _PUBLISHED.where(
        versions.c.kind == kind, versions.c.name == name, versions.c.version == version
    )
    return cast(Published, parse_entry(*connection.execute(query).one()))


def all_keys(connection: sa.Connection) -> list[KeyRow]:
    query = rows.select(keys, KeyRow).order_by(keys.c.created_at)
    return rows.read(KeyRow, connection.execute(query))


def add_key(connection: sa.Connection, key: KeyRow) -> None:
    rows.insert(connection, keys, [key])


def revoke_key(connection: sa.Connection, digest: str, now: int) -> None:
    connection.execute(keys.update().where(keys.c.digest == digest).values(revoked_at=now))
