"""Ledger files that are damaged or cut off."""

import re

import pandas as pd
import pytest

import councilsim as cs
from councilsim.io.ledger import lines as line_reader
from councilsim.io.ledger import parquet
from councilsim.io.ledger.batches import each_batch
from tests.policies.council.ledger.support import call, counts, lines
from tests.support import refusal


@pytest.mark.parametrize(
    "bad",
    [
        "{oops}",
        "[1]",
        "null",
        '{"model": 3}',
        '{"model": "a", "model": "b"}',
        '{"model": "a", "tokens": {"input": "x"}}',
        '{"model": "a"}{"model": "b"}',
        '{"model":',
    ],
)
def test_a_bad_line_is_an_error_with_its_number(write, monkeypatch, bad):
    monkeypatch.setattr(line_reader, "BLOCK_BYTES", 700)
    good = lines(call("lens-draft", "opus-4.8", "high", "claude-code"))
    assert "l.jsonl, line 31" in refusal(cs.measure, write("l.jsonl", good * 30 + bad + "\n" + good))


@pytest.mark.parametrize("suffix", ["jsonl", "csv"])
def test_a_last_line_cut_off_in_mid_write_is_left_out(council, tmp_path, cli, suffix):
    cs.write_ledger(traces := council.traces(), path := tmp_path / f"l.{suffix}")
    path.write_bytes(path.read_bytes()[:-115])
    ran = cli("replay", path, "--format", "json")
    assert (ran.code, ran.json["counts"]["match"]) == (0, len(traces) - 1)
    assert re.fullmatch(r"warning: .*cut off.*\n", ran.err)


HEADER = "job,scenario,effort,model\n"


ROW = "lens-draft,both,high,opus-4.8\n"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (HEADER + ROW + 'lens-draft,both,high,"opus\n' + ROW, "line 3: a quote is not closed"),
        (HEADER + "\n" + ROW + "lens-draft,both\n" + ROW, "line 4: 2 cells"),
        ((HEADER + ROW + "é" + ROW).encode("latin-1"), "line 3: this is not UTF-8"),
        ("Calls\n" + HEADER + ROW, "title"),
        (HEADER.replace("effort", "efort") + ROW, "Did you mean 'effort'"),
        ("", "empty"),
    ],
)
def test_bad_csv_ledgers(write, text, said):
    assert said in refusal(cs.replay, write("l.csv", text))


def test_a_csv_ledger_cut_inside_its_last_cell_shows_no_drift(write):
    with pytest.warns(cs.InputWarning, match="line 3"):
        assert counts(cs.replay(write("l.csv", HEADER + ROW + ROW[:-3]))) == [1, 0, 0]
    assert counts(cs.replay(write("l.csv", HEADER + ROW + ROW[:-1]))) == [2, 0, 0]


def test_a_whole_but_invalid_last_line_is_an_error(write):
    assert "line 2" in refusal(cs.replay, write("l.jsonl", '{"model": "a"}\n{"model": "b",}'))


@pytest.mark.parametrize("group_size", [1, 7, 40, 1000])
def test_parquet_records_keep_their_numbers_however_they_are_grouped(tmp_path, monkeypatch, group_size):
    monkeypatch.setattr(parquet, "BATCH_ROWS", 16)
    path = tmp_path / "calls.parquet"
    jobs = [f"job{number // 9}" for number in range(100)]
    pd.DataFrame({"job": jobs, "model": "m"}).to_parquet(path, row_group_size=group_size)
    batches = list(each_batch(path, ["job"], lambda records: records["job"].astype(str)))
    assert max(map(len, batches)) <= 16
    assert pd.concat(batches).to_dict() == dict(enumerate(jobs, 1))


def test_a_parquet_code_that_stands_for_no_name_is_refused(tmp_path):
    path = tmp_path / "calls.parquet"
    pd.DataFrame({"job": "chat", "model": [*"abc", *"c" * 97]}).to_parquet(path, compression=None)
    # The long run of the third name is stored as its length and then its code.
    before, run, after = path.read_bytes().rpartition(b"\xb8\x01\x02")
    assert run
    path.write_bytes(before + b"\xb8\x01\x03" + after)
    assert "this is not a readable Parquet file" in refusal(cs.replay, path)
