"""Integer codes, which the policies compute with, and the frames that are made of them.

A *code* is a name's position in a list of names, or `ABSENT` for no name. A categorical column is codes with their
names, so a frame can be made from codes without copying them.
"""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from math import prod
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike, DTypeLike, NDArray
from pandas.api.extensions import ExtensionArray
from pandas.api.types import pandas_dtype

from councilsim.core.errors import InputError
from councilsim.core.precedence import ABSENT, Codes
from councilsim.core.words import clipped

Names = tuple[str, ...] | pd.CategoricalDtype

THREADED_ROWS = 200_000
MOST_THREADS = 8
BYTE_VALUES = 256
# Rows are grouped with a slot for every possible key while there are no more keys than this for each row.
DENSE_KEYS = 32
FEW_KEYS = 2**12
LARGEST_KEY = 2**62

# Once glibc has seen one block of this size freed, it keeps freed memory for reuse, up to twice as much. Until then it
# gives back all but a few megabytes, and each large sweep faults in 2,000 pages anew. The block is never touched.
np.empty(2**24, np.int8)


def code_type(count: int) -> type[np.signedinteger[Any]]:
    """The type that pandas gives the codes of this many categories, so that it need not copy them."""
    if count < 127:
        return np.int8
    if count < 32_767:
        return np.int16
    return np.int32


def text_index(names: Iterable[str]) -> pd.Index[str]:
    """Names as an index of text. They may be an Arrow array."""
    try:
        array = pa.array(names, pa.large_string())
    except UnicodeEncodeError as error:
        raise InputError(f"{clipped(repr(error.object))} is not valid Unicode text. Retype it.") from None
    index: pd.Index[str] = pd.Index(array, dtype="str")
    return index


def text_type(names: Iterable[str]) -> pd.CategoricalDtype:
    """The type of a categorical column whose categories are these names."""
    return pd.CategoricalDtype(text_index(names))


_cached_text_type = lru_cache(maxsize=256)(text_type)


def _as_type(names: Names) -> pd.CategoricalDtype:
    return _cached_text_type(names) if isinstance(names, tuple) else names


def categorical(codes: ArrayLike, names: Names) -> pd.Categorical:
    """Codes of any shape as a flat column of their names. It may share the codes' memory."""
    return pd.Categorical.from_codes(np.ravel(codes), dtype=_as_type(names), validate=False)


def positions(wanted: Iterable[str | None], names: Sequence[str]) -> Codes:
    """Each wanted name's code, or `ABSENT`."""
    code_of: dict[str | None, int] = {name: code for code, name in enumerate(names)}
    return np.array([code_of.get(name, ABSENT) for name in wanted], code_type(len(names)))


def look_up(table: ArrayLike, codes: Codes, absent: object = ABSENT) -> NDArray[Any]:
    """`table[codes]`, with `absent` for a code that is `ABSENT`. The table is flat, and the codes have any shape."""
    values = np.asarray(table)
    if values.itemsize == codes.itemsize == 1 and len(values) < BYTE_VALUES:
        # Five times as fast as `take`, which first widens every code to eight bytes. That is a tenth of a sweep.
        translated = bytearray(codes.tobytes()).translate(_padded(values, BYTE_VALUES, absent).data)
        return np.frombuffer(translated, values.dtype).reshape(codes.shape)
    found: NDArray[Any] = _padded(values, len(values) + 1, absent).take(codes)
    return found


def _padded(values: NDArray[Any], length: int, absent: object) -> NDArray[Any]:
    """The values and then `absent`, which `ABSENT` finds because it counts from the end."""
    padded = np.full(length, absent, values.dtype)
    padded[: len(values)] = values
    return padded


def codes_in(column: pd.Categorical, names: Sequence[str]) -> Codes:
    """A column's values as codes into other names."""
    return look_up(positions(column.categories.tolist(), names), column.codes)


def missing(rows: int) -> pd.Categorical:
    """A text column in which every value is missing."""
    return categorical(np.full(rows, ABSENT, np.int8), ())


