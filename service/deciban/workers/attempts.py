"""One attempt to deliver an event, and what its reply means under Standard Webhooks."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

import requests
from requests.adapters import HTTPAdapter
from standardwebhooks import Webhook as Signer
from urllib3 import Retry
from urllib3.exceptions import HTTPError, InvalidHeader

from deciban.actions.webhooks.receivers import event_id
from deciban.storage.webhooks import Event
from deciban.workers.guarded import within

TIMEOUT = 15
"""Seconds for the whole attempt, from looking up the name to the end of the reply."""
LONGEST_RETRY_AFTER = 3600

_BODY_TIMEOUT = 0.1


@dataclass(frozen=True)
class Outcome:
    error: str | None = None
    """What went wrong, if anything, in words that do not give away the URL."""
    status: int | None = None
    retry_after: float = 0

    @property
    def gone(self) -> bool:
        return self.status == 410

    @property
    def overloaded(self) -> bool:
        return self.status in (429, 502, 504) or (self.status == 503 and self.retry_after > 0)


def attempt(adapter: HTTPAdapter, url: str, secrets: Sequence[str], event: Event) -> Outcome:
    id_, now = event_id(event), datetime.now(UTC)
    headers = {
        "content-type": "application/json",
        "webhook-id": id_,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(Signer(one).sign(id_, now, event.body) for one in secrets),
    }
    try:
        request = requests.Request("POST", url, headers, data=event.body.encode()).prepare()
        with (
            within(TIMEOUT),
            adapter.send(request, stream=True, timeout=TIMEOUT) as response,
            within(_BODY_TIMEOUT),
            suppress(OSError, HTTPError),
        ):
            response.raw.read(4096)  # only to keep the connection: the status has said it all
    except Exception as error:  # whatever a receiver provokes fails this event alone
        return Outcome(f"Could not deliver: {_cause(error)}.")
    if 200 <= (status := response.status_code) < 300:
        return Outcome()
    wait = _seconds(response.headers.get("Retry-After", ""))
    return Outcome(f"The receiver replied {status}.", status, wait)


def _seconds(retry_after: str) -> float:
    try:
        return min(Retry().parse_retry_after(retry_after), LONGEST_RETRY_AFTER)
    except (InvalidHeader, ValueError, OverflowError):
        return 0


def _cause(error: BaseException) -> str:
    while error.__context__:
        error = error.__context__
    from_socket = isinstance(error, OSError) and not isinstance(error, requests.RequestException)
    return str(error) if from_socket else type(error).__name__
