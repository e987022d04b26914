"""An HTTP transport that reaches only the addresses that a webhook may, and keeps to a deadline.

A socket's time-out starts again with each byte, so a receiver that drips its reply would never meet
it. Here each wait is given only the time that is left.
"""

import http.client
import io
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any

from requests.adapters import HTTPAdapter
from urllib3 import HTTPConnectionPool, HTTPSConnectionPool
from urllib3.connection import HTTPConnection, HTTPSConnection

from deciban.actions.webhooks.addresses import Networks, resolve

_deadline: ContextVar[float] = ContextVar("deadline")


@contextmanager
def within(seconds: float) -> Iterator[None]:
    """Use the adapter only inside this. An inner block can shorten the time, but not extend it."""
    end = time.monotonic() + seconds
    token = _deadline.set(min(end, _deadline.get(end)))
    try:
        yield
    finally:
        _deadline.reset(token)


def guarded_adapter(allow: Networks, connections: int) -> HTTPAdapter:
    """Use it without a session, which would follow redirects and take a proxy's help."""

    class Guarded(HTTPConnection):
        response_class = _Response

        def _new_conn(self) -> socket.socket:
            # To the very address that was checked: a second look-up could give another.
            connected = _connect(resolve(self.host, allow, _time_left()), self.port)
            connected.settimeout(_time_left())  # for the whole of a TLS handshake
            return connected

        def send(self, data: Any) -> None:
            if self.sock:
                self.sock.settimeout(_time_left())
            super().send(data)

    class Plain(HTTPConnectionPool):
        ConnectionCls = Guarded

    class Secure(HTTPSConnectionPool):
        class ConnectionCls(Guarded, HTTPSConnection):
            pass

    adapter = HTTPAdapter(pool_maxsize=connections)
    adapter.poolmanager.pool_classes_by_scheme = {"http": Plain, "https": Secure}
    return adapter


def _time_left() -> float:
    if (seconds := _deadline.get() - time.monotonic()) <= 0:
        raise TimeoutError("timed out")
    return seconds


def _connect(addresses: list[str], port: int) -> socket.socket:
    """An address that does not answer leaves half the time to those after it."""
    *others, last = addresses
    for address in others:
        with suppress(OSError):
            return socket.create_connection((address, port), _time_left() / 2)
    return socket.create_connection((last, port), _time_left())


class _Reader(io.RawIOBase):
    def __init__(self, connected: socket.socket) -> None:
        self._socket, self._file = connected, connected.makefile("rb", buffering=0)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        self._socket.settimeout(_time_left())
        return self._file.readinto(buffer)

    def close(self) -> None:
        self._file.close()
        super().close()


class _Response(http.client.HTTPResponse):
    def __init__(self, sock: socket.socket, *arguments: Any, **options: Any) -> None:
        super().__init__(sock, *arguments, **options)
        self.fp.close()
        self.fp = io.BufferedReader(_Reader(sock))
