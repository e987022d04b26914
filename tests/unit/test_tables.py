"""A table as people really save it reads like a clean one, or is refused with the cause."""

import random
import re
from contextlib import suppress
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import openpyxl
import pytest

from deciban.cli.tables import Dialect, Table, TableError

CLEAN = "case,bore,source\n1042,10.25,Prüfstand Müller\n1043,9.875,café\n"
ROWS = [("1042", 10.25, "Prüfstand Müller"), ("1043", 9.875, "café")]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
BERLIN = ZoneInfo("Europe/Berlin")


@pytest.fixture
def table(tmp_path):
    def read(content, **dialect):
        path = tmp_path / "table"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return Table(path, Dialect(**dialect))

    return read


@pytest.fixture
def workbook(tmp_path):
    def save(merge=None, **sheets):
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        if merge:
            sheet.merge_cells(merge)
        book.save(tmp_path / "book.xlsx")
        return (tmp_path / "book.xlsx").read_bytes()

    return save


def contents(table):
    bore, source = table.column("bore"), table.column("source")
    return [(row.id("case"), row.number(bore), row.text(source)) for row in table]


def column(table, kind, *cells, delimiter="\t", **dialect):
    text = "\n".join(f'{case}{delimiter}"{cell}"' for case, cell in enumerate(cells))
    return [getattr(row, kind)("x") for row in table(f"case{delimiter}x\n{text}", **dialect)]


