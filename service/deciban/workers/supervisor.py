"""Keeps one background process running on this node, whichever process dies.

It is a process and not a thread, since a thread would wait for Python's lock while holding the
database's, and every writer would wait with it.
"""

import fcntl
import subprocess
import sys
import time
from pathlib import Path
from threading import Thread

import structlog

from deciban.actions.operating.background import LOCK_FILE

log = structlog.get_logger()


def supervise(data_dir: Path) -> None:
    """Every worker calls this. One gets the lock, and the next takes over when that one ends."""
    Thread(target=_keep_one_running, args=(data_dir / LOCK_FILE,), daemon=True).start()


def _keep_one_running(lock: Path) -> None:
    while True:
        try:
            with lock.open("a") as file:
                fcntl.flock(file, fcntl.LOCK_EX)
                lock.touch()  # readiness gives the sealer time to start, counted from here
                while True:
                    _run_once()
        except OSError as error:
            log.error("background_blocked", reason=str(error))
            time.sleep(2)


def _run_once() -> None:
    command = [sys.executable, "-P", "-m", "deciban.workers"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        log.info("background_started", pid=process.pid)
        log.warning("background_ended", status=process.wait())
    # One that failed by itself will again, and each start takes a core for a second.
    time.sleep(2 if process.returncode > 0 else 0.2)
