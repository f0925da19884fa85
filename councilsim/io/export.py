"""Frames as CSV, JSON and Parquet, written a batch at a time."""

import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate, chain
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import infer_dtype
lazy from pyarrow import parquet

from councilsim.core.cases import LIST_SEPARATOR, holds_lists
from councilsim.core.encoding import text_array
from councilsim.core.errors import InputError
from councilsim.core.frames import group_ids
from councilsim.core.precedence import ABSENT, Codes
from councilsim.io.writing import start_saving

FORMULA_STARTS = ("=", "+", "-", "@")
NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")
# A semicolon or a tab splits cells in some spreadsheets, and what follows it could then be a formula.
NEEDS_QUOTES = ',;\t"\r\n'
# Text that both CSV and JSON hold as it is.
PLAIN_TEXT = r"^\w[\w .:/-]*$"
ROWS_AT_ONCE = 2**17
FEW_VALUES = 100
SINK_BYTES = 2**22
ROWS_TO_A_COMBINATION = 4


class _CellFormat(NamedTuple):
    """How to `write` any value, and the `quote` that goes around plain text."""

    write: Callable[[object], str]
    quote: str


def write_csv(frames: Iterable[pd.DataFrame], stream: BinaryIO) -> None:
    """One header, then the rows of every frame. Text that a spreadsheet would run as a formula gets a leading `'`."""
    _write_parts(_csv_parts(frames), stream)


def _csv_parts(frames: Iterable[pd.DataFrame]) -> Iterator[bytes | memoryview]:
    for number, frame in enumerate(frames):
        if number == 0:
            yield (",".join(_csv_cell(name) for name in frame.columns) + "\n").encode()
        prefixes = ["," if position else "" for position in range(len(frame.columns))]
        yield from _rows_as_bytes(frame, _CellFormat(_csv_cell, quote=""), prefixes, end="\n")


def write_json_lines(frames: Iterable[pd.DataFrame], stream: BinaryIO) -> None:
    """Each row as a JSON object on a line of its own."""
    _write_parts((*_json_rows(frame, start="{", end="}\n") for frame in frames), stream)


def _write_parts(parts: Iterator[bytes | memoryview], stream: BinaryIO) -> None:
    for part in _made_ahead(parts):
        stream.write(part)
        start_saving(stream)


def _made_ahead[Part](parts: Iterator[Part]) -> Iterator[Part]:
    """The same parts. Each is made in another thread while the one before it is written."""
    with ThreadPoolExecutor(1) as worker:
        coming = worker.submit(next, parts, None)
        while (part := coming.result()) is not None:
            coming = worker.submit(next, parts, None)
            yield part


def write_json(members: Mapping[str, object], stream: BinaryIO) -> None:
    """A JSON object with a `version`. A member that is a frame, or an iterator of frames, becomes a list of rows."""
    stream.write(b'{\n  "version": 1')
    for key, value in members.items():
        stream.write(f",\n  {json_text(key)}: ".encode())
        if isinstance(value, pd.DataFrame):
            _write_json_list([value], stream)
        elif isinstance(value, Iterator):
            _write_json_list(value, stream)
        else:
            stream.write(_json_cell(value).encode(errors="backslashreplace"))
    stream.write(b"\n}\n")


def _write_json_list(frames: Iterable[pd.DataFrame], stream: BinaryIO) -> None:
    stream.write(b"[")
    is_empty = True
    for frame in frames:
        for rows in _json_rows(frame, start=",\n    {", end="}"):
            # The first row has no comma before it.
            stream.write(rows[1:] if is_empty else rows)
            is_empty = False
    stream.write(b"]" if is_empty else b"\n  ]")


