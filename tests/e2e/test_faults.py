"""Nothing acknowledged is lost, whatever dies or fills up."""

import os
import resource
import signal
import socket
import subprocess
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import count
from random import Random
from threading import Event

import psycopg
import pytest
import requests
import sqlcipher3

from tests.conftest import require
from tests.support import postgres
from tests.support.server import Server, eventually

REPORT = {"policy": "fraud", "test": "velocity", "result": "positive"}
PATH = "/v1/cases/c1/evidence"


def configure(server):
    server.put_test()
    server.put_policy()


def assert_unavailable(reply):
    assert (reply.status, reply.headers["Retry-After"]) == (503, "1"), reply.text


@contextmanager
def steady_load(server, acknowledged):
    """Four clients, one of them batching, that resend whatever gets no answer."""
    stop = Event()

    def client(number):
        random = Random(number)
        for serial in count():
            if stop.is_set():
                return
            items = [
                {"case": f"c{random.randrange(200)}", "id": f"{number}-{serial}-{n}", **REPORT}
                for n in range(1 if number else 50)
            ]
            single = {name: value for name, value in items[0].items() if name != "case"}
            call = (f"/v1/cases/{items[0]['case']}/evidence", single)
            call = call if number else ("/v1/evidence/batch", {"items": items})

            def answered(call=call):
                with suppress(requests.RequestException):
                    reply = server.send("POST", *call)
                    assert reply.status in (200, 201, 503), reply.text
                    return reply.status != 503 and reply.json()

            reply = eventually(answered, 120)
            for item, own in zip(items, reply.get("items", [reply]), strict=True):
                acknowledged[item["id"]] = item["case"], own["receipt"]["seq"]
            time.sleep(0.005 if number else 0.1)

    with ThreadPoolExecutor(4) as pool:
        clients = [pool.submit(client, number) for number in range(4)]
        try:
            yield
        finally:
            stop.set()
    for finished in clients:
        finished.result()


def assert_stored_exactly(server, acknowledged):
    stored = [
        (report["id"], (case["id"], report["seq"]))
        for case in server.items("/v1/cases")
        for report in server.evidence(case["id"], limit=1000)
    ]
    assert sorted(stored) == sorted(acknowledged.items())
    server.run("audit", "check")


def test_kill_9_at_random_moments_loses_nothing(server, stress):
    configure(server)
    random, acknowledged, kills = Random(0), {}, Counter()
    with steady_load(server, acknowledged):
        for number in range(100 if stress else 3):
            sealer = eventually(server.background_pid)
            time.sleep(random.uniform(0.1, 1.5))
            victim = ("worker", "sealer", "server")[number % 3]
            if victim == "server":
                server.kill()
                server.start()
            else:
                pid = sealer if victim == "sealer" else random.choice(server.worker_pids())
                os.kill(pid, signal.SIGKILL)
                eventually(
                    lambda pid=pid: pid not in [server.background_pid(), *server.worker_pids()]
                )
            kills[victim] += 1
    print(f"{dict(kills)}: {len(acknowledged)} reports acknowledged")
    assert len(acknowledged) > 100
    assert_stored_exactly(server, acknowledged)


def test_sigterm_finishes_the_request_in_flight(server):
    configure(server)
    sealer = eventually(server.background_pid)
    body = b'{"policy": "fraud", "test": "velocity", "result": "positive"}'
    head = f"POST {PATH} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {server.key}\r\n"
    with socket.create_connection(("127.0.0.1", server.port)) as client:
        client.sendall(
            f"{head}Expect: 100-continue\r\nContent-Length: {len(body)}\r\n\r\n".encode()
        )
        assert b"100 Continue" in client.recv(1000)
        server.process.terminate()
        time.sleep(0.5)
        client.sendall(body)
        assert b" 201 " in client.recv(1000)
    assert server.process.wait(30) == 0
    eventually(lambda: server.background_pid() != sealer)
    assert server.start().case()["seq"] == 2


def test_a_crash_of_postgresql_gives_503_then_recovery_without_a_restart(tmp_path, stress):
    require(postgres.programs(), "the PostgreSQL server programs")
    acknowledged = {}
    with postgres.Cluster() as own, Server(tmp_path / "data", own.new_database()) as server:
        configure(server)
        with steady_load(server, acknowledged):
            for _ in range(10 if stress else 1):
                time.sleep(0.5)
                own.stop()
                assert_unavailable(server.send("POST", PATH, REPORT))
                assert_unavailable(server.send("GET", "/readyz"))
                server.get("/healthz")
                own.start()
                server.await_ready()
        assert_stored_exactly(server, acknowledged)


def test_a_locked_database_gives_503_then_recovery(server, database_url):
    configure(server)
    if database_url:
        holder, lock = psycopg.connect(database_url), "LOCK TABLE cases IN EXCLUSIVE MODE"
    else:
        holder, lock = sqlcipher3.connect(server.data_dir / "deciban.db"), "BEGIN IMMEDIATE"
    with closing(holder), ThreadPoolExecutor(2) as pool:
        holder.execute(lock)
        calls = [pool.submit(server.send, *c) for c in [("POST", PATH, REPORT), ("GET", "/readyz")]]
        assert server.items("/v1/cases") == []  # reading goes on
        for call in calls:
            assert_unavailable(call.result())
    server.get("/readyz")
    assert server.report()["receipt"]["seq"] == 2


def fill_until_refused(server, acknowledged):
    for number in range(5000):
        body = REPORT | {"id": f"f{number}", "details": {"noise": os.urandom(4000).hex()}}
        reply = server.send("POST", PATH, body)
        if reply.status != 201:
            assert_unavailable(reply)
            assert_unavailable(server.send("GET", "/readyz"))
            return body
        acknowledged[body["id"]] = "c1", reply.json()["receipt"]["seq"]
    raise AssertionError("the disk never filled")


def recover(server, body, acknowledged):
    server.await_ready()
    acknowledged[body["id"]] = "c1", server.post(PATH, body)["receipt"]["seq"]
    assert_stored_exactly(server, acknowledged)


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_files_that_cannot_grow_give_503_then_recovery(tmp_path):
    acknowledged, unlimited = {}, resource.RLIM_INFINITY
    with Server(tmp_path / "data", workers=1) as server:
        configure(server)
        (worker,) = server.worker_pids()
        resource.prlimit(worker, resource.RLIMIT_FSIZE, (1 << 19, unlimited))
        refused = fill_until_refused(server, acknowledged)
        resource.prlimit(worker, resource.RLIMIT_FSIZE, (unlimited, unlimited))
        recover(server, refused, acknowledged)


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_a_really_full_disk_gives_503_then_recovery(tmp_path, database, stress):
    if not stress or os.geteuid():
        pytest.skip("mounts a small disk, so it runs in `make stress`, as root")
    acknowledged = {}
    with ExitStack() as stack:
        disk = stack.enter_context(tempfile.TemporaryDirectory())
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=120m", "none", disk], check=True)
        stack.callback(subprocess.run, ["umount", "--lazy", disk], check=True)
        url = (
            stack.enter_context(postgres.Cluster(disk)).new_database()
            if database != "sqlite"
            else None
        )
        server = stack.enter_context(Server(tmp_path / "data" if url else f"{disk}/data", url))
        configure(server)
        space = os.statvfs(disk)
        with open(f"{disk}/filler", "wb") as filler:  # noqa: PTH123
            filler.write(bytes(space.f_bavail * space.f_bsize - (1 << 20)))
        refused = fill_until_refused(server, acknowledged)
        os.truncate(f"{disk}/filler", 0)
        recover(server, refused, acknowledged)


def test_slow_and_idle_clients_do_not_starve_the_others(tmp_path):
    with Server(tmp_path / "data", workers=1) as server, ExitStack() as stack:
        configure(server)
        head = f"POST {PATH} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {server.key}\r\n".encode()
        for stalled_at in [b"", head, head + b"Content-Length: 99\r\n\r\n{"] * 60:
            client = stack.enter_context(socket.create_connection(("127.0.0.1", server.port)))
            client.sendall(stalled_at)
        with requests.Session() as fresh:
            fresh.headers["Authorization"] = f"Bearer {server.key}"
            assert fresh.post(server.url + PATH, json=REPORT, timeout=20).status_code == 201


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_input_past_a_limit_is_refused_under_a_memory_cap(tmp_path):
    with Server(tmp_path / "data", workers=1) as server:
        configure(server)
        (worker,) = server.worker_pids()
        with open(f"/proc/{worker}/status") as status:  # noqa: PTH123
            used = int(status.read().split("VmData:")[1].split()[0]) << 10
        resource.prlimit(worker, resource.RLIMIT_DATA, (used + (300 << 20),) * 2)
        for data in [
            b"[" * 30_000_000,
            b'{"items": [' + b"{}," * 10_000_000 + b"{}]}",
            b'{"items": [' + b"0," * 15_000_000 + b"0]}",
            b'{"items": [' + b"0," * 1_000_000 + b"0]}",
            b'{"items": "' + b"x" * 30_000_000 + b'"}',
            b"{" + b",".join(b'"k%d":0' % n for n in range(1_000_000)) + b"}",
            b"9" * 30_000_000,
            (b" " * (1 << 20) for _ in range(33)),  # in chunks, with no declared length
        ]:
            assert server.send("POST", "/v1/evidence/batch", data=data).status in (400, 413, 422)
        server.report(status=201)
        assert server.worker_pids() == [worker]


def test_a_live_service_is_backed_up_and_restored(server, database_url, tmp_path, request):
    configure(server)
    acknowledged, programs = {}, {"PATH": f"{postgres.programs()}:{os.environ['PATH']}"}
    with steady_load(server, acknowledged):
        eventually(lambda: len(acknowledged) > 60)
        before, kept = dict(acknowledged), server.run("audit", "checkpoint").stdout
        server.run("backup", "copy", **programs)
    assert "not empty" in server.run("restore", "copy", status=1, **programs).stderr

    url = database_url and request.getfixturevalue("cluster").new_database()
    restored = Server(tmp_path / "restored", url)
    restored.run("restore", "copy", **programs)
    with restored:
        restored.run("audit", "check", "--since", kept, "--key", server.run("audit", "key").stdout)
        for id_, (case, seq) in Random(0).sample(sorted(before.items()), 20):
            assert (
                restored.post(f"/v1/cases/{case}/evidence", REPORT | {"id": id_}, status=200)[
                    "receipt"
                ]["seq"]
                == seq
            )
