"""The trail's own signing key. Start-up checked it, but its file can go at any time."""

from deciban.actions.operating.setup import signing_key
from deciban.actions.service import Service
from deciban.actions.trail.reading import head
from deciban.audit.checkpoints import SigningKey
from deciban.settings import SIGNING_KEY_FILE, SetupError

KEY_FAULT = "The trail's signing key is missing, damaged or changed on this node. Put it back."
"""For callers, who are told no path."""


def trail_key(service: Service) -> SigningKey:
    settings = service.settings
    key = signing_key(settings)
    if key is None or str(key.verifier) != head(service).verifier_key:
        path = settings.data_dir / SIGNING_KEY_FILE
        where = "DECIBAN_SIGNING_KEY" if settings.signing_key else path
        raise SetupError(f"Nothing is sealed until the trail's signing key is back in {where}.")
    return key
