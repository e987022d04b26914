"""`deciban import` against a real server."""

import random
import re
from collections import Counter
from datetime import datetime
from uuid import uuid4

import openpyxl
import pytest

from tests.support.api import case_path, flags
from tests.support.commands import deciban, service  # noqa: F401

# ruff: noqa: F811


@pytest.fixture
def case():
    """In a table, `@` stands for this, so that tests can share one server."""
    return uuid4().hex[:8]


@pytest.fixture
def load(deciban, tmp_path, case):
    def run(text, *options, encoding="utf-8", **more):
        path = tmp_path / "table.csv"
        path.write_text(text.replace("@", case), encoding)
        return deciban("import", path, "--policy", "fraud", *options, **more)

    return run


@pytest.fixture
def added(load):
    return lambda *arguments, **more: load(*arguments, "--json", **more)["reports_added"]


def findings(service, case):
    return [(r["test"], r.get("value", r["result"])) for r in service.evidence(case)]


def test_a_row_a_case_loads_its_findings_and_then_its_outcome(load, service, case):
    text = "Case,Velocity,Bore,Risk Grade,Outcome\n@1,positive,10.25,2.0,YES\n@2,,9.9,,\n@3,,,,no\n"
    output = load(text + "@4,,,,\n")
    assert "Added 4 reports and 2 outcomes.\nOpened 1 new case with an outcome and no" in output
    first = [("velocity", "positive"), ("bore", 10.25), ("risk-grade", "2")]
    assert findings(service, f"{case}1") == first
    assert [step["kind"] for step in service.history(f"{case}1")][-1] == "resolved"
    assert findings(service, f"{case}2") == [("bore", 9.9)]
    assert service.case(f"{case}3")["outcome"] == "no"
    service.get(case_path(f"{case}4"), status=404)
    assert "Added 0 reports and 0 outcomes" in load(text)


def test_a_row_a_report_keeps_every_field(load, service, case):
    output = load(
        "case,test,value,source,origin,observed_at,details,segment,id,Shift\n"
        "@,bore,10.25,rig,run-2,2026-03-04T10:00+01:00,by hand,New,mine,night\n"
    )
    assert "Columns not used: 'Shift'" in output
    (report,) = service.evidence(case)
    assert (report["id"], report["source"], report["origin"]) == ("mine", "rig", "run-2")
    assert report["observed_at"].startswith("2026-03-04T09:00:00")
    assert report["details"] == {"note": "by hand"}
    assert service.case(case)["segment"] == "new"


def test_a_result_that_is_named_by_a_number_is_not_taken_for_a_value(load, service, case):
    bins = [{"result": "1", "below": 10}, {"result": "3"}]
    service.put_test("size", ratios={"1": 0.2, "3": 20}, bins=bins)
    load("case,test,result\n@,size,3\n")
    assert findings(service, case) == [("size", "3")]
    assert "as a value it would be '1'" in load("case,size\n@2,3\n", status=1)


def test_two_identical_rows_are_two_reports_and_stay_two(added, service, case):
    text = "case,test,result\n" + "@,velocity,positive\n" * 2
    assert (added(text), added(text)) == (2, 0)
    assert [flags(report) for report in service.evidence(case)] == [[], ["duplicate"]]
    assert added(text + "@,velocity,positive\n") == 1


def test_the_same_data_saved_another_way_adds_nothing(added, deciban, tmp_path, case):
    header = "case,test,result,value,source,observed_at\n"
    rows = "@,velocity,positive,,Müller,2026-03-24T09:00Z\n@,bore,,10.25,Müller,2026-03-24T09:00Z\n"
    assert added(header + rows) == 2
    european = (
        "Log\n\nBORE;Velocity;Case;Source;Observed At\n10,25;POSITIVE;@;müller;24.03.2026 10:00"
    )
    options = "--timezone", "Europe/Berlin", "--encoding", "cp1252"
    assert added(european, *options, encoding="cp1252") == 0
    book = openpyxl.Workbook()
    book.active.append(["case", "velocity", "bore", "source", "observed_at"])
    book.active.append([case, "positive", 10.25, "Müller", datetime(2026, 3, 24, 9)])
    book.save(path := tmp_path / "book.xlsx")
    assert "Added 0 reports" in deciban("import", path, "--policy", "fraud", "--timezone", "UTC")


