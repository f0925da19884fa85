"""Columns of text, as users give them, turned into integer codes."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from councilsim.core.errors import InputError
from councilsim.core.frames import categorical, code_type, look_up, text_index, text_type
from councilsim.core.precedence import ABSENT, Codes, Flags, only_where

SHARE_THAT_IS_MANY_NULLS = 0.25


def encode(column: "pd.Series[Any]", trim: bool = False) -> pd.Categorical:
    """A column as categorical text, with empty text missing. With `trim`, stray spaces go first."""
    codes, names = text_codes(column, trim)
    return categorical(codes, text_type(names))


def text_codes(column: "pd.Series[Any]", trim: bool = False) -> "tuple[Codes, pd.Index[str]]":
    """What `encode` gives, as codes and their names. The codes share no memory with the column."""
    values = column.array
    if isinstance(values, pd.Categorical):
        codes = values.codes.copy()
        names = _as_text(values.categories, column.name)
    else:
        codes, names = _dictionary(_as_text(column, column.name))

    cleaned = pc.utf8_trim_whitespace(names) if trim else names
    is_empty = pc.equal(cleaned, "")
    if pc.any(is_empty).as_py() or not cleaned.equals(names):
        # Names that are now the same become one, and the empty one becomes none.
        new_codes, names = _dictionary(pc.if_else(is_empty, None, cleaned))
        codes = look_up(new_codes, codes)
    return codes, text_index(names)


def _dictionary(texts: pa.Array) -> tuple[Codes, pa.Array]:
    """Each text's code, `ABSENT` for a null, and the distinct texts."""
    is_present = texts.is_valid().to_numpy(zero_copy_only=False)
    if texts.null_count > SHARE_THAT_IS_MANY_NULLS * len(texts):
        # Arrow hashes text with scattered nulls at half speed. Taking them out first saves a sixth of a large sweep.
        rows = np.flatnonzero(is_present)
        present_codes, names = _dictionary(_without_nulls(texts, is_present, rows))
        codes = np.full(len(texts), ABSENT, present_codes.dtype)
        codes[rows] = present_codes
        return codes, names
    encoded = pc.dictionary_encode(texts)
    _, index_buffer = encoded.indices.buffers()
    indices = np.frombuffer(index_buffer, np.int32, len(texts))
    return only_where(is_present, indices.astype(code_type(len(encoded.dictionary)))), encoded.dictionary


def _without_nulls(texts: pa.Array, is_present: Flags, present_rows: Codes) -> pa.Array:
    """`texts.drop_null()`, with no copy of the characters where that can be avoided."""
    _, offset_buffer, characters = texts.buffers()
    # Text `n` is the characters from `offsets[n]` up to `offsets[n + 1]`.
    offsets = np.frombuffer(offset_buffer, np.int64, len(texts) + 1, texts.offset * 8)
    has_characters = offsets[1:] != offsets[:-1]
    if (has_characters & ~is_present).any():
        return texts.drop_null()
    kept_offsets = np.append(offsets.take(present_rows), offsets[-1])
    return pa.Array.from_buffers(texts.type, len(present_rows), [None, pa.py_buffer(kept_offsets), characters])


def _as_text(values: "pd.Series[Any] | pd.Index[Any]", column_name: object) -> pa.Array:
    """Text or whole numbers as one Arrow array of `large_string`."""
    problem = f"column {column_name!r} must hold text. Quote its values, or read the file with dtype=str."
    try:
        array = pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError, UnicodeError):
        raise InputError(problem) from None
    if isinstance(array, pa.ChunkedArray):
        array = array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()
    if array.null_count == len(array):
        return pa.nulls(len(array), pa.large_string())
    if pa.types.is_dictionary(array.type):
        array = array.dictionary_decode()
    is_text = array.type in (pa.string(), pa.large_string(), pa.string_view())
    if not is_text and not pa.types.is_integer(array.type):
        raise InputError(problem)
    return array.cast(pa.large_string())
