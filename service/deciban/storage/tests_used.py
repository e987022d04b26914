"""Which tests have been reported under each policy."""

from collections.abc import Collection
from typing import NamedTuple

import sqlalchemy as sa

from deciban.storage.tables import tests_used

# Both databases spell it so, but SQLAlchemy has it only as two separate constructs.
_ADD = sa.text(
    "INSERT INTO tests_used (policy, test) VALUES (:policy, :test) ON CONFLICT DO NOTHING"
)
_UNDER = sa.select(tests_used.c.test).where(tests_used.c.policy == sa.bindparam("policy"))


class Use(NamedTuple):
    policy: str
    test: str


def add(connection: sa.Connection, uses: Collection[Use]) -> None:
    if uses:
        connection.execute(_ADD, [use._asdict() for use in sorted(uses)])


def under(connection: sa.Connection, policy: str) -> list[str]:
    return sorted(connection.scalars(_UNDER, {"policy": policy}))
