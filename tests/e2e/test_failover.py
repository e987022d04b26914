"""Promoting a real standby under load, and going back."""

import pytest

from tests.conftest import require
from tests.e2e.test_faults import assert_stored_exactly, configure, steady_load
from tests.support import postgres
from tests.support.server import Server, eventually


def await_synchronous(primary):
    eventually(lambda: primary.sql("SELECT sync_state FROM pg_stat_replication") == [("sync",)])


def test_a_failover_and_a_failback_lose_nothing_and_need_no_restart(tmp_path, stress):
    if not stress:
        pytest.skip("copies whole clusters, so it runs in `make stress`")
    require(postgres.programs(), "the PostgreSQL server programs")
    acknowledged = {}

    def await_writes():
        before = len(acknowledged)
        eventually(lambda: len(acknowledged) > before + 500, 120)

    with postgres.Cluster() as first:
        url = first.new_database()
        first.configure("synchronous_standby_names", "*")  # which each copy inherits
        with (
            postgres.Cluster(standby_of=first) as second,
            # The standby is named first, so it must be passed over.
            Server(tmp_path / "data", postgres.with_hosts(url, second, first)) as server,
        ):
            await_synchronous(first)
            configure(server)
            processes = eventually(server.background_pid), server.worker_pids()
            with steady_load(server, acknowledged):
                for primary, standby in [(first, second), (second, first)] * 2:
                    await_writes()
                    kept = server.run("audit", "checkpoint").stdout
                    primary.stop()
                    standby.promote()
                    primary.follow(standby)
                    await_synchronous(standby)
                    server.await_ready()
                    await_writes()
            print(f"4 promotions: {len(acknowledged)} reports acknowledged")
            assert (server.background_pid(), server.worker_pids()) == processes
            assert_stored_exactly(server, acknowledged)
            server.run("audit", "check", "--since", kept)