SAVED = {
    "clean": CLEAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Windows line ends": EUROPEAN.replace("\n", "\r\n"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "all quoted": re.sub(r"[^;\n]+", r'"\g<0>"', EUROPEAN),
    "title that reads as a header": f"Bore, case\n{EUROPEAN}",
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "accents apart": CLEAN.replace("é", "e\u0301"),
    "title": f"Gauge log, line 2, March\n\n{EUROPEAN};;\n\n",
    "padded with NUL": CLEAN.replace("café", "café\0"),
    "sep line": f"sep=;\n{EUROPEAN}",
    "header as words": CLEAN.replace("case,bore,source", "Case ID, BORE ,Source"),
    "index column": ",case,bore,source\n0,1042.0,10.25,Prüfstand Müller\n1,1043.0,9.875,café\n",
    "joined files": CLEAN.replace("1043", "\ufeffcase,bore,source\n1043"),
    "JSON Lines": '{"case": 1042, "bore": 10.25, "source": "Prüfstand Müller"}\n\n'
    '{"source": "café", "case": "1043", "bore": 9.875, "later": null}',
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_every_way_of_saving_gives_the_same_rows(table, content):
    assert contents(table(content)) == ROWS


def test_an_undecodable_byte_far_down_is_shown(table):
    content = "case,source\n" + "1,gateway\n" * 30_000 + "2,Prüfstand\n"
    with pytest.raises(TableError, match=r"not utf-8 text .*2,Pr\\xfcfstand"):
        list(table(content.encode("cp1252")))


@pytest.mark.parametrize(
    ("word", "encoding"),
    [
        *((word, "cp1252") for word in ["Città", "Château", "£5", "Señor", "Øre", "Çelik", "½"]),
        ("Łódź", "cp1250"),
        ("Иванов-1", "cp1251"),
        ("café", "utf-16"),
    ],
)
def test_another_encoding_is_refused_until_it_is_named(table, word, encoding):
    content = f"case,source\n1,{word}\n".encode(encoding)
    with pytest.raises(TableError, match=r"--encoding cp1252.*--encoding utf-16"):
        list(table(content))
    (row,) = table(content, encoding=encoding)
    assert row.text("source") == word


def test_a_cell_keeps_every_line(table):
    (row,) = table('case,details\n1,"log:\n```sh\nexit 1\n```"\n')
    assert row.text("details") == "log:\n```sh\nexit 1\n```"


def test_a_workbook_is_read_from_the_sheet_that_holds_cases(table, workbook):
    data = [[], [None, "Gauge log"], [None, "Case", "Bore", "Source"]]
    data += [[None, int(case), bore, source] for case, bore, source in ROWS]
    read = table(workbook(Notes=[["Read me"]], Data=data))
    assert contents(read) == ROWS
    assert [row.position for row in read] == [4, 5]


def test_two_sheets_of_cases_need_a_choice(table, workbook):
    book = workbook(May=[["case", "x"], [1, "a"]], June=[["case", "x"], [2, "b"]])
    with pytest.raises(TableError, match=r"May.*June.*--sheet"):
        table(book)
    assert [row.id("case") for row in table(book, sheet="june")] == ["2"]


def test_a_merged_cell_speaks_for_each_row_it_covers(table, workbook):
    rows = [[], [None, "case", "x"], [None, 1, "lab"], [None, 2], [None, 3]]
    assert [row.text("x") for row in table(workbook("C3:C4", Data=rows))] == ["lab", "lab", ""]


def test_spreadsheet_dates_take_the_given_zone(table, workbook):
    book = workbook(Data=[["case", "x"], [1, datetime(2026, 3, 4, 10)], [2, date(2026, 7, 1)]])
    assert [row.time("x") for row in table(book, timezone=BERLIN)] == [
        datetime(2026, 3, 4, 9, tzinfo=UTC),
        datetime(2026, 6, 30, 22, tzinfo=UTC),
    ]


@pytest.mark.parametrize(
    ("cell", "cause"),
    [(1234567890123456789, "lost digits"), (date(2026, 3, 4), "a date"), ("#REF!", "error")],
)
def test_an_id_that_a_spreadsheet_ruined_is_refused(table, workbook, cell, cause):
    [row] = table(workbook(Data=[["case", "x"], [cell, "a"]]))
    with pytest.raises(TableError, match=f"Row 2, column 'case'.*{cause}"):
        row.id("case")


def test_ids_that_only_look_like_numbers_are_kept(table):
    ids = ["007", "12.0", "12.1", "12E45", "12345678901234567890"]
    assert column(table, "id", *ids) == ids


@pytest.mark.parametrize(
    ("cells", "options", "numbers"),
    [
        (["1.234,5", "1 234,5", "−2,5e-1", "１２"], {}, [1234.5, 1234.5, -0.25, 12]),  # noqa: RUF001
        (["1,234.5", "1,234", "0.125"], {}, [1234.5, 1234, 0.125]),
        (["1,234", "2,5"], {}, [1.234, 2.5]),
        (["1,234"], {"delimiter": ";"}, [1.234]),
        (["1.234"], {"delimiter": ","}, [1.234]),
        (["1.234"], {"decimal": ","}, [1234]),
    ],
)
def test_a_number_is_read_in_the_light_of_its_column(table, cells, options, numbers):
    assert column(table, "number", *cells, **options) == numbers


@pytest.mark.parametrize(
    ("cells", "options"),
    [
        (["2026-02-01T10:00:00Z"], {}),
        (["2026-02-01 15:30+0530"], {}),
        (["1 Feb 2026 12:00 GMT+2"], {}),
        (["February 1, 2026 10:00 AM UTC"], {}),
        (["2026/2/1 11:00"], {"timezone": BERLIN, "date_order": "dmy"}),
        (["01.02.2026 11:00", "31.01.2026"], {"timezone": BERLIN}),
        (["2/1/2026 11:00 am", "1/31/2026"], {"timezone": BERLIN}),
        (["01/02/26 11:00"], {"timezone": BERLIN, "date_order": "dmy"}),
        (["46054.458333"], {"timezone": BERLIN}),
        (["1769940000"], {}),
    ],
)
def test_every_spelling_of_a_time_is_the_same_moment(table, cells, options):
    assert column(table, "time", *cells, **options)[0] == datetime(2026, 2, 1, 10, tzinfo=UTC)


@pytest.mark.parametrize(
    ("kind", "cells", "options", "cause"),
    [
        ("number", ["1,234"], {}, "could be 1.234 or 1234; pass --decimal"),
        ("number", ["1.234"], {"delimiter": ";"}, "--decimal"),
        ("number", ["1.234", "1.5", "1,5"], {"delimiter": ","}, "--decimal"),
        ("number", ["1.5"], {"decimal": ","}, "decimal mark"),
        ("number", ["NaN"], {}, "not a number"),
        ("number", ["1e999"], {}, "not a number"),
        ("text", ["#N/A"], {}, "--blank '#N/A'"),
        ("id", ["1.23457E+15"], {}, "lost digits"),
        ("id", ["1,042"], {}, "thousands"),
        ("id", ["1.042"], {"delimiter": ";"}, "thousands"),
        ("time", ["01/02/2026"], {"timezone": BERLIN}, "--date-order dmy .2026-02-01"),
        ("time", ["01/02/2026", "31/01/2026", "01/31/2026"], {"timezone": BERLIN}, "--date-order"),
        ("time", ["31/01/2026"], {"date_order": "mdy"}, "not a date in the order"),
        ("time", ["2026-02-01 10:00"], {}, "--timezone"),
        ("time", ["2026-10-25 02:30"], {"timezone": BERLIN}, "clock change"),
        ("time", ["2026-02-01 10:00 IST"], {"timezone": BERLIN}, "IST"),
        ("time", ["2026-02-30"], {}, "not a date"),
        ("time", ["10:15"], {"timezone": BERLIN}, "not a whole date"),
        ("time", ["1 2 2026"], {"timezone": BERLIN}, "not a whole date"),
    ],
)
def test_a_doubtful_cell_is_refused_by_row_column_and_cause(table, kind, cells, options, cause):
    with pytest.raises(TableError, match=f"Row 2, column 'x': .*{cause}"):
        column(table, kind, *cells, **options)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("order,x\n1,a\n", "--rename"),
        ("case,x,X\n1,a,b\n", "Columns 2 and 3"),
        ("case,x\n1,a\n2,10,5\n3,b\n", "Row 3 has '5' in column 3"),
        ('case,x\n1,"a\n2,b\n', "Row 2 .* unclosed quote"),
        ('{"case": 1, "x": 2}\n{"case": \n', "Row 2 is not a whole JSON object"),
        ('// March\n{"case": 1, "x": 2}\n', "Row 1 is not a whole JSON object"),
        ('[{"case": 1}]', "one JSON array"),
        (b"PK\x03\x04 cut short", "as a spreadsheet"),
        pytest.param("case,x\n" + "a" * 2_000_000, "Line 2 has 1,000,000", id="endless line"),
    ],
)
def test_a_broken_file_is_refused_with_the_cause(table, content, cause):
    with pytest.raises(TableError, match=cause):
        list(table(content))


