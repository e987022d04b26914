"""gunicorn's threaded worker, fitted to pipelines that keep their connections open."""

import ctypes
import gc
import resource
import select
import socket
import struct
import time
from contextlib import suppress
from mmap import mmap
from typing import Any

from gunicorn.workers.gthread import ThreadWorker

from deciban.settings import MOST_WORKERS

CONNECTIONS = 1000
"""For each worker. Any of them can have a thread, so slow clients never starve the others."""

_STALL = struct.pack("ll", 30, 0)
_LINGER_MS = 200
_M_ARENA_MAX = -8

# Made before the fork, so that every worker sees how many busy connections the others have.
_busy = memoryview(mmap(-1, 4 * MOST_WORKERS)).cast("i")


def assign_slot(arbiter: Any, worker: Any) -> None:
    """gunicorn's `pre_fork` hook."""
    taken = {other.slot for other in arbiter.WORKERS.values()}
    worker.slot = min(set(range(MOST_WORKERS)) - taken, default=0)


class Worker(ThreadWorker):  # type: ignore[misc]
    slot: int

    def init_process(self) -> None:
        # glibc gives each thread a heap, and each would keep a batch's worth of memory. The limit
        # must come before the first thread, since it does not undo a heap that exists.
        with suppress(AttributeError):
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
        super().init_process()

    def run(self) -> None:
        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError):  # the usual limit, 1,024, is less than our connections
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(8192, most), most))
        # A batch makes many short-lived objects and no cycles, so collect seldom.
        gc.freeze()
        gc.set_threshold(150_000, 1, 2)
        super().run()

    def wait_for_and_dispatch_events(self, timeout: float) -> None:
        _busy[self.slot] = self.nr_conns - len(self.keepalived_conns)
        super().wait_for_and_dispatch_events(timeout)

    def accept(self, listener: socket.socket) -> None:
        """The kernel favours one worker, and a kept connection stays where it lands."""
        if self._surplus() > 0:
            time.sleep(0.002)  # a worker with fewer goes first
        super().accept(listener)

    def handle_request(self, req: Any, conn: Any) -> Any:
        if self._surplus() > 1:
            _busy[self.slot] -= 1
            req.force_close()  # the client's next connection goes to a worker with fewer
        return super().handle_request(req, conn)

    def _surplus(self) -> int:
        return _busy[self.slot] - min(_busy[: self.cfg.workers])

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