def write_parquet(frames: Iterable[pd.DataFrame], stream: BinaryIO) -> None:
    """The rows of every frame, of which there must be at least one, with the columns of the first."""
    tables = map(_as_arrow, frames)
    first = next(tables)
    schema = pa.schema([_with_wide_codes(field) for field in first.schema])
    # The least and greatest of a column of names or flags say little, and are slow to find.
    with_statistics = [field.name for field in schema if pa.types.is_primitive(field.type) and field.type != pa.bool_()]
    # Each write to a Python stream waits for the thread that makes the next table, so Arrow gathers its small writes.
    sink = pa.BufferedOutputStream(pa.PythonFile(stream, "w"), SINK_BYTES)
    with parquet.ParquetWriter(
        sink, schema, write_statistics=with_statistics, write_batch_size=2**16, data_page_version="1.0"
    ) as writer:
        for table in _made_ahead(table.cast(schema) for table in chain([first], tables)):
            writer.write_table(table)
    sink.detach()


def _with_wide_codes(field: pa.Field) -> pa.Field:
    """Later batches may have more categories than the first, so every batch gets wide codes."""
    if pa.types.is_dictionary(field.type):
        return field.with_type(pa.dictionary(pa.int32(), pa.large_string()))
    return field


def _as_arrow(frame: pd.DataFrame) -> pa.Table:
    """Parquet has one type for a column, so a column of lists or contexts is stored as JSON text."""
    as_json = {
        str(name): column.map(json_text, na_action="ignore")
        for name, column in frame.items()
        if column.dtype == object and holds_lists(column)
    }
    return pa.Table.from_pandas(frame.assign(**as_json), preserve_index=False)


def json_text(value: object) -> str:
    """A value as JSON. NumPy's values become Python's, and anything else that JSON lacks becomes text."""
    return json.dumps(value, ensure_ascii=False, default=_as_plain)


def _as_plain(value: object) -> object:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)


def _json_cell(value: object) -> str:
    if isinstance(value, float) and not math.isfinite(value):
        return "null"
    return json_text(value)


def _json_rows(frame: pd.DataFrame, start: str, end: str) -> Iterator[memoryview]:
    prefixes = []
    for position, name in enumerate(frame.columns):
        before_key = ", " if position else start
        prefixes.append(f"{before_key}{json_text(name)}: ")
    return _rows_as_bytes(frame, _CellFormat(_json_cell, quote='"'), prefixes, end)


def _csv_cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, int | float):
        # Flags are ints too, and are written `true` and `false`.
        return str(value).lower()
    if isinstance(value, list | tuple | np.ndarray):
        text = LIST_SEPARATOR.join(map(str, value))
    elif isinstance(value, dict):
        text = json_text(value)
    else:
        text = str(value)
    if may_be_a_formula(text):
        text = f"'{text}"
    if any(mark in text for mark in NEEDS_QUOTES):
        return '"' + text.replace('"', '""') + '"'
    return text


def may_be_a_formula(text: str) -> bool:
    """Whether a spreadsheet might run a cell with this text."""
    starts_like_one = text.startswith(("\t", "\r")) or text.lstrip().startswith(FORMULA_STARTS)
    return starts_like_one and not NEGATIVE_NUMBER.fullmatch(text)


class _Cells(NamedTuple):
    """A column, written out: the bytes of each distinct cell, and for each row a code into those."""

    texts: pa.Array
    codes: Codes


def _rows_as_bytes(frame: pd.DataFrame, cell: _CellFormat, prefixes: Sequence[str], end: str) -> Iterator[memoryview]:
    """Many rows at a time. A row is its cells, each after its column's prefix, and then `end`."""
    suffixes = [*[""] * (len(prefixes) - 1), end]
    for start in range(0, len(frame), ROWS_AT_ONCE):
        part = frame.iloc[start : start + ROWS_AT_ONCE]
        columns = [
            _written(column, cell, prefix, suffix)
            for (_, column), prefix, suffix in zip(part.items(), prefixes, suffixes)
        ]
        yield _row_by_row([_as_one(span) for span in _spans(columns, len(part))])