def test_columns_can_be_renamed_and_ignored_and_markers_read_as_blank(table):
    options = {"rename": (("order no", "case"),), "ignore": ("NOTES",), "blank": ("n/a",)}
    read = table("Order No,x,Notes\n7,N/A,late\n", **options)
    assert read.columns == ["case", "x"]
    assert [(row.id("case"), row.text("x")) for row in read] == [("7", "")]


def test_any_bytes_give_rows_or_a_clear_error(table, workbook):
    chance = random.Random(5)
    dated = "case;x;y\n1;31/01/2026 10:00 +01:00;1.234,5\n2;1 Feb 2026 1:00 PM;0001-01-01\n"
    book = workbook(Data=[["case", "x"], [1, datetime(2026, 3, 4)]])
    texts = [(text, "utf-8") for text in (dated, dated, SAVED["JSON Lines"])]
    texts += [(SAVED["tabs"], "utf-16"), (SAVED["Windows line ends"], "cp1252")]
    seeds = [(book, "utf-8"), *((text.encode(encoding), encoding) for text, encoding in texts)]
    read = refused = 0
    for _ in range(400):
        seed, encoding = chance.choice(seeds)
        content = bytearray(seed)
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(len(content) + 1)
            noise = chance.choice([chance.randbytes(2), bytes(chance.sample(b'09:+-.,;"e{\n', 2))])
            content[at : at + chance.randint(0, 3)] = noise
        try:
            for row in table(bytes(content), encoding=encoding, timezone=BERLIN):
                for name in row.filled:
                    for reading in (row.text, row.id, row.number, row.time):
                        with suppress(TableError):
                            reading(name)
            read += 1
        except TableError:
            refused += 1
    assert read > 50
    assert refused > 50
