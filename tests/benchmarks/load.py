"""A closed-loop HTTP load on loopback, light enough to leave the cores to the server."""

import re
import selectors
import socket
import time
from dataclasses import dataclass

import orjson

_LENGTH = re.compile(rb"content-length: (\d+)", re.IGNORECASE)


@dataclass
class Result:
    rate: float
    """Replies a second."""
    p99: float
    """In milliseconds."""
    last_body: bytes


def request(path, document, key):
    body = orjson.dumps(document)
    return (
        f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {key}\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
    ).encode() + body


class _Connection:
    def __init__(self, port, selector):
        self.port, self.selector, self.socket = port, selector, None

    def send(self, data):
        self.started, self.received, self.length = time.perf_counter(), bytearray(), None
        if self.socket is None:
            self.socket = socket.create_connection(("127.0.0.1", self.port))
            self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self.selector.register(self.socket, selectors.EVENT_READ, self)
        self.socket.sendall(data)

    def receive(self):
        """The body, once it is whole. Any reply but a success ends the benchmark."""
        data = self.socket.recv(1 << 18)
        assert data, "the server closed the connection"
        self.received += data
        if self.length is None and b"\r\n\r\n" in self.received:
            self.head, _, self.received = self.received.partition(b"\r\n\r\n")
            self.length = int(_LENGTH.search(self.head)[1])
        if self.length is None or len(self.received) < self.length:
            return None
        assert self.head[9:10] == b"2", bytes(self.head + self.received)
        if b"Connection: close" in self.head:
            self.close()
        return self.received

    def close(self):
        if self.socket:
            self.selector.unregister(self.socket)
            self.socket.close()
            self.socket = None


def run(port, requests, connections, seconds, check=None):
    """Keep each connection busy until the time, or the supply of requests, runs out."""
    requests, latencies, body = iter(requests), [], b""
    with selectors.DefaultSelector() as selector:
        started = time.perf_counter()
        for _, data in zip(range(connections), requests, strict=False):
            _Connection(port, selector).send(data)
        while selector.get_map():
            events = selector.select(60)
            assert events, "the server stopped answering"
            for key, _ in events:
                connection = key.data
                if (whole := connection.receive()) is not None:
                    now, body = time.perf_counter(), whole
                    latencies.append(now - connection.started)
                    if check:
                        check(body)
                    if now - started < seconds and (data := next(requests, None)):
                        connection.send(data)
                    else:
                        connection.close()
    p99 = sorted(latencies)[int(0.99 * len(latencies))]
    return Result(len(latencies) / (time.perf_counter() - started), 1000 * p99, bytes(body))
