"""Replacing a webhook's secret with no gap in delivery."""

from dataclasses import replace

import sqlalchemy as sa

from deciban.actions.service import Service
from deciban.actions.webhooks.receivers import CreatedWebhook, find, host, new_secret, view
from deciban.cases.chain import Chain, Stamp
from deciban.cases.configuration_entries import WebhookRotated
from deciban.schemas.problems import Problem
from deciban.storage import webhooks
from deciban.storage.catalog import Catalog, Key
from deciban.storage.webhooks import OldSecret

MOST_OLD_SECRETS = 10


def rotate_secret(service: Service, key: Key, webhook_id: str, overlap: int) -> CreatedWebhook:
    """Earlier secrets keep signing too, so asking again after a lost reply does no harm."""
    secret = new_secret()

    def work(connection: sa.Connection, _: Catalog, chain: Chain) -> CreatedWebhook:
        webhook, now = find(connection, webhook_id), service.now()
        end = now + overlap * 1_000_000
        old = [OldSecret(webhook.secret, end), *webhook.overlapping(now)] if overlap else []
        if len(old) > MOST_OLD_SECRETS:
            raise Problem(
                409,
                f"{MOST_OLD_SECRETS} old secrets still sign. Wait for one to expire, or end them "
                "all with an `overlap` of 0.",
            )
        kept = [replace(one, until=min(one.until, end)) for one in old]
        webhook = webhooks.save_secrets(connection, webhook, secret, kept)
        entry = WebhookRotated({"webhook": webhook.id, "overlap": overlap}, {"host": host(webhook)})
        chain.append(entry, Stamp(key.name, now))
        return {**view(connection, key, webhook, now), "secret": secret}

    return service.change_configuration(work)
