"""Which of a case's reports were withdrawn after a given entry."""

import orjson
import sqlalchemy as sa

from deciban.storage.tables import entries

_KINDS = ("retracted", "expired")


def ended_after(connection: sa.Connection, key: int, seq: int) -> set[int]:
    """Their numbers. The database skims the entries' text, so that only a few are parsed."""
    query = sa.select(entries.c.entry).where(
        entries.c.case_key == key,
        entries.c.seq > seq,
        sa.or_(*(entries.c.entry.contains(f'"kind":"{kind}"') for kind in _KINDS)),
    )
    bodies = map(orjson.loads, connection.scalars(query))
    return {number for body in bodies if body["kind"] in _KINDS for number in body[body["kind"]]}
