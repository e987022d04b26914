"""Delivering the outbox, to the Standard Webhooks specification."""

from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from functools import partial
from random import uniform
from threading import Thread

import sqlalchemy as sa
import structlog

from deciban.actions.service import Service
from deciban.actions.webhooks.states import disable
from deciban.storage import webhooks
from deciban.storage.webhooks import Event, Webhook
from deciban.workers.attempts import TIMEOUT, Outcome, attempt
from deciban.workers.guarded import guarded_adapter
from deciban.workers.jobs import keep_running
from deciban.workers.pace import MOST_OPEN, Pace

BACK_OFF = (1, 2, 5, 10, 20, 30, 60, 300, 1800, 7200, 18_000, 36_000, 36_000, 72_000, 86_400)
"""Seconds before each further attempt: three days in all."""

_CLAIM = (TIMEOUT + 5) * 1_000_000
_ROUND = 0.05
"""Seconds that a round waits for its attempts, so that quick ones share a transaction."""

log = structlog.get_logger()


@dataclass(frozen=True)
class _Open:
    event: Event
    began: int


@dataclass
class _Ended:
    """What attempts came to, until it is stored."""

    delivered: list[Event] = field(default_factory=list)
    failed: list[Event] = field(default_factory=list)
    paused_until: int = 0
    gone: bool = False


class Courier:
    """One a webhook, with its own threads, so that a slow receiver delays nobody else."""

    def __init__(self, service: Service, webhook_id: str) -> None:
        self._service = service
        self._id = webhook_id
        self._adapter = guarded_adapter(service.settings.webhook_allow, MOST_OPEN)
        self._threads = ThreadPoolExecutor(MOST_OPEN)
        self._pace = Pace()
        self._open: dict[Future[Outcome], _Open] = {}
        self._ended = _Ended()

    def deliver(self) -> bool:
        """One round, which leaves slow attempts open. Returns whether any is still to settle."""
        self._collect()
        if self._ended.gone and disable(self._service, self._id):
            log.warning("webhook_disabled", webhook=self._id)
        now, begun = self._service.now(), []
        room = self._pace.room([one.began for one in self._open.values()], now)
        if self._ended.delivered or self._ended.failed or (room and self._any_due(now)):
            webhook, events = self._service.database.write(partial(self._exchange, room))
            self._ended = _Ended()
            begun = [self._begin(webhook, event) for event in events] if webhook else []
        wait(begun or self._open, _ROUND)
        return bool(self._open)

    def _any_due(self, now: int) -> bool:
        with self._service.database.read() as connection:
            due = webhooks.any_due(connection, self._id, now)
            return due and self._if_active(connection, now) is not None

    def _if_active(self, connection: sa.Connection, now: int) -> Webhook | None:
        """Read each time, since any node may have disabled it, paused it or changed its secret."""
        webhook = webhooks.by_id(connection, self._id)
        return webhook if webhook and webhook.status(now) == "active" else None

    def _exchange(self, room: int, connection: sa.Connection) -> tuple[Webhook | None, list[Event]]:
        """Store what has ended, and claim up to `room` more events."""
        ended, now = self._ended, self._service.now()
        webhooks.settle(connection, ended.delivered, ended.failed)
        if ended.paused_until:
            webhooks.pause(connection, self._id, ended.paused_until)
        if not (webhook := self._if_active(connection, now)):
            return None, []
        return webhook, webhooks.claim(connection, self._id, now, now + _CLAIM, room)

    def _begin(self, webhook: Webhook, event: Event) -> Future[Outcome]:
        now = self._service.now()
        secrets = [webhook.secret, *(old.secret for old in webhook.overlapping(now))]
        future = self._threads.submit(attempt, self._adapter, webhook.url, secrets, event)
        self._open[future] = _Open(event, now)
        return future

    def _collect(self) -> None:
        ended, now = self._ended, self._service.now()
        for future in [future for future in self._open if future.done()]:
            one, outcome = self._open.pop(future), future.result()
            if outcome.error is None:
                ended.delivered.append(one.event)
                self._pace.speed_up(one.began)
                continue
            ended.failed.append(_postponed(one.event, outcome, now))
            ended.gone |= outcome.gone
            if outcome.overloaded:
                pause = max(self._pace.slow_down(one.began, now), outcome.retry_after)
                ended.paused_until = max(ended.paused_until, now + round(pause * 1e6))


def _postponed(event: Event, outcome: Outcome, now: int) -> Event:
    due_at = None
    if event.attempts < len(BACK_OFF):
        seconds = max(BACK_OFF[event.attempts] * uniform(0.8, 1.2), outcome.retry_after)
        due_at = now + round(seconds * 1e6)
    return replace(event, attempts=event.attempts + 1, due_at=due_at, error=outcome.error)


class Dispatcher:
    """Keeps a courier running for each webhook."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._started: set[str] = set()

    def dispatch(self) -> bool:
        for id_ in set(self._service.catalog().webhooks) - self._started:
            deliver = Courier(self._service, id_).deliver
            job = partial(keep_running, "webhook", deliver, 0.1, partial(self._exists, id_))
            Thread(target=job, daemon=True).start()
            self._started.add(id_)
        return False

    def _exists(self, webhook: str) -> bool:
        return webhook in self._service.catalog().webhooks
