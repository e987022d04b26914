"""Clients that hold on, reloads, and a background process that cannot start."""

import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http.client import HTTPConnection

import pytest
import requests

from tests.support.server import Server, eventually

HOLDING_ON = {
    "HTTP/1.0": b"GET /healthz HTTP/1.0\r\n\r\n",
    "malformed": b"GET\r\n\r\n",
    "stalled upload": b"POST /v1/evaluate HTTP/1.1\r\nHost: x\r\nContent-Length: 99\r\n\r\n{",
}


def connect(server):
    return socket.create_connection(("127.0.0.1", server.port), timeout=30)


@pytest.mark.parametrize("sent", HOLDING_ON.values(), ids=HOLDING_ON)
def test_clients_that_keep_their_sockets_block_nobody(tmp_path, sent):
    """Closing each waits two seconds for its client, so in turn they would block for minutes."""
    with Server(tmp_path / "data", workers=1) as server, ExitStack() as stack:
        clients = [stack.enter_context(connect(server)) for _ in range(100)]
        for client in clients:
            client.sendall(sent)
        assert clients[0].makefile("rb").read().startswith(b"HTTP/1.")
        assert requests.get(f"{server.url}/healthz", timeout=30).ok


def test_pipelined_requests_are_all_answered(tmp_path):
    asked = b"GET /healthz HTTP/1.1\r\nHost: x\r\n"
    with Server(tmp_path / "data", workers=1) as server, connect(server) as client:
        client.sendall((asked + b"\r\n") * 9 + asked + b"Connection: close\r\n\r\n")
        assert client.makefile("rb").read().count(b"200 OK") == 10


def test_connections_are_kept_after_a_reload(tmp_path):
    def kept(_):
        with closing(HTTPConnection("127.0.0.1", server.port, timeout=30)) as connection:
            count = 0
            for _ in range(50):
                connection.request("GET", "/healthz")
                with connection.getresponse() as reply:
                    count += bool(reply.read()) and not reply.will_close
            return count

    with Server(tmp_path / "data") as server, ThreadPoolExecutor(8) as pool:
        eventually(lambda: len(server.worker_pids()) == 2)
        old = set(server.worker_pids())
        server.process.send_signal(signal.SIGHUP)
        eventually(lambda: old.isdisjoint(server.worker_pids()), 60)
        assert list(pool.map(kept, range(8))) == [50] * 8
        server.put_test()
        server.run("audit", "check")


def logged(server, event):
    return [line for line in server.logged() if line["event"] == event]


def sealed(server):
    return int(server.send("GET", "/v1/audit/checkpoint").text.splitlines()[1])


def test_sealing_starts_once_an_unwritable_lock_is_mended(tmp_path):
    lock = tmp_path / "data" / "background.lock"
    lock.mkdir(parents=True)  # root too is refused
    server = Server(lock.parent, workers=1)
    with ExitStack() as stack:
        stack.callback(server.kill)
        server.launch()
        fault, *_ = eventually(lambda: logged(server, "background_blocked"))
        assert "background.lock" in fault["reason"]
        assert "background.lock" in server.get("/readyz", status=503)["detail"]
        lock.rmdir()
        server.await_ready()
        eventually(lambda: sealed(server))


@pytest.mark.parametrize("fault", ["missing", "damaged", "another's"])
def test_sealing_resumes_once_the_signing_key_is_back(tmp_path, fault):
    with Server(tmp_path / "data", workers=1) as server:
        before, path = eventually(lambda: sealed(server)), server.data_dir / "signing.key"
        path.rename(tmp_path / "kept")
        if fault != "missing":
            path.write_text("?" if fault == "damaged" else server.run("audit", "keygen").stdout)
        os.kill(server.background_pid(), signal.SIGKILL)
        server.put_test()
        blocked, *_ = eventually(lambda: logged(server, "job_blocked"))
        assert blocked["job"] == "sealer" and str(path) in blocked["reason"]
        assert "signing key" in server.get("/readyz", status=503)["detail"]
        (tmp_path / "kept").replace(path)
        server.await_ready()
        eventually(lambda: sealed(server) > before)
        assert len(logged(server, "background_ended")) == 1  # so the other jobs kept running
