"""One case never holds up the others. These count or block, and never time."""

from concurrent.futures import ThreadPoolExecutor
from itertools import count
from threading import Event

import psycopg
import pytest

from deciban.actions.cases import batches
from deciban.actions.catalog import cross_checks
from deciban.actions.trail.live_check import check_database
from deciban.audit.replay import Replay
from deciban.cases.case import Case
from deciban.storage import case_changes, changes, snapshots

REPORT = {"policy": "fraud", "test": "velocity", "result": "positive", "source": "gateway"}


def post(api, items):
    return [one["status"] for one in api.post("/v1/evidence/batch", {"items": items})["items"]]


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_writers_to_a_locked_case_wait_alone(ready, database_url, monkeypatch):
    ready.report("locked")
    with ThreadPoolExecutor(12) as pool, psycopg.connect(database_url) as other:
        other.execute("SELECT 1 FROM cases WHERE id = 'locked' FOR UPDATE")
        waiting = [
            pool.submit(ready.report, "locked") for _ in range(12)
        ]  # more than the pool holds
        for number in range(20):
            ready.report(f"free-{number}")
        with monkeypatch.context() as patch:
            patch.setattr("deciban.storage.transactions.PATIENCE", 0)
            assert post(ready, [{"case": case, **REPORT} for case in ("locked", "free")]) == [
                503,
                201,
            ]
            ready.report("locked", status=503)
        assert not any(one.done() for one in waiting)
        other.rollback()
    assert [one.result()["reports"][0]["status"] for one in waiting] == ["standing"] * 12
    assert ready.case("locked")["report_count"] == 13


def test_an_overtaken_backfill_is_drafted_again_while_other_cases_are_written(ready, monkeypatch):
    monkeypatch.setattr(case_changes, "_SECONDS_OF_REDOING", 0)
    ready.report("long")
    drafting, go_on, report = [Event(), Event()], [Event(), Event()], Case.report
    turns = iter(range(2))

    def paused(case, sent, stamp):
        if sent[0].id == "first":
            drafting[turn := next(turns)].set()
            assert go_on[turn].wait(30)
        return report(case, sent, stamp)

    monkeypatch.setattr(Case, "report", paused)
    items = [{"case": "long", "id": id_, **REPORT} for id_ in ("first", *map(str, range(99)))]
    with ThreadPoolExecutor(2) as pool:
        backfill = pool.submit(post, ready, items)
        assert drafting[0].wait(30)
        ready.report("long", id="live")
        now = ready.service.now()
        monkeypatch.setattr(ready.service, "now", lambda: now)
        go_on[0].set()
        assert drafting[1].wait(30)
        later = pool.submit(ready.report, "long", id="later")
        ready.report("other")
        assert not later.done()
        go_on[1].set()
        assert backfill.result() == [201] * 100 and later.result()
    ids = [one["id"] for one in ready.evidence("long", limit=1000)]
    assert ids[1:] == ["live", *(item["id"] for item in items), "later"]


def test_a_long_backfill_commits_in_parts_and_in_order(ready, monkeypatch):
    write, sizes = changes.write, []

    def counted(connection, changed, hasher):
        sizes.append({one.row.id: len(one.reports) for one in changed})
        write(connection, changed, hasher)

    monkeypatch.setattr(changes, "write", counted)
    items = [{"case": "long", "id": str(n), **REPORT} for n in range(450)]
    items += [{"case": "short", **REPORT}] * 200
    assert post(ready, items) == [201] * 650
    assert sizes == [{"long": 200}, {"long": 200}, {"long": 50, "short": 200}]
    assert [one["id"] for one in ready.evidence("long", limit=1000)] == list(map(str, range(450)))


def test_nothing_is_stored_after_a_part_of_its_case_that_was_refused(ready, monkeypatch):
    change, calls = ready.service.change_cases, count(1)

    def held_once(ids, *more, **options):
        return change(() if next(calls) == 2 else ids, *more, **options)

    monkeypatch.setattr(batches, "_CHUNK_REPORTS_OF_CASE", 2)
    monkeypatch.setattr(ready.service, "change_cases", held_once)
    items = [{"case": case, **REPORT} for case in ["long"] * 7 + ["other"]]
    assert post(ready, items) == [201] * 2 + [503] * 5 + [201]
    assert ready.case("long")["report_count"] == 2


def test_a_batch_drafted_with_no_lock_refuses_an_erased_id(ready):
    ready.report("c0")
    ready.post("/v1/cases/c0/erasure", {"reason": "asked"})
    assert post(ready, [{"case": f"c{n}", **REPORT} for n in range(60)]) == [410] + [201] * 59


def test_a_flood_of_copies_expires_in_a_few_entries(ready):
    ready.put_test(expires_after=3600)
    items = [{"case": "c1", "observed_at": ready.time(3 * n - 3590), **REPORT} for n in range(1100)]
    post(ready, items)
    for _ in range(12):
        assert ready.case()["decision"]["action"] == "review"
        ready.wait(280)
    assert ready.report(observed_at=ready.time(-3599))["case"]["decision"]["action"] == "review"
    ready.wait(2)
    assert ready.case()["decision"]["action"] == "allow"
    assert ready.case()["seq"] <= len(items) + 4


def test_a_read_ends_even_if_more_keeps_falling_due(ready, monkeypatch):
    ready.put_test(expires_after=100)
    post(ready, [{"case": "c1", "observed_at": ready.time(n - 50), **REPORT} for n in range(50)])
    expire, times = Case.expire, []

    def slowly(case, live, time):
        times.append(ready.wait(2))
        return expire(case, live, time)

    monkeypatch.setattr(Case, "expire", slowly)
    ready.wait(51)
    ready.case()
    assert len(times) == 1


def test_writes_go_on_while_a_configuration_is_checked(ready, monkeypatch):
    check, others = cross_checks.CrossChecks.check_test, iter([lambda: ready.put_test("rival")])

    def interrupted(checks, test):
        if test.name == "new":
            with ThreadPoolExecutor(1) as pool:
                pool.submit(ready.report).result(30)
                pool.submit(next(others, list)).result(30)
        return check(checks, test)

    monkeypatch.setattr(cross_checks.CrossChecks, "check_test", interrupted)
    assert ready.put_test("new")["version"] == 1
    assert ready.case()["report_count"] == 2  # it was checked again, after the rival's


def test_the_past_of_a_long_case_is_read_from_a_snapshot(ready, monkeypatch):
    ready.put_test(repeat_overlap=0.5)
    post(ready, [{"case": "c1", "id": str(n), "origin": str(n % 7), **REPORT} for n in range(450)])
    ready.retract("c1", "3", with_copies=True)
    ready.report(result="negative")
    steps, replayed, apply = ready.history(limit=1000), [], Replay.apply
    monkeypatch.setattr(Replay, "apply", lambda *both: replayed.append(1) or apply(*both))
    for step in steps[5], steps[199], steps[200], steps[449], steps[-2]:
        replayed.clear()
        assert ready.explanation(as_of=step["seq"])["log_odds"] == step["log_odds_after"]
        assert 0 < len(replayed) <= snapshots.EVERY
    assert ready.case(as_of=steps[-2]["recorded_at"])["seq"] == steps[-2]["seq"]
    ready.seal()
    check_database(ready.service, ready.signing_key.verifier, None)
    ready.post("/v1/cases/c1/erasure", {"reason": "asked"})
    assert ready.sql("SELECT * FROM snapshots") == []
