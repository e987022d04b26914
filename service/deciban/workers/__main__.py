"""The background process: sealing, expiry, webhooks, proposals and upkeep."""

import os
import signal
import sys
from functools import partial
from threading import Thread

from deciban.actions.cases.expiry import expire_due
from deciban.actions.operating.logs import configure_logs
from deciban.actions.operating.switching import SHORT
from deciban.actions.service import Service
from deciban.settings import Settings
from deciban.workers.jobs import keep_running
from deciban.workers.proposals import fit_next
from deciban.workers.sealing import SealingJob
from deciban.workers.webhooks import Dispatcher


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the server, which then ends us
    sys.setswitchinterval(SHORT)  # one job may compute while another holds the database
    service = Service(Settings.from_environment())
    configure_logs(service.settings)
    jobs = {
        "sealer": (SealingJob(service), 0.2),
        "expiry": (partial(expire_due, service), 0.2),
        "webhooks": (Dispatcher(service).dispatch, 0.2),
        "proposals": (partial(fit_next, service), 0.3),
        "upkeep": (service.database.tidy, 0.5),
    }
    for name, (job, pause) in jobs.items():
        Thread(target=keep_running, args=(name, job, pause), daemon=True).start()
    # The pipe closes when the supervising worker ends, however it ends. Every job is a
    # transaction, so there is nothing to finish.
    sys.stdin.buffer.read()
    os._exit(0)


if __name__ == "__main__":
    main()
