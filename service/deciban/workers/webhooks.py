"""Delivering the outbox, to the Standard Webhooks specification."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from random import uniform
from threading import Thread

import requests
import urllib3
from standardwebhooks import Webhook as Signer

from deciban.actions.service import Service
from deciban.actions.webhooks.receivers import event_id
from deciban.storage import webhooks
from deciban.storage.webhooks import Event, Webhook
from deciban.workers.guarded import guarded_adapter
from deciban.workers.jobs import keep_running

TIMEOUT = 15
BACK_OFF = (1, 2, 5, 10, 20, 30, 60, 300, 1800, 7200, 18_000, 36_000, 36_000, 72_000, 86_400)
"""Seconds before each further attempt: three days in all."""

_AT_ONCE = 16
_CLAIM = (TIMEOUT + 5) * 1_000_000


class Courier:
    """One a webhook, with its own threads, so that a slow receiver delays nobody else."""

    def __init__(self, service: Service, webhook: Webhook) -> None:
        self._service = service
        self._webhook = webhook
        self._adapter = guarded_adapter(service.settings.webhook_allow, _AT_ONCE)

    def deliver(self) -> bool:
        """One round. Returns whether more may be due."""
        database, webhook, now = self._service.database, self._webhook.id, self._service.now()
        with database.read() as connection:
            if not webhooks.any_due(connection, webhook, now):
                return False
        events = database.write(lambda c: webhooks.claim(c, webhook, now, now + _CLAIM, _AT_ONCE))
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            results = list(zip(events, pool.map(self._send, events), strict=True))
        delivered = [event for event, error in results if error is None]
        failed = [self._postponed(event, error) for event, error in results if error]
        database.write(lambda connection: webhooks.settle(connection, delivered, failed))
        return len(events) == _AT_ONCE

    def _send(self, event: Event) -> str | None:
        """What went wrong, if anything, in words that do not give away the URL."""
        id_, now = event_id(event), datetime.now(UTC)
        headers = {
            "content-type": "application/json",
            "webhook-id": id_,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": Signer(self._webhook.secret).sign(id_, now, event.body),
        }
        try:
            request = requests.Request("POST", self._webhook.url, headers, data=event.body.encode())
            with self._adapter.send(request.prepare(), stream=True, timeout=TIMEOUT) as response:
                response.raw.read(4096)  # a short reply, read whole, keeps the connection
                status = response.status_code
        except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
            return f"Could not deliver: {_cause(error)}."
        return None if 200 <= status < 300 else f"The receiver replied {status}."

    def _postponed(self, event: Event, error: str) -> Event:
        due_at = None
        if event.attempts < len(BACK_OFF):
            due_at = self._service.now() + round(BACK_OFF[event.attempts] * uniform(0.8, 1.2) * 1e6)
        return replace(event, attempts=event.attempts + 1, due_at=due_at, error=error)


def _cause(error: BaseException) -> str:
    while error.__context__:
        error = error.__context__
    from_socket = isinstance(error, OSError) and not isinstance(error, requests.RequestException)
    return str(error) if from_socket else type(error).__name__


class Dispatcher:
    """Keeps a courier running for each webhook."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._started: set[str] = set()

    def dispatch(self) -> bool:
        if set(self._service.catalog().webhooks) - self._started:
            with self._service.database.read() as connection:
                current = webhooks.every(connection)
            for id_ in current.keys() - self._started:
                deliver = Courier(self._service, current[id_]).deliver
                job = partial(keep_running, "webhook", deliver, 0.1, partial(self._exists, id_))
                Thread(target=job, daemon=True).start()
                self._started.add(id_)
        return False

    def _exists(self, webhook: str) -> bool:
        return webhook in self._service.catalog().webhooks
