"""Work grows with the cases in hand and not with the tables, by count and not by the clock."""

import gc
import weakref

import pytest
import sqlalchemy as sa

REPORT = {"policy": "fraud", "test": "velocity", "result": "positive", "source": "gauge"}


def post(api, cases, id_):
    items = [{"case": f"c{number}", "id": id_, **REPORT} for number in cases]
    replies = api.post("/v1/evidence/batch", {"items": items})["items"]
    assert {reply["status"] for reply in replies} == {201}


def test_plans_made_on_tiny_tables_do_not_scan_them_once_they_are_large(ready, database_url):
    if not database_url:
        pytest.skip("only PostgreSQL keeps plans")
    post(ready, range(3), "first")
    ready.sql("ANALYZE")
    for number in range(12):  # enough for the driver to prepare its statements
        post(ready, range(3), str(number))
    post(ready, range(3, 2000), "first")

    def rows_read():
        ready.sql("SELECT pg_stat_force_next_flush()")
        tables = "pg_stat_user_tables WHERE relname IN ('cases', 'reports')"
        return ready.sql(f"SELECT sum(seq_tup_read + idx_tup_fetch) FROM {tables}")[0][0]

    before = rows_read()
    post(ready, range(3), "last")
    assert 0 < rows_read() - before < 100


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
