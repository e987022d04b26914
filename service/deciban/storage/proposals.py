"""Proposals, which are also the queue of fits. They hold nothing that names a case."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import sqlalchemy as sa

from deciban.storage import rows
from deciban.storage.paging import below
from deciban.storage.tables import proposals

Status = Literal["queued", "running", "ready", "refused", "failed", "activated"]

_c = proposals.c


@dataclass(frozen=True, kw_only=True)
class ProposalRow:
    """Without the request and the result, which may be large."""

    id: str
    policy: str
    """Empty for one that was written by hand, unless it changes exactly one policy."""
    policy_name: str
    source: str
    created_at: int
    created_by: str
    status: Status = "queued"
    reason: str | None = None
    """Why it was refused, or failed."""
    policy_version: int | None = None
    proposed_because: str | None = None
    activated_by: str | None = None


@dataclass(frozen=True, kw_only=True)
class ProposalWithResult(ProposalRow):
    result: str | None


@dataclass(frozen=True)
class QueuedRequest:
    policy_name: str
    request: str


@dataclass(frozen=True)
class Attempt:
    """One try at fitting a proposal. Its number is 0 until the first begins."""

    proposal: str
    number: int


class Position(NamedTuple):
    """Where a proposal stands in its policy's list."""

    created_at: int
    id: str


def add(connection: sa.Connection, row: ProposalRow, request: str) -> None:
    connection.execute(
        proposals.insert().values(**vars(row), attempts=0, due_at=row.created_at, request=request)
    )


def add_ready(connection: sa.Connection, row: ProposalRow, result: str) -> None:
    connection.execute(proposals.insert().values(**vars(row), attempts=0, result=result))


def waiting(connection: sa.Connection) -> int:
    return connection.execute(sa.select(sa.func.count()).where(_c.due_at.is_not(None))).scalar_one()


def find(connection: sa.Connection, id_: str) -> ProposalWithResult | None:
    query = rows.select(proposals, ProposalWithResult).where(_c.id == id_)
    row = connection.execute(query).mappings().first()
    return ProposalWithResult(**row) if row else None


def newest(
    connection: sa.Connection, policy: str | None, before: Position | None, limit: int
) -> list[ProposalRow]:
    query = rows.select(proposals, ProposalRow)
    if policy:
        query = query.where(_c.policy == policy)
    if before:
        query = query.where(below([_c.created_at, _c.id], before))
    query = query.order_by(_c.created_at.desc(), _c.id.desc()).limit(limit)
    return [ProposalRow(**row) for row in connection.execute(query).mappings()]


def next_due(connection: sa.Connection, now: int) -> Attempt | None:
    """The latest attempt at the proposal that has been due the longest."""
    query = sa.select(_c.id, _c.attempts).where(_c.due_at <= now).order_by(_c.due_at).limit(1)
    row = connection.execute(query).first()
    return Attempt(row.id, row.attempts) if row else None


def request_of(connection: sa.Connection, id_: str) -> QueuedRequest | None:
    query = rows.select(proposals, QueuedRequest).where(_c.id == id_, _c.request.is_not(None))
    row = connection.execute(query).mappings().first()
    return QueuedRequest(**row) if row else None


def begin(connection: sa.Connection, attempt: Attempt, until: int) -> bool:
    """Of several workers that try to begin the same attempt, one succeeds."""
    previous = Attempt(attempt.proposal, attempt.number - 1)
    update = _while_latest(previous).values(status="running", attempts=attempt.number, due_at=until)
    return bool(connection.execute(update).rowcount)


def renew(connection: sa.Connection, attempt: Attempt, until: int) -> bool:
    return bool(connection.execute(_while_latest(attempt).values(due_at=until)).rowcount)


def requeue(connection: sa.Connection, attempt: Attempt, now: int) -> None:
    connection.execute(_while_latest(attempt).values(status="queued", due_at=now))


def finish(
    connection: sa.Connection,
    attempt: Attempt,
    status: Status,
    *,
    reason: str | None,
    result: str | None = None,
) -> None:
    update = _while_latest(attempt).values(due_at=None, request=None)
    connection.execute(update.values(status=status, reason=reason, result=result))


def _while_latest(attempt: Attempt) -> sa.Update:
    """It changes nothing if the proposal is finished or gone, or a later attempt has begun."""
    return proposals.update().where(
        _c.id == attempt.proposal, _c.attempts == attempt.number, _c.due_at.is_not(None)
    )


def mark_activated(connection: sa.Connection, id_: str, by: str, version: int | None) -> bool:
    update = proposals.update().where(_c.id == id_, _c.status == "ready")
    update = update.values(status="activated", activated_by=by, policy_version=version)
    return bool(connection.execute(update).rowcount)


def remove(connection: sa.Connection, id_: str) -> None:
    connection.execute(proposals.delete().where(_c.id == id_))
