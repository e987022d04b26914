"""A thread holds one connection at most, and the pools keep only those that can serve."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import psycopg
import pytest
import sqlalchemy as sa

from deciban.actions.operating.backups import back_up
from deciban.settings import Settings, SetupError
from deciban.storage.postgresql import PostgreSQL
from tests.support.api import ADMIN_KEY
from tests.support.local import LocalApi
from tests.support.postgres import free_port

on_postgresql = pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)

# Those of plpgsql appear, at their defaults, once a trigger has run.
ALL_SETTINGS = "SELECT name, setting FROM pg_settings WHERE name !~ '^plpgsql'"


def test_a_process_that_knows_no_versions_yet_needs_one_connection_at_a_time(ready, settings):
    ready.report()
    for ask in LocalApi.explanation, LocalApi.report:
        cold, out = LocalApi(settings), []
        with closing(cold.service.database) as database:
            engines = database.readers, database.writers, database.reserved

            def count(*_, engines=engines, out=out):
                out.append(sum(engine.pool.checkedout() for engine in engines))

            for engine in engines:
                sa.event.listen(engine, "checkout", count)
            ask(cold)
        assert set(out) == {1}


def test_a_second_connection_is_the_first_or_is_refused(api):
    database = api.service.database
    for outer in database.read, database.snapshot, database.transaction:
        with outer() as held:
            with database.read() as inner:
                assert inner is held
            for other in {database.snapshot, database.transaction, database.glance}:
                if other == outer == database.snapshot:
                    continue
                with pytest.raises(RuntimeError, match="already holds"), other():
                    pass
        assert database.held() is None


def test_inside_a_snapshot_the_catalog_names_only_versions_that_it_can_read(ready):
    service = ready.service
    with service.database.snapshot(), ThreadPoolExecutor(1) as elsewhere:
        service.catalog()
        elsewhere.submit(ready.put_test, specificity=0.99).result()
        assert elsewhere.submit(service.catalog).result().tests["velocity"] == 2
        with service.catalog._asking:  # as by a thread that waits for the database
            assert service.catalog().test("velocity").version == 1
    assert service.catalog().test("velocity").version == 2


@on_postgresql
def test_writes_and_probes_go_on_while_every_reader_is_taken(ready):
    readers = ready.service.database.readers
    ready.put_test("geo")  # so the catalog must be read again
    with ExitStack() as stack:
        for _ in range(readers.pool.size()):
            stack.enter_context(readers.connect())
        ready.report(test="geo", status=201)
        ready.get("/readyz")


@on_postgresql
def test_read_only_connections_are_not_kept(ready, cluster, database_url):
    database, name = ready.service.database, database_url.rpartition("/")[2]
    cluster.sql(f"ALTER DATABASE {name} SET default_transaction_read_only = on")
    database.close()
    ready.get("/readyz", status=503)
    assert ready.items("/v1/cases") == []
    cluster.sql(f"ALTER DATABASE {name} RESET ALL")
    ready.get("/readyz", status=200)
    with database.read() as connection:
        assert connection.scalar(sa.text("SHOW transaction_read_only")) == "off"


@on_postgresql
def test_a_direct_connection_sends_nothing_but_the_work(api):
    database, sent = api.service.database, []
    for engine in database.readers, database.writers:
        sa.event.listen(engine, "before_cursor_execute", lambda *call: sent.append(call[2]))
    for block in database.read, database.snapshot, database.transaction:
        with block() as connection:
            assert connection.exec_driver_sql("SHOW enable_seqscan").scalar() == "off"
    assert sent == ["SHOW enable_seqscan"] * 3


def test_a_url_may_name_several_hosts_and_any_password(cluster):
    name = cluster.new_database().rpartition("/")[2]
    hosts = f"127.0.0.1:{free_port()},127.0.0.1:{cluster.port}"
    url = f"postgresql+psycopg://deciban:a/b%+%40@{hosts}/{name}?application_name=x"
    with closing(PostgreSQL(url)) as database, database.read() as connection:
        assert connection.scalar(sa.text("SHOW application_name")) == "x"
        assert connection.connection.dbapi_connection.info.password == "a/b%+@"


@pytest.mark.parametrize("rest", ["host:port/x", "host/x?no_such=1", "[::1/x"])
def test_a_malformed_url_is_refused_without_quoting_it(rest):
    with pytest.raises(SetupError, match="Set DECIBAN_DATABASE_URL") as refusal:
        PostgreSQL(f"postgresql://user:secret@{rest}")
    assert "secret" not in str(refusal.value)


def test_behind_pgbouncer_all_works_and_nothing_is_left_on_its_sessions(bouncer, cluster, tmp_path):
    def sessions(url):
        """Open transactions keep them apart, so these are all of them."""
        with ExitStack() as stack:
            clients = [stack.enter_context(psycopg.connect(url)) for _ in range(bouncer.POOL_SIZE)]
            for client in clients:
                assert not client.execute("SELECT FROM pg_prepared_statements").rowcount
            return {row for client in clients for row in client.execute(ALL_SETTINGS)}

    url = bouncer.new_database()
    cluster.sql(f"ALTER DATABASE {url.rpartition('/')[2]} SET synchronous_commit = off")
    before, api = sessions(url), LocalApi(Settings(tmp_path / "data", url, ADMIN_KEY))
    with closing(api.service.database) as database, ThreadPoolExecutor(6) as pool:
        api.put_test()
        api.put_policy()
        cases = [f"c{number % 12}" for number in range(36)]
        list(pool.map(lambda case: api.report(case, status=201), cases))
        assert Counter(case["seq"] for case in pool.map(api.case, cases)) == {4: 36}
        assert api.verify().cases == 12
        for block in database.read, database.snapshot, database.transaction:
            with block() as connection:
                inside = dict(connection.exec_driver_sql(ALL_SETTINGS).all())
            assert (inside["enable_seqscan"], inside["synchronous_commit"]) == ("off", "on")
        with pytest.raises(SetupError, match="pooler"):
            back_up(api.service, tmp_path / "backup")
    assert sessions(url) == before