def pooled(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """An uninitialised array from Arrow's memory pool.

    The pool reuses its pages where NumPy faults in new ones. With `np.empty`, a large sweep takes 40% longer.
    """
    buffer = pa.allocate_buffer(prod(shape) * np.dtype(dtype).itemsize)
    return np.frombuffer(buffer, dtype).reshape(shape)


def key_columns(**axes: Names) -> dict[str, pd.Categorical]:
    """Columns that name every combination of the axes, the last varying fastest."""
    types = {name: _as_type(names) for name, names in axes.items()}
    sizes = [len(dtype.categories) for dtype in types.values()]
    return {name: categorical(_axis_codes(sizes, axis), dtype) for axis, (name, dtype) in enumerate(types.items())}


def _axis_codes(sizes: Sequence[int], axis: int) -> Codes:
    """For every combination of the axes, in order, its code on one of them."""
    codes = np.arange(sizes[axis], dtype=code_type(sizes[axis]))
    run_length = prod(sizes[axis + 1 :])
    if axis == 0:
        filled = pooled((len(codes), run_length), codes.dtype)  # [code, later axes]
        filled[:] = codes[:, None]
    else:
        period = codes.repeat(run_length)
        filled = pooled((prod(sizes[:axis]), len(period)), codes.dtype)  # [earlier axes, this and later axes]
        filled[:] = period
    return filled


def from_rows(rows: Iterable[Sequence[object]], columns: Sequence[str]) -> pd.DataFrame:
    """A frame whose text columns are categorical."""
    values_by_column = list(zip(*rows)) or [() for _ in columns]
    return pd.DataFrame({name: _column(values) for name, values in zip(columns, values_by_column)})


def with_numbers(frame: pd.DataFrame, **types: str) -> pd.DataFrame:
    """Give some columns from `from_rows` their types. One with no value in it would otherwise pass for text."""
    # `frame.astype` would take the whole frame apart, and takes several times as long.
    return frame.assign(**{name: frame[name].astype(object).astype(pandas_dtype(kind)) for name, kind in types.items()})


def _column(values: Sequence[Any]) -> pd.Categorical | list[Any]:
    is_text = set(map(type, values)) <= {str, type(None)}
    return text_column(values) if is_text else list(values)


def text_column(values: Sequence[str | None]) -> pd.Categorical:
    """Text as a categorical column, with its categories in the order in which they first appear."""
    names = [value for value in dict.fromkeys(values) if value is not None]
    return categorical(positions(values, names), text_type(names))


def plain_values(column: pd.Series[Any] | ExtensionArray) -> NDArray[Any]:
    """A column as an array of Python objects, with None for missing."""
    array = column.array if isinstance(column, pd.Series) else column
    values = np.array(array.astype(object))
    values[np.asarray(array.isna())] = None
    return values


def records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """Rows as dicts of plain values, with None for missing."""
    names = [str(name) for name in frame.columns]
    if not names:
        return [{} for _ in range(len(frame))]
    columns = [plain_values(column).tolist() for _, column in frame.items()]
    return [dict(zip(names, row)) for row in zip(*columns)]


def frame_of(columns: Mapping[Any, Any], index: pd.Index[Any] | None = None) -> pd.DataFrame:
    """A frame that shares the columns' memory. Copy any column that is cached before a user gets it this way."""
    return pd.DataFrame(dict(columns), index=index, copy=False)


class Groups(NamedTuple):
    """Rows that are alike, numbered as they first appear: the group `of_row`, and each group's `first_row`."""

    of_row: Codes
    first_row: Codes


def group_ids(columns: Iterable[tuple[ArrayLike, int]], rows: int) -> Groups:
    """Group the rows that are alike in every column. A column is its codes, and how many names they stand for."""
    keys = pooled((rows,), np.int64)
    keys.fill(0)
    possible_keys = 1
    for codes, count in columns:
        if count == 0:
            continue
        # Each column is one digit of the key, with one more value for `ABSENT`.
        base = count + 1
        if possible_keys * base >= LARGEST_KEY:
            keys, _ = pd.factorize(keys)
            possible_keys = rows
        keys *= base
        keys += codes
        possible_keys *= base
    if possible_keys <= max(DENSE_KEYS * rows, FEW_KEYS):
        return _groups_by_slot(keys, possible_keys)
    return _groups_by_hash(keys)


def _groups_by_slot(keys: Codes, possible_keys: int) -> Groups:
    """Three times as fast as hashing, on a million rows."""
    row_numbers = np.arange(len(keys), dtype=np.int32)
    slots = pooled((possible_keys,), np.int32)
    # Of several writes to a slot the last stays, so writing backwards leaves each key's first row.
    slots[keys[::-1]] = row_numbers[::-1]
    first_row = np.flatnonzero(slots.take(keys) == row_numbers)
    slots[keys.take(first_row)] = np.arange(len(first_row))
    return Groups(slots.take(keys), first_row)


def _groups_by_hash(keys: Codes) -> Groups:
    of_row, distinct = pd.factorize(keys, size_hint=1024)
    # Groups are numbered as they first appear, so the running maximum steps up at each first row.
    first_row = np.searchsorted(np.maximum.accumulate(of_row), np.arange(len(distinct)))
    return Groups(of_row, first_row)


def grouped(frame: pd.DataFrame, by: Iterable[str]) -> Groups:
    """Group the rows of a frame that are alike in the named columns."""
    columns = (pd.Categorical(frame[name]) for name in by)
    return group_ids(((column.codes, len(column.categories)) for column in columns), len(frame))


def in_threads[Item, Outcome](work: Callable[[Item], Outcome], items: Iterable[Item], rows: int) -> list[Outcome]:
    """Map over items, in threads when there are enough rows to repay them. NumPy and Arrow release the GIL."""
    if rows < THREADED_ROWS:
        return [work(item) for item in items]
    with ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS)) as pool:
        return list(pool.map(work, items))


def side_by_side[Item, Outcome](
    one: Callable[[], Item], other: Callable[[], Outcome], rows: int
) -> tuple[Item, Outcome]:
    """The results of two pieces of work, which run at the same time when there are enough rows to repay a thread."""
    if rows < THREADED_ROWS:
        return one(), other()
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(one)
        second = other()
        return coming.result(), second


def one_of(frame: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """The frame, once it is known to have only one value in each of these columns that it has."""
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
