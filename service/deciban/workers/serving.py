"""gunicorn's threaded worker, fitted to pipelines that keep their connections open.

docs/architecture.md gives the measured gain of each override and hook.
"""

import ctypes
import gc
import math
import resource
import select
import socket
import struct
import time
from contextlib import suppress
from mmap import mmap

from gunicorn.arbiter import Arbiter
from gunicorn.util import close_graceful
from gunicorn.workers.gthread import TConn, ThreadWorker

from deciban.actions.operating.switching import LONG, switching
from deciban.settings import MOST_WORKERS

CONNECTIONS = 1000
"""For each worker. Any of them can have a thread, so slow clients never starve the others."""

_STALL = struct.pack("ll", 30, 0)
_STAY_MS = 20
_HANDOVER = 3
"""Seconds for which a worker that is told to stop goes on serving while others start."""
_M_ARENA_MAX = -8

# Made before the fork, so that every worker sees how many busy connections the others have. A
# reload starts the new workers before it ends the old, which takes twice the slots.
_SLOTS = 2 * MOST_WORKERS
_NOT_ACCEPTING, _STARTING = 0xFFFF, 0xFFFE
_busy = memoryview(mmap(-1, 4 * _SLOTS)).cast("i")


class Worker(ThreadWorker):  # type: ignore[misc]
    alive: bool
    slot: int
    _leave_by = math.inf

    def handle_exit(self, *_: object) -> None:
        """A reload stops the old workers as soon as it has forked the new, which are not ready."""
        self._leave_by = min(self._leave_by, time.monotonic() + _HANDOVER)
        self.method_queue.defer(lambda: None)  # wakes the main thread

    def wait_for_and_dispatch_events(self, timeout: float) -> None:
        busy = self.nr_conns - len(self.keepalived_conns)
        _busy[self.slot] = busy if self.alive else _NOT_ACCEPTING
        switching.adjust()
        watching = busy or self._leave_by < math.inf
        super().wait_for_and_dispatch_events(min(timeout, LONG) if watching else timeout)
        if self._leave_by < math.inf and (
            _STARTING not in _busy or time.monotonic() > self._leave_by
        ):
            self.alive = False

    def accept(self, listener: socket.socket) -> None:
        """The kernel favours one worker, and a kept connection stays where it lands."""
        if _busy[self.slot] > min(_busy[: 2 * self.cfg.workers]):
            time.sleep(0.002)  # a worker with fewer goes first
        super().accept(listener)

    def handle(self, conn: TConn) -> object:
        """Runs in the connection's own thread, so every wait for its client belongs here."""
        if not conn.initialized:
            # Set in the kernel, since gunicorn clears Python's own time-out.
            for direction in socket.SO_RCVTIMEO, socket.SO_SNDTIMEO:
                conn.sock.setsockopt(socket.SOL_SOCKET, direction, _STALL)
        # Stay with a busy connection. Going back to the main thread costs as much as a request.
        poller = select.poll()
        poller.register(conn.sock, select.POLLIN)
        while (keep := super().handle(conn)) is True:
            if not (self.alive and poller.poll(_STAY_MS)):
                return True
        if keep and self.alive:  # it has sent nothing yet, and the main thread will watch it
            return keep
        # Told to close, the main thread would wait two seconds for the client to close too. After
        # an exception it only counts the connection as gone.
        close_graceful(conn.sock)
        raise ConnectionAbortedError

    def handle_request(self, req: object, conn: TConn) -> object:
        with switching:
            return super().handle_request(req, conn)


def on_starting(_arbiter: Arbiter) -> None:
    for slot in range(_SLOTS):
        _busy[slot] = _NOT_ACCEPTING
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):  # the usual limit, 1,024, is less than our connections
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(8192, most), most))


def pre_fork(arbiter: Arbiter, worker: Worker) -> None:
    taken = {other.slot for other in arbiter.WORKERS.values()}
    worker.slot = min(set(range(_SLOTS)) - taken, default=0)
    _busy[worker.slot] = _STARTING


def post_fork(_arbiter: Arbiter, _worker: Worker) -> None:
    # glibc gives each thread a heap, and each would keep a batch's worth of memory. The limit
    # must come before the first thread, since it does not undo a heap that exists.
    with suppress(AttributeError):
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def post_worker_init(_worker: Worker) -> None:
    # A batch makes many short-lived objects and no cycles, so collect seldom.
    gc.freeze()
    gc.set_threshold(150_000, 1, 2)


def child_exit(_arbiter: Arbiter, worker: Worker) -> None:
    _busy[worker.slot] = _NOT_ACCEPTING
