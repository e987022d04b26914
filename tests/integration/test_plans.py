"""Work grows with the cases in hand and not with the tables, by count and not by the clock."""

import gc
import weakref
from functools import partial

import pytest
import sqlalchemy as sa

from deciban.actions.cases import lists
from deciban.storage import entries, log

REPORT = {"policy": "fraud", "test": "velocity", "result": "positive", "source": "gauge"}

on_sqlite = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
on_postgresql = pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)


@pytest.fixture
def steps(ready):
    """Grows by one for every hundred steps of SQLite's virtual machine."""
    taken = []
    for engine in ready.service.database.readers, ready.service.database.writers:
        sa.event.listen(
            engine, "checkout", lambda c, *_: c.set_progress_handler(lambda: taken.append(1), 100)
        )
    return taken


def post(api, cases, id_, **more):
    items = [{"case": f"c{number}", "id": id_, **REPORT, **more} for number in cases]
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


@on_postgresql
def test_plans_made_on_tiny_tables_do_not_scan_them_once_they_are_large(ready):
    post(ready, range(3), "first")
    ready.sql("ANALYZE")
    for number in range(12):  # enough for the driver to prepare its statements
        post(ready, range(3), str(number))
    post(ready, range(3, 2000), "first")
    before = rows_read(ready, "cases", "reports")
    post(ready, range(3), "last")
    assert 0 < rows_read(ready, "cases", "reports") - before < 100


@on_postgresql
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
    for path, query in [
        ("/v1/cases", {"test": "velocity"}),
        ("/v1/cases", {"order": "probability"}),
        ("/v1/audit/search", {"test": "velocity"}),
        ("/v1/audit/search", {"kind": "reported", "since": ready.time(-3600)}),
    ]:
        assert rows_for_each_item(partial(ready.items, path, **query)) < 6, (path, query)


@on_postgresql
def test_a_stretch_of_a_long_case_is_read_without_the_rest(ready):
    ready.post("/v1/evidence/batch", {"items": [{"case": "c1", **REPORT}] * 3000})
    ready.seal()
    for path, query in ("", {"as_of": 1210}), ("/history", {"limit": 10}):
        before = rows_read(ready, "entries", "log")
        ready.get(f"/v1/cases/c1{path}", **query)
        assert 0 < rows_read(ready, "entries", "log") - before < 100, path
    with ready.service.database.read() as connection:
        assert entries.starting_at(connection, 1, 2**31 - 1, 200) == []


@on_sqlite
def test_a_list_takes_steps_in_proportion_to_its_items_between_any_bounds(ready, steps):
    period = {"since": ready.time(-60), "until": ready.time(3600)}
    filters = {"kind": "reported", "actor": "admin", "policy": "fraud", "test": "velocity"}
    lists = [
        *(("/v1/audit/search", period | dict([one])) for one in filters.items()),
        ("/v1/audit/search", period),
        ("/v1/cases", period),
        ("/v1/cases", period | {"test": "velocity"}),
        ("/v1/cases", {"min_probability": 0.1, "max_probability": 0.9}),
    ]

    def steps_for_each_item(path, query):
        steps.clear()
        items = ready.items(path, limit=50, **query)
        return len(steps) / len(items)

    taken = []
    for starts in range(0, 200, 50), range(200, 1000, 50):
        for start in starts:
            post(ready, range(start, start + 50), "first")
        ready.seal()
        taken.append([steps_for_each_item(*one) for one in lists])
    grown = [one for one, few, many in zip(lists, *taken, strict=True) if many > 1.2 * few]
    assert not grown


def test_a_page_of_cases_takes_bounded_work_whatever_its_filters(
    ready, database_url, request, monkeypatch
):
    monkeypatch.setattr(lists, "EFFORT_AN_ITEM", 10)
    monkeypatch.setattr(lists, "LEAST_EFFORT", 0)
    ready.put_test("proxy")
    ready.put_policy("other")
    steps = None if database_url else request.getfixturevalue("steps")
    # Each filter fits half of the cases, and no case fits two from different halves.
    halves = {
        "a": REPORT,
        "b": {"policy": "other", "test": "proxy", "result": "negative", "source": "bus"},
    }
    filters = [
        {"policy": "fraud", "action": "allow"},
        {"test": "velocity", "source": "bus"},
        {"status": "open", "policy": "other", "test": "velocity"},
        {"id_prefix": "a", "source": "bus"},
        {"min_probability": 0.1, "policy": "other"},
        {"id_prefix": "a"},
        {"policy": "fraud"},
        {"action": "allow"},
    ]
    queries = [one | {"order": order} for one in filters for order in ("newest", "probability")]

    def work_so_far():
        return rows_read(ready, "cases", "reports") if database_url else len(steps)

    def work(query):
        before = work_so_far()
        if cursor := ready.send("GET", "/v1/cases", limit=10, **query).json()["next"]:
            assert ready.send("GET", "/v1/cases", limit=10, cursor=cursor, **query).status == 200
        return int(work_so_far() - before)

    taken = []
    for numbers in range(250), range(250, 1000):
        items = [one | {"case": f"{half}{n}"} for n in numbers for half, one in halves.items()]
        # The newest are all of one half, so that what is common overall is far from the start.
        items += [halves["b"] | {"case": f"c{n}"} for n in numbers]
        ready.post("/v1/evidence/batch", {"items": items})
        taken.append(list(map(work, queries)))
    if database_url:  # with statistics and without, since either can mislead the planner
        ready.sql("ANALYZE")
        taken[1] = list(map(max, taken[1], map(work, queries)))
    grown = [one for one in zip(queries, *taken, strict=True) if one[2] > 1.2 * one[1] + 5]
    assert not grown


@on_sqlite
def test_a_bulk_retraction_takes_steps_in_proportion_to_its_cases(ready, steps):
    def steps_for(cases):
        # A new sample, since a copy of what the last round withdrew would arrive retracted.
        post(ready, range(cases), str(cases), sample=str(cases))
        steps.clear()
        assert ready.post("/v1/retractions", {"source": "gauge", "reason": "r"})["cases"] == cases
        return len(steps)

    assert steps_for(250) * 8 > steps_for(1000)


@on_postgresql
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
