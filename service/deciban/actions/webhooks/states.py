"""Disabling a receiver that says it is gone, and trying a receiver again."""

from dataclasses import replace
from functools import partial
from typing import TypedDict

import sqlalchemy as sa

from deciban.actions.service import Service
from deciban.actions.webhooks.receivers import CHUNK, find, host
from deciban.cases.chain import Chain, Stamp
from deciban.cases.configuration_entries import WebhookDisabled, WebhookEnabled
from deciban.cases.entries import SYSTEM
from deciban.storage import webhooks
from deciban.storage.catalog import Catalog, Key


class Retried(TypedDict):
    retried: int


def disable(service: Service, webhook_id: str) -> bool:
    """Its events are still queued, for when it is enabled. Returns whether this changed it."""

    def work(connection: sa.Connection, _: Catalog, chain: Chain) -> bool:
        webhook = webhooks.by_id(connection, webhook_id)
        if not webhook or webhook.disabled_at:
            return False
        webhooks.save_state(connection, replace(webhook, disabled_at=service.now()))
        entry = WebhookDisabled({"webhook": webhook.id}, {"host": host(webhook)})
        chain.append(entry, Stamp(SYSTEM, service.now()))
        return True

    return service.change_configuration(work)


def retry_events(service: Service, key: Key, webhook_id: str) -> Retried:
    def enable(connection: sa.Connection, _: Catalog, chain: Chain) -> None:
        webhook = find(connection, webhook_id)
        webhooks.save_state(connection, replace(webhook, disabled_at=None, paused_until=None))
        if webhook.disabled_at:
            entry = WebhookEnabled({"webhook": webhook.id}, {"host": host(webhook)})
            chain.append(entry, Stamp(key.name, service.now()))

    service.change_configuration(enable)
    with service.database.read() as connection:
        failing = webhooks.failing(connection, webhook_id)
    for start in range(0, len(failing), CHUNK):
        some = failing[start : start + CHUNK]
        service.database.write(
            partial(webhooks.retry, webhook=webhook_id, places=some, now=service.now())
        )
    return {"retried": len(failing)}