def _written(column: pd.Series[Any], cell: _CellFormat, prefix: str, suffix: str) -> _Cells:
    def one_by_one(values: Iterable[object]) -> pa.Array:
        texts = [(prefix + cell.write(value) + suffix).encode(errors="backslashreplace") for value in values]
        return pa.array(texts, pa.large_binary())

    codes, values = _distinct(column)
    if isinstance(values, list):
        texts = one_by_one(values)
    else:
        # Ids are many, and nearly all plain, so Arrow writes those and Python only the rest.
        is_odd = pc.invert(pc.match_substring_regex(values, PLAIN_TEXT))
        texts = _joined(prefix + cell.quote, values.cast(pa.large_binary()), cell.quote + suffix)
        texts = pc.replace_with_mask(texts, is_odd, one_by_one(values.filter(is_odd).to_pylist()))
    # The missing value comes first, so every code moves up by one.
    return _Cells(pa.concat_arrays([one_by_one([None]), texts]), np.add(codes, 1, dtype=np.int32))


def _distinct(column: pd.Series[Any]) -> tuple[Codes, list[Any] | pa.Array]:
    """Each row's code, and the values. Those are an Arrow array if they are many, and all text."""
    if column.dtype == "category" and len(column.cat.categories) <= FEW_VALUES:
        return column.cat.codes.to_numpy(), column.cat.categories.tolist()
    if column.dtype == object or isinstance(column.dtype, pd.StringDtype):
        # Lists cannot be hashed, and plain text seldom repeats, so every row counts as distinct.
        codes = np.where(column.isna(), ABSENT, np.arange(len(column)))
        return codes, _as_text_array(column) or column.tolist()
    codes, values = pd.factorize(column)
    return codes, values.tolist()


def _as_text_array(column: pd.Series[Any]) -> pa.Array | None:
    if len(column) <= FEW_VALUES or infer_dtype(column) != "string":
        return None
    try:
        return text_array(column, column.name).fill_null("")
    except InputError:
        # Arrow cannot hold half a character.
        return None


def _joined(*parts: str | pa.Array) -> pa.Array:
    """Row by row, the bytes of some columns and some fixed texts, end to end."""

    def as_bytes(text: str) -> pa.Scalar:
        return pa.scalar(text.encode(errors="backslashreplace"), pa.large_binary())

    columns = [as_bytes(part) if isinstance(part, str) else part for part in parts]
    return pc.binary_join_element_wise(*columns, as_bytes(""))


def _spans(columns: Iterable[_Cells], rows: int) -> list[list[_Cells]]:
    """Neighbouring columns, gathered for as long as they have far fewer combinations than there are rows.

    Each combination is then joined once, and a row is copied in a few pieces and not cell by cell.
    """
    spans: list[list[_Cells]] = []
    combinations = 1
    for column in columns:
        combinations *= len(column.texts)
        if not spans or combinations * ROWS_TO_A_COMBINATION > rows:
            spans.append([])
            combinations = len(column.texts)
        spans[-1].append(column)
    return spans


def _as_one(span: Sequence[_Cells]) -> _Cells:
    """Neighbouring columns as one, with a text for each combination of their cells that some row has."""
    if len(span) == 1:
        return span[0]
    groups = group_ids(((column.codes, len(column.texts)) for column in span), len(span[0].codes))
    cells = [column.texts.take(column.codes[groups.first_row]) for column in span]
    return _Cells(_joined(*cells), groups.of_row)


def _row_by_row(columns: Sequence[_Cells]) -> memoryview:
    """The bytes of every cell, a row after another."""
    # With all the columns' texts in one array, the cells are copied once, straight to their places.
    firsts = accumulate((len(column.texts) for column in columns), initial=0)
    by_row_and_column = np.column_stack([column.codes + first for column, first in zip(columns, firsts)])
    cells = pa.concat_arrays([column.texts for column in columns]).take(by_row_and_column.ravel())
    # Arrow keeps them end to end in one buffer, which may have room to spare.
    _, offsets, characters = cells.buffers()
    size = np.frombuffer(offsets, np.int64)[len(cells)]
    return memoryview(characters)[:size]
