import json
from io import BytesIO

import numpy as np
import pandas as pd
import pytest

from councilsim.core.frames import from_rows, records, text_column
from councilsim.io import export
from councilsim.io.export import write_csv, write_json_lines

FRAME = pd.DataFrame(
    {
        "model": text_column(["é", None]),
        "id": ["a", None],
        "flag": [True, False],
        "count": pd.array([-1, None], "Int64"),
        "share": [0.5, np.nan],
        "skills": [["x", "y"], None],
    }
)


def written(write, content):
    stream = BytesIO()
    write(content, stream)
    return stream.getvalue()


def test_csv_has_one_header():
    rows = ["é,a,true,-1,0.5,x|y", ",,false,,,"]
    lines = written(export.write_csv, [FRAME, FRAME]).decode().splitlines()
    assert lines == ["model,id,flag,count,share,skills", *rows, *rows]


@pytest.mark.parametrize(
    ("text", "cell"),
    [("=1", "'=1"), (" @a", "' @a"), ("\ta", '"\'\ta"'), ("a;=b", '"a;=b"'), ('a"b', '"a""b"'), ("a\nb", '"a\nb"')],
)
def test_csv_quotes_text_and_holds_no_formula(text, cell):
    assert written(export.write_csv, [pd.DataFrame({"a": [text]})]).decode() == f"a\n{cell}\n"


def test_json_lines_are_exact():
    assert [json.loads(line) for line in written(export.write_json_lines, [FRAME]).splitlines()] == records(FRAME)


def test_json_holds_values_frames_and_batches():
    empty = FRAME.head(0)
    members = {"ratio": np.inf, "count": np.int8(2), "none": empty, "rows": iter([empty, FRAME, FRAME])}
    document = json.loads(written(export.write_json, members))
    assert document == {"version": 1, "ratio": None, "count": 2, "none": [], "rows": records(FRAME) * 2}


def test_many_rows_match_a_plain_writer(monkeypatch):
    monkeypatch.setattr(export, "ROWS_AT_ONCE", 300)
    random = np.random.default_rng(0)
    frame = pd.DataFrame({f"c{n}": random.integers(0, count, 1000) for n, count in enumerate([2, 3, 500, 4, 4, 90])})
    frame = frame.astype({"c1": "category", "c2": "category"})
    assert written(export.write_csv, [frame]).decode() == frame.to_csv(index=False, lineterminator="\n")


def test_parquet_keeps_text_and_stores_lists_as_json():
    first, second = records(pd.read_parquet(BytesIO(written(export.write_parquet, [FRAME]))))
    assert first == {"model": "é", "id": "a", "flag": True, "count": -1, "share": 0.5, "skills": '["x", "y"]'}
    assert second == records(FRAME)[1]


def test_a_later_parquet_batch_may_have_more_categories():
    names = [f"n{n}" for n in range(300)]
    batches = [from_rows(zip(part), ["name"]) for part in (names[:1], names[1:])]
    assert pd.read_parquet(BytesIO(written(export.write_parquet, batches)))["name"].tolist() == names


@pytest.mark.parametrize("writer", [write_csv, write_json_lines])
@pytest.mark.parametrize("dtype", [object, "string"])
def test_a_long_column_of_ids_is_written_as_each_would_be_alone(writer, dtype):
    odd = ["=1+1", "-a", " b", "a,b", 'a"b', "a\\b", "a\n", "a;b", "é", "", None, "a b/c:d.e-f"]
    ids = pd.Series([*odd, *(f"id-{number}" for number in range(200))], dtype=dtype)
    frame = pd.DataFrame({"id": ids, "last": ids})
    whole, in_parts = BytesIO(), BytesIO()
    writer([frame], whole)
    writer([frame[start : start + 50] for start in range(0, len(frame), 50)], in_parts)
    assert whole.getvalue() == in_parts.getvalue()


def test_a_negative_number_is_no_formula():
    stream = BytesIO()
    write_csv([pd.DataFrame({"delta": ["-5", "-0.25", "-5+A1"]})], stream)
    assert stream.getvalue() == b"delta\n-5\n-0.25\n'-5+A1\n"
