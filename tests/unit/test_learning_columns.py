from collections import Counter

import numpy as np
import pytest

from deciban.cli.learn.reading import read_table
from deciban.cli.tables import Table, TableError
from deciban.schemas.learning import TableDocument
from deciban.schemas.requests import load

ROWS = 200
RANDOM = np.random.default_rng(0)
MEASURED = RANDOM.normal(10, 0.1, ROWS).round(4).tolist()


@pytest.fixture
def read(tmp_path):
    def read(text=None, published=(), **columns):
        columns = {"case": range(ROWS), "outcome": ["yes", "no"], "ok": ["a", "b"], **columns}
        rows = zip(
            *(np.resize(np.array(cells, str), ROWS) for cells in columns.values()), strict=True
        )
        file = tmp_path / "t.csv"
        file.write_text(text or "\n".join(";".join(row) for row in [columns, *rows]))
        return load(TableDocument, read_table(Table(file), file.name, published))

    return read


def cells(column):
    return [[*column["values"], None][int(code)] for code in column["rows"].split()]


def test_numbers_fall_in_even_bins_whose_edges_place_them_again(read):
    column = read(bore=MEASURED)["tests"]["bore"]
    placed = [
        next(b["result"] for b in column["bins"] if value < b.get("below", np.inf))
        for value in MEASURED
    ]
    assert cells(column) == placed
    assert sorted(Counter(placed).values()) == pytest.approx([50] * 4, abs=2)


def test_decimal_commas_give_the_same_bins(read):
    assert read(bore=[str(n).replace(".", ",") for n in MEASURED]) == read(bore=MEASURED)


def test_a_column_of_mostly_zeros_keeps_them_apart(read):
    column = read(amount=[0] * 180 + MEASURED[:20])["tests"]["amount"]
    assert sorted(Counter(cells(column)).values()) == [20, 180]


def test_a_few_numbers_keep_their_names_and_also_take_values(read):
    column = read(excess=[300, 1000, 400])["tests"]["excess"]
    assert column["values"] == ["300", "400", "1000"]
    assert [b.get("below") for b in column["bins"]] == [350, 700, None]


def test_a_word_among_numbers_is_a_result_of_its_own(read):
    assert read(bore=["n/a", *MEASURED[1:]])["tests"]["bore"]["values"][-1] == "n/a"


def test_spellings_of_one_result_are_one_and_inconclusive_is_blank(read):
    column = read(avs=["Match", "match ", "MISS", "Inconclusive", ""])["tests"]["avs"]
    assert cells(column)[:5] == ["Match", "Match", "MISS", None, None]


def test_a_published_test_keeps_its_name_and_bins(read):
    bins = [{"result": "out", "below": 9.9}, {"result": "ok", "below": 10.1}, {"result": "out"}]
    published = [{"name": "bore-gauge", "results": {"ok": {}, "out": {}}, "bins": bins}]
    column = read(published=published, **{"Bore Gauge": MEASURED})["tests"]["bore-gauge"]
    assert cells(column) == ["ok" if 9.9 <= value < 10.1 else "out" for value in MEASURED]


@pytest.mark.parametrize(
    ("name", "column", "reason"),
    [
        ("site", ["north"], "constant"),
        ("alarm", ["fired", ""], "did not fire"),
        ("note", [""], "empty"),
        ("email", [f"user{n}@example.com" for n in range(ROWS)], "id or free text"),
        ("line", RANDOM.permutation(ROWS), "an id"),
        ("account", RANDOM.integers(10**9, 10**10, ROWS), "an id"),
        ("customer_id", range(40), "name is that of an id"),
        ("day", ["2026-01-01", "2026-01-02"], "dates"),
        ("sample", ["a", "b"], "--rename"),
        ("action", ["allow", "block"], "--rename"),
        ("story", ["a" * 300, "b"], "at most 200"),
    ],
)
def test_a_column_that_is_no_test_is_left_out_by_name(read, name, column, reason):
    table = read(**{name: column})
    assert list(table["tests"]) == ["ok"]
    assert reason in table["left_out"][name]


def test_amounts_that_never_repeat_are_still_a_test(read):
    assert "cents" in read(cents=RANDOM.choice(500_000, ROWS, replace=False))["tests"]


def test_rows_of_one_case_count_once(read):
    table = read("case,outcome,a\n1,yes,x\n1,yes,x\n2,,y\n2,no,\n")
    assert (cells(table["outcomes"]), cells(table["tests"]["a"])) == (["yes", "no"], ["x", "y"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("case,outcome,a\n", "no rows"),
        ("case,outcome,a\n" + "".join(f"{n},o{n},{'xy'[n % 2]}\n" for n in range(65)), "1 to 64"),
        ("case,outcome,a\n1,yes,x\n1,no,x\n", "Row 3, column 'outcome'"),
        ("case,outcome,a\n1,yes,x\n2,no,x\n", "a: It is constant"),
        ("case,outcome,test,result\n1,yes,,x\n", "Row 2, column 'test'"),
        ("case,source,a\n1,two\tparts,x\n", "Row 2, column 'source'"),
    ],
)
def test_a_table_that_cannot_be_learned_from_says_why(read, text, cause):
    with pytest.raises(TableError, match=cause):
        read(text)


def test_whole_numbers_that_pandas_wrote_as_floats_keep_their_names(read):
    assert read(outcome=["1.0", "0.0"], flag=["0.0", "1.0", ""]) == read(
        outcome=["1", "0"], flag=["0", "1", ""]
    )


def test_grades_that_name_a_tests_bins_are_not_put_in_them(read):
    bins = [{"result": "1", "below": 10}, {"result": "2", "below": 20}, {"result": "3"}]
    published = [{"name": "grade", "results": {}, "bins": bins}]
    assert cells(read(grade=[1, 2, 3], published=published)["tests"]["grade"])[:3] == list("123")


@pytest.mark.parametrize(
    ("values", "why"),
    [
        ([f"{n}%" for n in range(40)], "units"),
        ([*range(18, 60), "n/a", "?", "none", "NULL"], "--blank"),
        ([f"{day}/2/26" for day in range(1, 29)], "dates"),
    ],
)
def test_quantities_that_cannot_be_binned_do_not_become_dozens_of_results(read, values, why):
    assert why in read(x=values)["left_out"]["x"]


@pytest.mark.parametrize(
    "values", [["10.2.14", "11.0.10"], [f"{n}{side}" for n in range(1, 25) for side in "AB"]]
)
def test_versions_and_codes_are_results_and_not_dates_or_quantities(read, values):
    assert read(x=values)["tests"]["x"]["values"] == values


def test_results_that_a_published_test_spells_with_a_point_keep_it(read):
    published = [{"name": "x", "results": {"1.0": {}, "2.0": {}}}]
    assert read(x=["1.0", "2.0"], published=published)["tests"]["x"]["values"] == ["1.0", "2.0"]
