"""Running a job for as long as the process lives."""

import time
from collections.abc import Callable

import structlog

from deciban.actions.trail.sealing import SealingError
from deciban.settings import SetupError
from deciban.storage.database import UNAVAILABLE, error_code

log = structlog.get_logger()


def keep_running(
    name: str,
    job: Callable[[], bool | None],
    pause: float,
    wanted: Callable[[], bool] = lambda: True,
) -> None:
    """`job` returns true if it has more to do at once. A failure never ends the loop."""
    while True:
        try:
            if not wanted():
                return
            if not job():
                time.sleep(pause)
        except UNAVAILABLE as error:
            log.warning("database_unavailable", job=name, error=error_code(error))
            time.sleep(1)
        except SealingError as error:
            log.error("sealing_stopped", reason=str(error))
            time.sleep(5)
        except SetupError as error:
            log.error("job_blocked", job=name, reason=str(error))
            time.sleep(2)
        except Exception:
            log.exception("job_failed", job=name)
            time.sleep(5)
