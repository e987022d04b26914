"""The sealing job, which waits for the trail's own signing key."""

from functools import cached_property

from deciban.actions.operating.setup import signing_key
from deciban.actions.service import Service
from deciban.actions.trail.reading import head
from deciban.actions.trail.sealing import Sealer
from deciban.settings import SIGNING_KEY_FILE, SetupError


class SealingJob:
    """Start-up checked the key, but its file can go before this process is next started."""

    def __init__(self, service: Service) -> None:
        self._service = service

    def __call__(self) -> bool:
        return self._sealer.seal()

    @cached_property
    def _sealer(self) -> Sealer:
        settings = self._service.settings
        key = signing_key(settings)
        if key is None or str(key.verifier) != head(self._service).verifier_key:
            path = settings.data_dir / SIGNING_KEY_FILE
            where = "DECIBAN_SIGNING_KEY" if settings.signing_key else path
            raise SetupError(f"Nothing is sealed until the trail's signing key is back in {where}.")
        return Sealer(self._service, key)
