"""The sealing job, which waits for the trail's own signing key, and tells `/readyz` its faults."""

from functools import cached_property, partial

from deciban.actions.operating.background import note_fault
from deciban.actions.service import Service
from deciban.actions.trail.sealing import Sealer, SealingError
from deciban.actions.trail.signing import KEY_FAULT, trail_key
from deciban.settings import SetupError


class SealingJob:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._note = partial(note_fault, service.settings.data_dir)

    def __call__(self) -> bool:
        try:
            more = self._sealer.seal()
        except (SetupError, SealingError) as error:
            self._note(KEY_FAULT if isinstance(error, SetupError) else str(error))
            raise
        self._note("")
        return more

    @cached_property
    def _sealer(self) -> Sealer:
        return Sealer(self._service, trail_key(self._service))
