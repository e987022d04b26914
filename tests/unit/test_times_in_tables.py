"""A time is read as its writer meant it, or refused."""

from datetime import datetime

import pytest

from deciban.cli.tables import Dialect, Table, TableError
from deciban.cli.tables.times import parse_time

SPELLINGS = {
    "2026-01-31T00:00": ["2026-01-31", "20260131", "2026-W05-6", "31-Jan-26", "31JAN2026"],
    "2026-01-31T00:05": ["Jan 31, 2026 12:05 AM"],
    "2026-01-31T09:05:03": ["2026-01-31 9:5:3", "2026-01-31 9.05.03"],
    "2026-01-31T14:00": ["2026-01-31T14", "31 January 2026 2pm", "2026-01-31 02 PM"],
    "2026-01-31T14:05": [
        "2026-01-31 14.05",
        "2026-01-31T14.05",
        "2026-01-31 14h05",
        "2026-01-31 1405",
        "2026-01-31 - 14:05",
        "2026-01-31, 2.05 p.m.",
        "31 Jan 2026 14.05",
        "Saturday, January 31st, 2026 at 2:05\u202fPM",
        "14:05 Jan 31 2026",
    ],
    "2026-01-31T14:05:30": ["2026-01-31 14.05.30", "20260131T140530", "Sat Jan 31 14:05:30 2026"],
    "2026-01-31T14:05:30.25": ["2026-01-31 14:05:30,25", "20260131T140530.250000000"],
    "2026-01-31T14:05Z": ["2026-01-31t14:05z", "Sat Jan 31 14:05:00 UTC 2026"],
    "2026-01-31T14:05+01:00": [
        "2026-01-31 14.05+01",
        "Sat, 31 Jan 2026 14:05:00 +0100",
        "2026-01-31 14:05:00 +0100 CET",
        "Sat Jan 31 2026 14:05:00 GMT+0100 (Central European Standard Time)",
    ],
    "2026-01-31T14:05-03:30": ["2026-01-31 14:05 UTC−3:30", "20260131T1405-0330"],
    "2026-09-03T00:00": ["3 Sept. 2026"],
}


@pytest.mark.parametrize(
    ("text", "meant"), [(text, iso) for iso, texts in SPELLINGS.items() for text in texts]
)
def test_a_spelling_gives_the_time_that_was_meant(text, meant):
    assert parse_time(text).isoformat() == datetime.fromisoformat(meant).isoformat()


def test_the_date_order_places_a_two_digit_year_beside_a_named_month():
    assert parse_time("26-Feb-01", "ymd") == datetime(2026, 2, 1)


@pytest.mark.parametrize(
    "text",
    [
        *(f"{day} {clock}" for day in ("2026-01-31", "31 Jan 2026") for clock in (
            "14,05", "14.5", "14,5", "14.050", "14:05.5", "14:05,30", "14.05:30", "1405.5", "14-05",
            "14-05-30", "14 05", "14.75", "14:05:30:123", "14:05-15:00", "14:05 - 15:00", "24:30",
            "14:05 AM", "14:05 14:10",
        )),
        "2026-01-31+01:00",
        "2026-01-31-05:00",
        "2026-W05",
        "31 Jan 14:05",
        "Jan 2026",
        "1801011200000",
    ],
)  # fmt: skip
def test_a_doubtful_spelling_is_refused_with_an_example(tmp_path, text):
    (path := tmp_path / "table").write_text(f"case\tx\n1\t{text}\n")
    (row,) = Table(path, Dialect())
    with pytest.raises(TableError, match="write it like 2026-01-31 14:05"):
        row.time("x")
