"""Integer codes, which the policies compute with, and the frames that are made of them."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from math import prod
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from councilsim.core.errors import InputError
from councilsim.core.precedence import ABSENT, Codes
from councilsim.core.words import clipped

Names = tuple[str, ...] | pd.CategoricalDtype
T = TypeVar("T")
R = TypeVar("R")

THREADED_ROWS = 200_000
DENSE_KEYS = 32


def code_type(count: int) -> type[np.signedinteger]:
    """The type that pandas gives the codes of this many categories, so that it need not copy them."""
    return np.int8 if count < 127 else np.int16 if count < 32_767 else np.int32


def text_index(names: Any) -> pd.Index:
    try:
        return pd.Index(names, dtype="str")
    except UnicodeEncodeError as error:
        raise InputError(f"{clipped(repr(error.object))} is not valid Unicode text. Retype it.") from None


def text_type(names: Any) -> pd.CategoricalDtype:
    return pd.CategoricalDtype(text_index(names))


_cached_type = lru_cache(maxsize=256)(text_type)


def as_type(names: Names) -> pd.CategoricalDtype:
    return _cached_type(names) if isinstance(names, tuple) else names


def categorical(codes: Any, names: Names) -> pd.Categorical:
    return pd.Categorical.from_codes(np.ravel(codes), dtype=as_type(names), validate=False)


def positions(wanted: Iterable[str | None], names: Sequence[str]) -> Codes:
    """Each wanted name's code, or `ABSENT`."""
    code_of: dict[str | None, int] = {name: code for code, name in enumerate(names)}
    return np.array([code_of.get(name, ABSENT) for name in wanted], code_type(len(names)))


def look_up(table: Any, codes: Codes, absent: Any = ABSENT) -> NDArray[Any]:
    """`table[codes]`, with `absent` for a code that is `ABSENT`."""
    table = np.asarray(table)
    by_byte = table.itemsize == codes.itemsize == 1 and len(table) < 256
    padded = np.full(256 if by_byte else len(table) + 1, absent, table.dtype)
    padded[: len(table)] = table
    if not by_byte:
        return padded.take(codes)
    # NumPy would first widen every code to eight bytes, which takes longer than the look-up.
    return np.frombuffer(bytearray(codes.tobytes()).translate(padded.data), table.dtype).reshape(codes.shape)


def codes_in(column: pd.Categorical, names: Sequence[str]) -> Codes:
    """A column's values as codes into other names."""
    return look_up(positions(column.categories.tolist(), names), column.codes)


def missing(rows: int) -> pd.Categorical:
    return categorical(np.full(rows, ABSENT, np.int8), ())


def pooled(shape: tuple[int, ...], dtype: Any) -> NDArray[Any]:
    """An uninitialised array from Arrow's pool, which reuses its pages where NumPy would fault in new ones."""
    return np.frombuffer(pa.allocate_buffer(prod(shape) * np.dtype(dtype).itemsize), dtype).reshape(shape)


def key_columns(**axes: Names) -> dict[str, pd.Categorical]:
    """Columns that name every combination of the axes, the last varying fastest."""
    types = list(map(as_type, axes.values()))
    sizes = [len(names.categories) for names in types]

    def column(axis: int) -> pd.Categorical:
        codes, inner = np.arange(sizes[axis], dtype=code_type(sizes[axis])), prod(sizes[axis + 1 :])
        # The first axis is one long period. The others repeat a short one.
        filled = pooled((prod(sizes[:axis]), len(codes) * inner) if axis else (len(codes), inner), codes.dtype)
        filled[:] = codes.repeat(inner) if axis else codes[:, None]
        return categorical(filled, types[axis])

    return {name: column(axis) for axis, name in enumerate(axes)}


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
    key, size = pooled((rows,), np.int64), 1
    key.fill(0)
    for codes, count in (column for column in columns if column[1]):
        if size * (count + 1) >= 2**62:
            key, size = pd.factorize(key)[0], rows
        key *= count + 1
        key += codes
        size *= count + 1
    if size <= max(DENSE_KEYS * rows, 2**12):
        # A slot for every possible key beats hashing. Of several writes to a slot, the last stays.
        slots, row = pooled((size,), np.int32), np.arange(rows, dtype=np.int32)
        slots[key[::-1]] = row[::-1]
        first = np.flatnonzero(slots.take(key) == row)
        slots[key.take(first)] = row[: len(first)]
        return slots.take(key), first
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


def one_of(frame: pd.DataFrame, *columns: str) -> pd.DataFrame:
    for column in columns:
        if column in frame and frame[column].nunique(dropna=False) > 1:
            raise InputError(f"this view shows one {column}, and the frame has several. Filter it with .query() first.")
    return frame


def frame_with(given: object, columns: Iterable[str], what_to_pass: str) -> pd.DataFrame:
    """The frame that a user gave to a view, once it is known to have the columns that the view needs.

    Args:
        given: A DataFrame, or a result, whose `.frame()` is then used.
        columns: The columns that are needed.
        what_to_pass: What the view takes, to follow the word "Pass", such as "one set's sweep".
    """
    frame = given
    if not isinstance(given, pd.DataFrame | type):
        make_frame = getattr(given, "frame", None)
        if callable(make_frame):
            frame = make_frame()
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"expected a DataFrame, not {type(given).__name__}. Pass {what_to_pass}.")
    lacking = [repr(column) for column in columns if column not in frame.columns]
    if lacking:
        noun = "column" if len(lacking) == 1 else "columns"
        raise InputError(f"the frame lacks the {noun} {', '.join(lacking)}. Pass {what_to_pass}.")
    return frame
