"""Moving between columns of text and the integer codes that the policies compute with."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from math import prod
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from councilsim.errors import InputError, clipped
from councilsim.precedence import ABSENT, Codes

Names = tuple[str, ...] | pd.CategoricalDtype
T = TypeVar("T")
R = TypeVar("R")

THREADED_ROWS = 200_000


def code_type(count: int) -> type[np.signedinteger]:
    """The type that pandas gives the codes of this many categories, so that it need not copy them."""
    return np.int8 if count < 127 else np.int16 if count < 32_767 else np.int32


def text_type(names: Any) -> pd.CategoricalDtype:
    try:
        return pd.CategoricalDtype(pd.Index(names, dtype="str"))
    except UnicodeEncodeError as error:
        raise InputError(f"{clipped(repr(error.object))} is not valid Unicode text. Retype it.") from None


_cached_type = lru_cache(maxsize=256)(text_type)


def as_type(names: Names) -> pd.CategoricalDtype:
    return _cached_type(names) if isinstance(names, tuple) else names


def categorical(codes: Any, names: Names) -> pd.Categorical:
    return pd.Categorical.from_codes(np.ravel(codes), dtype=as_type(names), validate=False)


def positions(wanted: Iterable[str | None], names: Sequence[str]) -> Codes:
    """Each wanted name's code, or `ABSENT`."""
    code_of: dict[str | None, int] = {name: code for code, name in enumerate(names)}
    return np.array([code_of.get(name, ABSENT) for name in wanted], code_type(len(names)))


def look_up(table: Any, codes: Codes, absent: Any = ABSENT) -> Any:
    """`table[codes]`, with `absent` for a code that is `ABSENT`."""
    table = np.asarray(table)
    return np.append(table, np.array(absent, table.dtype)).take(codes)


def codes_in(column: pd.Categorical, names: Sequence[str]) -> Codes:
    """A column's values as codes into other names."""
    return look_up(positions(column.categories.tolist(), names), column.codes)


def encode(column: pd.Series, trim: bool = False) -> pd.Categorical:
    """A column as categorical text, with empty text missing. With `trim`, stray spaces go first."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, values = column.cat.codes.to_numpy(), _text(column.cat.categories, column.name)
    else:
        encoded = pc.dictionary_encode(_text(column, column.name))
        codes, values = encoded.indices.fill_null(ABSENT).to_numpy(), encoded.dictionary
    clean = pc.utf8_trim_whitespace(values) if trim else values
    blank = pc.equal(clean, "")
    if pc.any(blank).as_py() or not clean.equals(values):
        merged = pc.dictionary_encode(pc.if_else(blank, None, clean))
        values = merged.dictionary
        codes = look_up(merged.indices.fill_null(ABSENT).to_numpy().astype(code_type(len(values))), codes)
    return categorical(codes.astype(code_type(len(values)), copy=False), text_type(pd.array(values, "str")))


def _text(values: pd.Series | pd.Index, name: object) -> pa.Array:
    problem = f"column {name!r} must hold text. Quote its values, or read the file with dtype=str."
    try:
        array = pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError, UnicodeError):
        raise InputError(problem) from None
    if isinstance(array, pa.ChunkedArray):
        array = array.combine_chunks()
    if array.null_count == len(array):
        return pa.nulls(len(array), pa.large_string())
    if "string" not in str(array.type).split("<")[0] and not pa.types.is_integer(array.type):
        raise InputError(problem)
    return array.cast(pa.large_string())


def missing(rows: int) -> pd.Categorical:
    return categorical(np.full(rows, ABSENT, np.int8), ())


def key_columns(**axes: Names) -> dict[str, pd.Categorical]:
    """Columns that name every combination of the axes, the last varying fastest."""
    sizes = [len(as_type(names).categories) for names in axes.values()]
    columns = {}
    for axis, (column, names) in enumerate(axes.items()):
        codes = np.arange(sizes[axis], dtype=code_type(sizes[axis])).repeat(prod(sizes[axis + 1 :]))
        columns[column] = categorical(np.tile(codes, prod(sizes[:axis])), names)
    return columns


def from_rows(rows: Iterable[Sequence[Any]], columns: Sequence[str]) -> pd.DataFrame:
    """A frame whose text columns are categorical."""
    values = list(zip(*rows)) or [()] * len(columns)
    return pd.DataFrame({name: _column(column) for name, column in zip(columns, values)})


def _column(values: Sequence[Any]) -> Any:
    return text_column(values) if set(map(type, values)) <= {str, type(None)} else list(values)


def text_column(values: Sequence[str | None]) -> pd.Categorical:
    names = [value for value in dict.fromkeys(values) if value is not None]
    return categorical(positions(values, names), text_type(names))


def plain_values(column: Any) -> Any:
    """A column as an array of Python objects, with None for missing."""
    return column.to_numpy(object, na_value=None)


def records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """Rows as dicts of plain values, with None for missing."""
    columns = [plain_values(column).tolist() for _, column in frame.items()]
    return [dict(zip(map(str, frame.columns), row)) for row in (zip(*columns) if columns else [()] * len(frame))]


def group_ids(columns: Iterable[tuple[Any, int]], rows: int) -> tuple[Codes, Codes]:
    """Number the distinct rows of `(codes, count)` columns. Returns each row's group and each group's first row."""
    key, size = np.zeros(rows, np.int64), 1
    for codes, count in columns:
        if size * (count + 1) >= 2**62:
            key, size = pd.factorize(key)[0], rows
        key *= count + 1
        key += codes
        size *= count + 1
    group, distinct = pd.factorize(key, size_hint=1024)
    # Groups are numbered as they first appear, so the running maximum steps up at each first row.
    return group, np.searchsorted(np.maximum.accumulate(group), np.arange(len(distinct)))


def grouped(frame: pd.DataFrame, by: Iterable[str]) -> tuple[Codes, Codes]:
    """`group_ids` of a frame's named columns."""
    columns = (pd.Categorical(frame[name]) for name in by)
    return group_ids(((column.codes, len(column.categories)) for column in columns), len(frame))


def frame_of(columns: Mapping[str, Any], index: pd.Index | None = None) -> pd.DataFrame:
    return pd.DataFrame(dict(columns), index=index, copy=False)


def in_threads(work: Callable[[T], R], items: Iterable[T], rows: int) -> list[R]:
    """Map over items, in threads when there are enough rows to repay them. NumPy and Arrow release the GIL."""
    if rows < THREADED_ROWS:
        return [work(item) for item in items]
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        return list(pool.map(work, items))
