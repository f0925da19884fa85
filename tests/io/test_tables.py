import pandas as pd
import pytest

from councilsim.core import limits
from councilsim.core.file import File
from councilsim.core.frames import records
from councilsim.io.tables import read_table
from tests.support import refusal


def read(name, content):
    data = content if isinstance(content, bytes) else content.encode()
    return read_table(File(name, name, data))


def by_place(table):
    return dict(zip(table.index, records(table)))


def test_a_table_knows_its_file_and_keeps_text_as_text():
    table = read("t.csv", "a,b\n007,NA\n")
    assert by_place(table) == {2: {"a": "007", "b": "NA"}}
    assert table.attrs["file"] == "t.csv"


def test_nameless_columns_go_only_if_they_are_empty():
    assert list(read("t.csv", "a,,b,\n1,x,,\n")) == ["a", "", "b"]


def test_json_lines_may_differ_in_their_keys():
    table = read("t.jsonl", '{"a": "x"}\n\n{"b": ["y"]}')
    assert by_place(table) == {1: {"a": "x", "b": None}, 3: {"a": None, "b": ["y"]}}


def test_every_bad_json_line_is_named():
    assert refusal(read, "t.jsonl", '[]\n{"a": 1}\n{"a": 1, "a": 2}\n').splitlines()[1:] == [
        "  t.jsonl, line 1: each line must be one JSON object.",
        "  t.jsonl, line 3: the key 'a' is repeated. Keep one.",
    ]


def test_parquet_rows_are_numbered_from_one_whatever_their_index():
    data = pd.DataFrame({"a": ["x", None]}, index=["p", "q"]).to_parquet()
    assert by_place(read("t.parquet", data)) == {1: {"a": "x"}, 2: {"a": None}}


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("t.xlsx", "a", "t.xlsx: expected a table, named .csv"),
        ("t.csv", " \n", "t.csv: the file is empty."),
        ("t.parquet", "a,b", "t.parquet: this is not a readable Parquet file"),
        ("t.csv", "a\n1\n2\n3", "t.csv: rows: 3 is over the limit of 2."),
        ("t.jsonl", "{}\n{}\n{}\n", "t.jsonl: rows: 3 is over the limit of 2."),
    ],
)
def test_bad_tables(monkeypatch, name, content, said):
    monkeypatch.setattr(limits, "TABLE_ROWS", 2)
    assert said in refusal(read, name, content)
