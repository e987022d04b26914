"""gunicorn's threaded worker, fitted to pipelines that keep their connections open."""

import select
import socket
import struct
import time
from mmap import mmap
from typing import Any

from gunicorn.workers.gthread import ThreadWorker

CONNECTIONS = 1000
"""For each worker. Any of them can have a thread, so slow clients never starve the others."""

MOST_WORKERS = 256

_STALL = struct.pack("ll", 30, 0)
_LINGER_MS = 200

# Made before the fork, so that every worker sees how many connections the others hold.
_held = memoryview(mmap(-1, 4 * MOST_WORKERS)).cast("i")


def assign_slot(arbiter: Any, worker: Any) -> None:
    """gunicorn's `pre_fork` hook."""
    taken = {other.slot for other in arbiter.WORKERS.values()}
    worker.slot = min(set(range(MOST_WORKERS)) - taken, default=0)


class Worker(ThreadWorker):  # type: ignore[misc]
    slot: int

    def wait_for_and_dispatch_events(self, timeout: float) -> None:
        _held[self.slot] = self.nr_conns
        super().wait_for_and_dispatch_events(timeout)

    def accept(self, listener: socket.socket) -> None:
        """The kernel favours one worker, and a kept connection stays where it lands."""
        if self.nr_conns > min(_held[: self.cfg.workers]):
            time.sleep(0.002)  # a worker with fewer goes first
        super().accept(listener)

    def handle(self, conn: Any) -> Any:
        """Stay with a busy connection. Going back to the poller costs as much as a request."""
        if not conn.initialized:
            # Set in the kernel, since gunicorn clears Python's own time-out.
            for direction in socket.SO_RCVTIMEO, socket.SO_SNDTIMEO:
                conn.sock.setsockopt(socket.SOL_SOCKET, direction, _STALL)
        poller = select.poll()
        poller.register(conn.sock, select.POLLIN)
        while (keep := super().handle(conn)) is True and self.alive:
            if conn.parser.unreader.buf.getvalue() or not poller.poll(_LINGER_MS):
                break
        return keep
