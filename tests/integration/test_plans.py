"""Work grows with the cases in hand and not with the tables, by count and not by the clock."""

import gc
import weakref
from functools import partial

import pytest
import sqlalchemy as sa

from deciban.storage import log

REPORT = {"policy": "fraud", "test": "velocity", "result": "positive", "source": "gauge"}


def post(api, cases, id_):
    items = [{"case": f"c{number}", "id": id_, **REPORT} for number in cases]
    replies = api.post("/v1/evidence/batch", {"items": items})["items"]
    assert {reply["status"] for reply in replies} == {201}


def rows_read(api, *tables):
    """By PostgreSQL so far. Each connection must be told to hand in its counts."""
    with api.service.database.read() as connection:
        connection.exec_driver_sql("SELECT pg_stat_force_next_flush()")
    api.sql("SELECT pg_stat_force_next_flush()")
    named = f"WHERE relname IN {tables}"
    scanned = api.sql(f"SELECT sum(seq_tup_read) FROM pg_stat_user_tables {named}")
    indexed = api.sql(f"SELECT sum(idx_tup_read) FROM pg_stat_user_indexes {named}")
    return scanned[0][0] + indexed[0][0]


def test_plans_made_on_tiny_tables_do_not_scan_them_once_they_are_large(ready, database_url):
    if not database_url:
        pytest.skip("only PostgreSQL keeps plans")
    post(ready, range(3), "first")
    ready.sql("ANALYZE")
    for number in range(12):  # enough for the driver to prepare its statements
        post(ready, range(3), str(number))
    post(ready, range(3, 2000), "first")
    before = rows_read(ready, "cases", "reports")
    post(ready, range(3), "last")
    assert 0 < rows_read(ready, "cases", "reports") - before < 100


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
@pytest.mark.parametrize("leading", ["entries", "log", "cases"])
def test_a_later_page_skips_the_earlier_ones_whichever_table_leads_its_join(
    ready, leading, monkeypatch
):
    monkeypatch.setattr(log, "PAGE", 100)
    post(ready, range(4000), "first")
    ready.seal()
    ready.sql("ANALYZE")
    tables = "entries", "log", "log_tests", "cases", "reports"
    # Large tables' statistics can tip a plan either way. A table that looks sparse tips it here.
    ready.sql(f"UPDATE pg_class SET reltuples = reltuples / 4 WHERE relname = '{leading}'")

    def rows_for_each_item(read):
        before = rows_read(ready, *tables)
        items = len(read())
        return (rows_read(ready, *tables) - before) / items

    assert 2 <= rows_for_each_item(ready.export) < 2.5
    for path in "/v1/cases", "/v1/audit/search":
        assert rows_for_each_item(partial(ready.items, path, test="velocity")) < 6, path


def test_a_bulk_retraction_takes_steps_in_proportion_to_its_cases(ready, database_url):
    if database_url:
        pytest.skip("counts the steps of SQLite's virtual machine")
    steps = []
    for engine in ready.service.database.readers, ready.service.database.writers:
        sa.event.listen(
            engine, "checkout", lambda c, *_: c.set_progress_handler(lambda: steps.append(1), 1000)
        )

    def steps_for(cases):
        post(ready, range(cases), str(cases))
        steps.clear()
        assert ready.post("/v1/retractions", {"source": "gauge", "reason": "r"})["cases"] == cases
        return len(steps)

    assert steps_for(250) * 8 > steps_for(1000)


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_a_write_that_loses_a_race_leaves_nothing_for_the_collector(api):
    class Draft:
        statements = iter(["INSERT INTO tree VALUES (9, 9, ''), (9, 9, '')", "SELECT 1"])

        def write(self, connection):
            connection.exec_driver_sql(next(self.statements))

    draft = Draft()
    left = weakref.ref(draft)
    gc.disable()
    try:
        api.service.database.write(draft.write)
        del draft
        assert left() is None
    finally:
        gc.enable()
