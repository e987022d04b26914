"""Where a page starts, as a condition on the columns that order it.

An index is entered by one bound at each end, and a planner carries no bound across a join. So merge
a cursor with any filter on the same end, and bound every table that may lead.
"""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

Order = Sequence[sa.ColumnElement[Any]]


def above(order: Order, values: Sequence[object]) -> sa.ColumnElement[bool]:
    return sa.tuple_(*order) > _row(order, values)


def below(order: Order, values: Sequence[object]) -> sa.ColumnElement[bool]:
    return sa.tuple_(*order) < _row(order, values)


def _row(order: Order, values: Sequence[object]) -> sa.Tuple:
    # A cursor comes from outside, and may not fit a narrower column.
    kinds = (sa.BigInteger() if isinstance(c.type, sa.Integer) else c.type for c in order)
    return sa.tuple_(*map(sa.literal, values, kinds))
