"""Erasing a case, and knowing its id again without keeping it."""

import hmac

import sqlalchemy as sa

from deciban.storage.case_rows import CaseRow
from deciban.storage.tables import cases, entries, erasures, outbox, reports, snapshots

ERASED: dict[str, object] = {
    **dict.fromkeys(["id", "prior", "details", "decided", "expires_at"]),
    "state": "",
    "flags": 0,
}


class IdHasher:
    """Ids are easy to guess, so the key is never in the database."""

    def __init__(self, key: bytes) -> None:
        self._keyed = hmac.new(key, digestmod="sha256")

    def __call__(self, case_id: str) -> str:
        digest = self._keyed.copy()  # `hmac.digest` would let go of Python's lock for each id
        digest.update(case_id.encode())
        return digest.hexdigest()[:32]


def erase(connection: sa.Connection, row: CaseRow, digest: str) -> None:
    """Remove everything that may identify a person. The entries themselves stay."""
    connection.execute(
        entries.update()
        .where(entries.c.case_key == row.key, entries.c.seq < row.seq)
        .values(private=None)
    )
    for table in reports, outbox, snapshots:
        connection.execute(table.delete().where(table.c.case_key == row.key))
    connection.execute(cases.update().where(cases.c.key == row.key).values(ERASED))
    connection.execute(erasures.insert().values(digest=digest, token=row.token))


def lift(connection: sa.Connection, digest: str) -> str | None:
    """Returns the token of the case that had the id, if there was one."""
    gone = erasures.delete().where(erasures.c.digest == digest).returning(erasures.c.token)
    token: str | None = connection.scalar(gone)
    return token