def test_a_file_that_grows_and_is_shuffled_adds_exactly_what_is_new(added, service, case):
    chance, rows = random.Random(5), []
    readings = [("velocity", "positive"), ("velocity", "negative"), ("bore", 9.5), ("bore", 11.0)]
    for _ in range(5):
        new = [
            (chance.choice("abc"), chance.choice("xy"), *chance.choice(readings)) for _ in range(9)
        ]
        rows += new
        chance.shuffle(rows)
        text = "case,source,test,result\n" + "\n".join("@{},{},{},{}".format(*row) for row in rows)
        assert (added(text), added(text)) == (len(new), 0)
    stored = Counter(
        (letter, report["source"], report["test"], report.get("value", report["result"]))
        for letter in "abc"
        for report in service.evidence(case + letter)
    )
    assert stored == Counter(rows)


def test_a_cell_filled_in_later_is_the_only_thing_added(added, service, case):
    assert added("case,velocity,bore\n@,positive,\n") == 1
    assert added("case,velocity,bore\n@,positive,9.9\n") == 1
    assert findings(service, case) == [("velocity", "positive"), ("bore", 9.9)]


def test_a_changed_result_is_added_beside_the_old_one_with_a_warning(load):
    load("case,velocity\n@,positive\n")
    assert "Changed since an earlier import: 1 result" in load("case,velocity\n@,negative\n")


def test_a_retracted_report_does_not_come_back(added, service, case):
    added("case,velocity\n@,positive\n")
    service.retract(case, service.evidence(case)[0]["id"])
    assert added("case,velocity,bore\n@,positive,9.9\n") == 1


def test_a_reporter_key_can_import_and_another_key_adds_nothing_more(added, service, case):
    text = "case,Risk Grade,bore\n@,1,9.9\n"
    assert added(text, key=service.with_role("reporter", case).key) == 2
    assert added(text) == 0


def test_a_dry_run_counts_and_stores_nothing(load, service, case):
    summary = load("case,velocity,outcome\n@,positive,yes\n", "--dry-run", "--json")
    assert (summary["reports"], summary["outcomes"], summary["reports_added"]) == (1, 1, 0)
    service.get(case_path(case), status=404)


def test_every_fault_is_named_by_row_and_column_and_nothing_is_stored(load, service, case):
    service.put_test("state", latest_wins=True)
    summary = load(
        "case,velocity,bore,state,notes,outcome,segment\n"
        "@,positive,,,,yes,\n"
        "@2,maybe,wide,,late,,\n"
        ",positive,,positive,early,perhaps,old\n"
        "@/history,positive,,,,,\n"
        "@,,,,,no,\n",
        "--json",
        status=1,
    )
    errors = {(error["row"], error["column"]): error for error in summary["errors"]}
    assert set(errors) == {
        *((3, column) for column in ("velocity", "bore", "notes")),
        *((4, column) for column in ("case", "observed_at", "outcome", "segment")),
        (5, "case"),
        (6, "outcome"),
    }
    assert "'positive', 'negative'" in errors[3, "velocity"]["detail"]
    assert errors[3, "notes"]["rows"] == 2
    service.get(case_path(case), status=404)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("case,velocity\n", "no result or outcome"),
        ("case,test\n@,velocity\n", "'result' or a 'value'"),
        ("case,test,result,orign\n@,velocity,positive,a\n", "--rename 'orign=origin'"),
        ("case,test,result,value\n@,bore,ok,9\n", "both a result and a value"),
        ("case,test,result\n@,,positive\n", "Row 2, column 'test'"),
        ("case,test,value\n@,velocity,3\n", "no `bins`"),
        ("case,velocity,policy\n@,positive,qc\n", "not the policy being imported"),
        ("case,velocity,observed_at\n@,positive,01/02/2026\n", "--date-order"),
        ("case,velocity,observed_at\n@,positive,2026-02-01\n", "--timezone"),
        ("case,velocity\n@,positive\n@,positive,5\n", "Row 3 has '5'"),
        pytest.param(
            "case,velocity\n" + "".join(f"@,v{n}\n" for n in range(99)), "Stopped at 20", id="many"
        ),
    ],
)
def test_a_table_that_cannot_be_right_is_refused_with_the_cause(load, service, case, text, cause):
    assert cause in load(text, status=1)
    service.get(case_path(case), status=404)


def test_a_row_that_only_storing_can_refuse_is_named_and_the_rest_are_kept(load, service, case):
    service.put_policy("other")
    service.report(f"{case}1", policy="other")
    service.report(f"{case}3", policy="other")
    output = load("case,velocity,outcome\n@1,positive,yes\n@2,positive,yes\n@3,,yes\n", status=1)
    assert re.findall(r"Row (\d).*policy", output) == ["2", "4"]
    assert [service.case(f"{case}{n}")["outcome"] for n in "123"] == [None, "yes", None]


def test_a_terminal_sees_a_progress_bar(load):
    assert "Sending cases" in load("case,velocity\n@,positive\n", TTY_COMPATIBLE="1", TERM="xterm")
