"""Frames as CSV, JSON and Parquet, written a batch at a time."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from math import prod
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from councilsim.core.cases import LIST_SEPARATOR
from councilsim.core.frames import group_ids
from councilsim.core.precedence import ABSENT, Codes

FORMULA_STARTS = ("=", "+", "-", "@")
ROWS_AT_ONCE = 200_000
FEW_VALUES = 100


def json_text(value: Any) -> str:
    def plain(other: Any) -> Any:
        return other.tolist() if isinstance(other, np.ndarray | np.generic) else str(other)

    return json.dumps(value, ensure_ascii=False, default=plain)


def _json_cell(value: Any) -> str:
    return "null" if isinstance(value, float) and not np.isfinite(value) else json_text(value)


def _csv_cell(value: Any) -> str:
    if isinstance(value, list | tuple | np.ndarray):
        value = LIST_SEPARATOR.join(map(str, value))
    if value is None or isinstance(value, int | float):
        return "" if value is None else str(value).lower()
    text = json_text(value) if isinstance(value, dict) else str(value)
    if text.startswith(("\t", "\r")) or text.lstrip().startswith(FORMULA_STARTS):
        text = f"'{text}"
    # A semicolon or a tab splits cells in some spreadsheets, and what follows it could then be a formula.
    return '"' + text.replace('"', '""') + '"' if any(mark in text for mark in ',;\t"\r\n') else text


def _lines(frame: pd.DataFrame, cell: Callable[[Any], str], before: list[str], end: str) -> Iterator[bytes]:
    """Each row as its cells, each after its column's `before`, then `end`.

    A distinct value is formatted once, and so is a distinct run of neighbouring columns that have few values.
    """
    for start in range(0, len(frame), ROWS_AT_ONCE):
        part = frame.iloc[start : start + ROWS_AT_ONCE]
        runs: list[list[tuple[Codes, pa.Array]]] = [[]]
        for lead, (_, column) in zip(before, part.items()):
            codes, values = _distinct(column)
            texts = [(lead + cell(value)).encode(errors="backslashreplace") for value in (None, *values)]
            if prod(len(earlier) for _, earlier in runs[-1]) * len(texts) > len(part):
                runs.append([])
            runs[-1].append((codes + np.int32(1), pa.array(texts, pa.large_binary())))
        rows = _joined([_run_text(run, len(part)) for run in runs if run], end)
        yield rows.buffers()[2][: pc.sum(pc.binary_length(rows)).as_py()].to_pybytes()


def _distinct(column: pd.Series) -> tuple[Codes, list[Any]]:
    if column.dtype == object:
        return np.where(column.isna(), ABSENT, np.arange(len(column))), column.tolist()
    if column.dtype == "category" and len(column.cat.categories) <= FEW_VALUES:
        return column.cat.codes.to_numpy(), column.cat.categories.tolist()
    codes, values = pd.factorize(column)
    return codes, values.tolist()


def _run_text(run: list[tuple[Codes, pa.Array]], rows: int) -> pa.Array:
    group, first = group_ids(((codes, len(texts)) for codes, texts in run), rows)
    return _joined([texts.take(codes[first]) for codes, texts in run]).take(group)


def _joined(columns: list[pa.Array], end: str = "") -> pa.Array:
    return pc.binary_join_element_wise(*columns, *(pa.scalar(text.encode(), pa.large_binary()) for text in (end, "")))


def write_csv(frames: Iterable[pd.DataFrame], stream: BinaryIO) -> None:
    for number, frame in enumerate(frames):
        if not number:
            stream.write((",".join(map(_csv_cell, frame.columns)) + "\n").encode())
        stream.writelines(_lines(frame, _csv_cell, ["", *[","] * frame.shape[1]], "\n"))


def _json_rows(frame: pd.DataFrame, opening: str, end: str) -> Iterator[bytes]:
    leads = [f"{', ' if n else opening}{json_text(name)}: " for n, name in enumerate(frame.columns)]
    return _lines(frame, _json_cell, leads, end)


def write_json_lines(frames: Iterable[pd.DataFrame], stream: BinaryIO) -> None:
    for frame in frames:
        stream.writelines(_json_rows(frame, "{", "}\n"))


def write_json(members: Mapping[str, Any], stream: BinaryIO) -> None:
    """A versioned object. A member that is a frame, or an iterator of frames, becomes a list of rows."""
    stream.write(b'{\n  "version": 1')
    for key, value in members.items():
        stream.write(f",\n  {json_text(key)}: ".encode())
        if not isinstance(value, pd.DataFrame | Iterator):
            stream.write(_json_cell(value).encode(errors="backslashreplace"))
            continue
        frames = [value] if isinstance(value, pd.DataFrame) else value
        rows = chain.from_iterable(_json_rows(frame, ",\n    {", "}") for frame in frames)
        first = next(rows, b"")
        stream.writelines(chain([b"[", first[1:]], rows, [b"\n  ]" if first else b"]"]))
    stream.write(b"\n}\n")


def write_parquet(frames: Iterable[pd.DataFrame], stream: BinaryIO) -> None:
    from pyarrow import parquet

    tables = map(_arrow, frames)
    first = next(tables)
    # Later batches may have more categories than the first, so every batch gets wide codes.
    wide = pa.dictionary(pa.int32(), pa.large_string())
    schema = pa.schema(f.with_type(wide) if pa.types.is_dictionary(f.type) else f for f in first.schema)
    with parquet.ParquetWriter(stream, schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table.cast(schema))


def _arrow(frame: pd.DataFrame) -> pa.Table:
    """Parquet has one type for a column, so a column of lists and contexts is stored as JSON text."""
    mixed = {
        str(name): column.map(json_text, na_action="ignore") for name, column in frame.items() if column.dtype == object
    }
    return pa.Table.from_pandas(frame.assign(**mixed), preserve_index=False)
