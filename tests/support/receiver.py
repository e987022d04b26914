"""A webhook receiver on loopback."""

from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

# What each kind of dripping receiver sends at once, before it goes on a byte at a time.
DRIPS = {
    "headers": b"HTTP/1.1 200 OK\r\nX-Slow: ",
    "body": b"HTTP/1.1 200 OK\r\nContent-Length: 100000\r\n\r\n",
}


class Receiver(ThreadingHTTPServer):
    """Set `status` to fail, `headers` to add some, and `drips` to one of `DRIPS`.

    Clear `answering` to hang, on every event or on those whose body `hangs_on` picks.
    """

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/hook?token=hush"
        self.status, self.headers, self.drips = 204, {}, None
        self.hangs_on = lambda body: True
        self.attempts, self.accepted = [], []
        self.answering, self.closing = Event(), Event()
        self.answering.set()

    def __enter__(self):
        Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.answering.set()
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def handle(self):
        with suppress(OSError):  # the sender gave up
            super().handle()

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.attempts.append(message := (body, dict(self.headers)))
        if self.server.hangs_on(body):
            self.server.answering.wait()
        if self.server.drips:
            self.wfile.write(DRIPS[self.server.drips])
            while not self.server.closing.wait(0.05):
                self.wfile.write(b".")
            return
        if (status := self.server.status) < 300:
            self.server.accepted.append(message)
        self.send_response(status)
        for name, value in self.server.headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass
