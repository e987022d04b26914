"""Whatever hangs, a request gets an answer. Each fault here lasts until the test ends it."""

import fcntl
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import sqlalchemy as sa

from deciban.settings import Settings
from deciban.storage import postgresql_links, shared_commits, turns
from deciban.storage.database import Unavailable
from deciban.storage.shared_commits import SharedCommits
from tests.conftest import require
from tests.support import postgres
from tests.support.api import ADMIN_KEY
from tests.support.local import LocalApi
from tests.support.server import eventually

on_sqlite = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
on_postgresql = pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)


@on_sqlite
@pytest.mark.parametrize("name", ["lock", "turnstile"])
def test_a_frozen_holder_of_sqlites_lock_gives_503_then_recovery(ready, monkeypatch, name):
    with (ready.service.settings.data_dir / f"deciban.db-{name}").open() as frozen:
        fcntl.flock(frozen, fcntl.LOCK_EX)
        monkeypatch.setattr(turns, "PATIENCE", 0.05)
        threads = threading.active_count()
        for _ in range(3):
            ready.report(status=503)
        assert threading.active_count() <= threads + 1
        monkeypatch.undo()
    assert ready.report()["receipt"]["seq"] == 2


def test_one_stand_in_serves_every_wait_for_sqlites_lock(tmp_path, monkeypatch):
    lock, waited, ours = turns.Turns._lock, [], turns.Turns(tmp_path / "db")

    def always_taken(self, flags=0):
        if flags:
            raise BlockingIOError
        waited.append(threading.current_thread())
        lock(self)

    monkeypatch.setattr(turns.Turns, "_lock", always_taken)
    with closing(ours):
        for _ in range(3):
            with ours.take():
                pass
    assert waited == [waited[0]] * 3
    eventually(lambda: not waited[0].is_alive())


def test_a_request_leaves_the_queue_behind_a_stuck_commit_and_is_never_written(monkeypatch):
    monkeypatch.setattr(shared_commits, "PATIENCE", 0.05)
    commits, written, release = SharedCommits(), [], threading.Event()

    def write(items):
        written.extend(items)
        release.wait()
        return items

    with ThreadPoolExecutor(2) as pool:
        stuck = pool.submit(commits.submit, "stuck", write)
        eventually(lambda: written)
        try:
            with pytest.raises(Unavailable):
                pool.submit(commits.submit, "behind", write).result(30)
        finally:
            release.set()
    assert (stuck.result(), commits.submit("next", write)) == ("stuck", "next")
    assert written == ["stuck", "next"]


def test_a_request_stops_waiting_for_a_stuck_commit_that_it_shares(monkeypatch):
    monkeypatch.setattr(shared_commits, "PATIENCE", 1)
    monkeypatch.setattr(shared_commits, "_LONGEST_WRITE", 0.05)
    commits, gates = SharedCommits(), threading.Semaphore(0)

    def write(items):
        gates.acquire()
        return items

    with ThreadPoolExecutor(3) as pool:
        replies = []
        for item in range(3):
            replies.append(pool.submit(commits.submit, item, write))
            eventually(lambda: len(commits._queue) == len(replies))
        gates.release()
        try:
            with pytest.raises(Unavailable, match="may yet be stored"):
                replies[2].result(30)
        finally:
            gates.release(2)
    assert (replies[1].result(), commits._queue) == (1, [])


@on_postgresql
def test_a_statement_is_ended_unless_its_deadline_was_lifted(api, monkeypatch):
    database = api.service.database
    database.close()
    monkeypatch.setattr(postgresql_links, "LONGEST_STATEMENT", 0.2)
    with database.snapshot() as connection:
        database.lift_deadlines(connection)
        monkeypatch.setattr(postgresql_links, "LONGEST_SILENCE", 0.2)
        connection.exec_driver_sql("SELECT pg_sleep(0.3)")
        monkeypatch.setattr(postgresql_links, "LONGEST_SILENCE", 30)
    for block in database.read, database.transaction:
        with pytest.raises(sa.exc.OperationalError, match="statement timeout"), block() as held:
            held.exec_driver_sql("SELECT pg_sleep(60)")


@on_postgresql
def test_a_frozen_server_gives_503_then_recovery(ready, monkeypatch):
    ((pid,),) = ready.sql("SELECT pg_backend_pid()")
    os.kill(pid, signal.SIGSTOP)
    try:
        monkeypatch.setattr(postgresql_links, "LONGEST_SILENCE", 0.3)
        ready.get("/readyz", status=503)
        monkeypatch.undo()
        ready.get("/readyz", status=200)
    finally:
        os.kill(pid, signal.SIGCONT)


def test_a_dead_synchronous_standby_gives_503_and_uses_up_no_connections(tmp_path, monkeypatch):
    require(postgres.programs(), "the PostgreSQL server programs")
    waiting = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
    with postgres.Cluster() as own:
        api = LocalApi(Settings(tmp_path, own.new_database(), ADMIN_KEY))
        with closing(api.service.database):
            api.put_test()
            api.put_policy()
            own.configure("synchronous_standby_names", "gone")
            monkeypatch.setattr(postgresql_links, "LONGEST_SILENCE", 1)
            eventually(lambda: api.send("GET", "/readyz").status == 503)
            for number in range(3):
                assert "standby" in api.report(f"c{number}", status=503)["detail"]
            assert own.sql(waiting) == [(1,)]
            monkeypatch.undo()
            assert api.items("/v1/cases") == []  # reading goes on
            own.configure("synchronous_standby_names", "")
            eventually(lambda: own.sql(waiting) == [(0,)])
            api.report(status=201)
