"""Columns of text as integer codes."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from councilsim.core.errors import InputError
from councilsim.core.frames import categorical, code_type, look_up, text_index, text_type
from councilsim.core.precedence import ABSENT, Codes, only_where


def encode(column: pd.Series, trim: bool = False) -> pd.Categorical:
    """A column as categorical text, with empty text missing. With `trim`, stray spaces go first."""
    codes, names = text_codes(column, trim)
    return categorical(codes, text_type(names))


def text_codes(column: pd.Series, trim: bool = False) -> tuple[Codes, pd.Index]:
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, values = column.cat.codes.to_numpy(), _text(column.cat.categories, column.name)
    else:
        codes, values = _dictionary(_text(column, column.name))
    clean = pc.utf8_trim_whitespace(values) if trim else values
    blank = pc.equal(clean, "")
    if pc.any(blank).as_py() or not clean.equals(values):
        merged, values = _dictionary(pc.if_else(blank, None, clean))
        codes = look_up(merged, codes)
    return codes, text_index(values)


def _dictionary(array: pa.Array) -> tuple[Codes, pa.Array]:
    """Each value's code, `ABSENT` for a null, and the distinct values."""
    valid = array.is_valid().to_numpy(zero_copy_only=False)
    if array.null_count * 4 > len(array):
        offsets = np.frombuffer(array.buffers()[1], np.int64, len(array) + 1, array.offset * 8)
        if not ((offsets[1:] != offsets[:-1]) & ~valid).any():
            # Hashing around scattered nulls is twice as slow. They hold no text, so new offsets leave them out.
            rows = np.flatnonzero(valid)
            kept = pa.py_buffer(np.append(offsets.take(rows), offsets[-1]))
            present, values = _dictionary(
                pa.Array.from_buffers(array.type, len(rows), [None, kept, array.buffers()[2]])
            )
            codes = np.full(len(array), ABSENT, present.dtype)
            codes[rows] = present
            return codes, values
    encoded = pc.dictionary_encode(array)
    codes = np.frombuffer(encoded.indices.buffers()[1], np.int32, len(array))
    return only_where(valid, codes.astype(code_type(len(encoded.dictionary)))), encoded.dictionary


def _text(values: pd.Series | pd.Index, name: object) -> pa.Array:
    problem = f"column {name!r} must hold text. Quote its values, or read the file with dtype=str."
    try:
        array = pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError, UnicodeError):
        raise InputError(problem) from None
    if isinstance(array, pa.ChunkedArray):
        array = array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()
    if array.null_count == len(array):
        return pa.nulls(len(array), pa.large_string())
    if "string" not in str(array.type).split("<")[0] and not pa.types.is_integer(array.type):
        raise InputError(problem)
    return array.cast(pa.large_string())
