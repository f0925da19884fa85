"""Columns of text, as users give them, turned into integer codes."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.extensions import ExtensionArray

from councilsim.core.errors import InputError
from councilsim.core.frames import Names, categorical, code_type, frame_of, look_up, text_index, text_type
from councilsim.core.precedence import ABSENT, Codes, Flags, only_where

SHARE_THAT_IS_MANY_NULLS = 0.25
FEW_NAMES = 200
CODED_TEXT = (pa.dictionary(pa.int32(), pa.string()), pa.dictionary(pa.int32(), pa.large_string()))


def encode(column: pd.Series[Any], trim: bool = False) -> pd.Categorical:
    """A column as categorical text, with empty text missing. With `trim`, stray spaces go first."""
    codes, names = _codes_and_names(column, trim)
    return categorical(codes, _type_of(names))


def _type_of(names: pa.Array) -> Names:
    """The batches of a file mostly repeat a few names, and the type of those is made only once."""
    return tuple(names.to_pylist()) if len(names) <= FEW_NAMES else text_type(names)


def text_codes(column: pd.Series[Any], trim: bool = False) -> tuple[Codes, pd.Index[str]]:
    """What `encode` gives, as codes and their names. The codes share no memory with the column."""
    codes, names = _codes_and_names(column, trim)
    return codes, text_index(names)


def _codes_and_names(column: pd.Series[Any], trim: bool) -> tuple[Codes, pa.Array]:
    values = column.array
    if isinstance(values, pd.Categorical):
        codes = values.codes.copy()
        names = text_array(values.categories, column.name)
    else:
        codes, names = _dictionary(text_array(column, column.name))

    cleaned = pc.utf8_trim_whitespace(names) if trim else names
    is_empty = pc.equal(cleaned, "")
    if pc.any(is_empty).as_py() or not cleaned.equals(names):
        # Names that are now the same become one, and the empty one becomes none.
        new_codes, names = _dictionary(pc.if_else(is_empty, None, cleaned))
        codes = look_up(new_codes, codes)
    return codes, names


def frame_from_arrow(table: pa.Table, integer_object_nulls: bool = False) -> pd.DataFrame:
    """What `table.to_pandas` gives. Coded text becomes categorical in half the time, and with far less memory."""
    columns = (_column_from_arrow(column, integer_object_nulls) for column in table.columns)
    # The columns are numbered at first, since a name may be repeated.
    frame = frame_of(dict(enumerate(columns)))
    frame.columns = pd.Index(table.column_names)
    return frame


def as_plain_text(frame: pd.DataFrame) -> pd.DataFrame:
    """A frame of text with no categories, and with empty text for what is missing."""
    columns = [text_array(column, name).fill_null("") for name, column in frame.items()]
    plain = frame_from_arrow(pa.table(columns, list(frame.columns)))
    plain.index = frame.index
    plain.attrs = frame.attrs
    return plain


def _column_from_arrow(column: pa.ChunkedArray, integer_object_nulls: bool) -> ExtensionArray:
    if column.type not in CODED_TEXT or len(column) == 0:
        values: ExtensionArray = column.to_pandas(use_threads=False, integer_object_nulls=integer_object_nulls).array
        return values
    # Each chunk has names of its own. They are put end to end, and coded together.
    code_of_own_name, names = _dictionary(
        pa.concat_arrays([chunk.dictionary for chunk in column.chunks]).cast(pa.large_string())
    )
    parts = []
    start = 0
    for chunk in column.chunks:
        end = start + len(chunk.dictionary)
        parts.append(look_up(code_of_own_name[start:end], _codes_of(chunk)))
        start = end
    return categorical(np.concatenate(parts), _type_of(names))


def _dictionary(texts: pa.Array) -> tuple[Codes, pa.Array]:
    """Each text's code, `ABSENT` for a null, and the distinct texts."""
    if texts.null_count > SHARE_THAT_IS_MANY_NULLS * len(texts):
        # Arrow hashes text with scattered nulls at half speed. Taking them out first saves a sixth of a large sweep.
        is_present = _is_present(texts)
        rows = np.flatnonzero(is_present)
        present_codes, names = _dictionary(_without_nulls(texts, is_present, rows))
        codes = np.full(len(texts), ABSENT, present_codes.dtype)
        codes[rows] = present_codes
        return codes, names
    encoded = pc.dictionary_encode(texts)
    return _codes_of(encoded), encoded.dictionary


def _codes_of(encoded: pa.DictionaryArray) -> Codes:
    """An array's indices, which must be of 32 bits, as narrow codes. A null is `ABSENT`."""
    _, index_buffer = encoded.indices.buffers()
    indices = np.frombuffer(index_buffer, np.int32, len(encoded), encoded.offset * 4)
    if indices.view(np.uint32).max(initial=0) >= len(encoded.dictionary):
        # That is harmless under a null. Anywhere else the file is damaged, and Arrow's slower check raises.
        encoded.validate(full=True)
    codes = indices.astype(code_type(len(encoded.dictionary)))
    return only_where(_is_present(encoded), codes) if encoded.null_count else codes


def _is_present(values: pa.Array) -> Flags:
    flags: Flags = values.is_valid().to_numpy(zero_copy_only=False)
    return flags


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


def text_array(values: pd.Series[Any] | pd.Index[Any], column_name: object) -> pa.Array:
    """Text or whole numbers as one Arrow array of `large_string`. Anything else is an `InputError`."""
    problem = f"column {column_name!r} must hold text. Quote its values, or read the file with dtype=str."
    try:
        array = pa.array(values, from_pandas=True)
    except pa.ArrowException, OverflowError, UnicodeError:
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
