"""Tables and ledgers are read by the same code, so each case is put to both."""

from io import BytesIO

import pandas as pd
import pytest

import councilsim as cs
from councilsim.core.file import File
from councilsim.io import csv_text
from councilsim.io.csv_text import Body, read_header, read_rows
from councilsim.io.ledger.csv import csv_batches
from councilsim.io.tables import read_table
from tests.support import refusal, rows_of


def as_table(data):
    return read_table(File("t.csv", "t.csv", data))


def as_ledger(data):
    return pd.concat(csv_batches(BytesIO(data), "t.csv", ["job", "model"]))


@pytest.fixture(params=[as_table, as_ledger])
def read(request):
    return request.param


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("job,model\na,x\nb,y\n", [2, 3]),
        ("job,model\na,x\nb,y", [2, 3]),
        ("\ufeffjob,model\r\na,x\r\nb,y\r\n", [2, 3]),
        ("job,model\ra,x\rb,y\r", [2, 3]),
        ("job\tmodel\na\tx\nb\ty\n", [2, 3]),
        ("job, model\na, x\nb, y\n", [2, 3]),
        ('"job","model"\n"a","x"\n"b","y"\n', [2, 3]),
        ("sep=;\njob;model\na;x\nb;y\n", [3, 4]),
        ('\n,\njob,model\n\na,x\n , \n,,,\n"",""\nb,y\n\n', [5, 9]),
    ],
)
def test_rows_are_indexed_by_their_lines(read, text, lines):
    table = read(text.encode())
    assert table.to_dict("list") == {"job": ["a", "b"], "model": ["x", "y"]}
    assert table.index.tolist() == lines


def test_a_quoted_cell_keeps_its_separators_and_line_breaks(read):
    table = read(b'job, model\n"a, b\n\nc", x\nd, y\n')
    assert table["job"].to_dict() == {2: "a, b\n\nc", 5: "d"}


@pytest.mark.parametrize("text", ["job,model", "job,model\n", "job,model\n\n"])
def test_a_header_alone_is_an_empty_table(read, text):
    assert read(text.encode()).to_dict("list") == {"job": [], "model": []}


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (b",,\n", "line 1: this is not a header."),
        (b"job,model\n\na\nb,y\n", "line 3: 1 cell, but the header on line 1 has 2."),
        (b'job,model\na,"x\nb,y\n', "line 2: a quote is not closed properly"),
        (b'job,model\na,x\nb,"y\n', "line 3: a quote is not closed properly"),
        (b"job,model\na,x\n\n\xe9,y\n", "line 4: this is not UTF-8 text."),
    ],
)
def test_a_fault_has_its_line(read, data, said):
    assert f"t.csv, {said}" in refusal(read, data)


def test_a_row_is_not_blank_for_having_only_columns_that_are_left_out():
    header = read_header([(1, b"job,note")], "t.csv")
    assert read_rows(header, Body(b",\n,seen\n", 0, 2), "t.csv", ["job"])["job"].isna().to_dict() == {3: True}


def test_blocks_with_other_names_or_none_share_their_codes(read, monkeypatch):
    monkeypatch.setattr(csv_text, "CSV_BLOCK", 256)
    models = [*["x"] * 100, *[None] * 100, *(f"m{number % 300}" for number in range(600))]
    table = read(("job,model\n" + "".join(f"a,{model or ''}\n" for model in models)).encode())
    assert [row["model"] for row in rows_of(table)] == models


def test_ids_stay_plain_text_and_repeated_names_do_not():
    table = as_table(("job,model\n" + "".join(f"id{number},x\n" for number in range(5000))).encode())
    assert [dtype == "category" for dtype in table.dtypes] == [False, True]
    assert table["job"].iloc[-1] == "id4999"


def test_loaded_cases_are_plain_text_that_can_be_edited(write):
    cases = cs.load_cases(write("cases.csv", "agent,phase\n007,\n"))
    cases.loc[2, "agent"] += " and more"
    assert cases.to_dict("index") == {2: {"agent": "007 and more", "phase": ""}}
    assert cases.attrs["file"].endswith("cases.csv")
