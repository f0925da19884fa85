"""Ledgers as JSON Lines. A line is one of Rennet's records, a row of a spend log, or a call with its usage."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
lazy from pyarrow import json as arrow_json

from councilsim.core import limits
from councilsim.core.errors import InputError
from councilsim.core.tree import Keyed
from councilsim.io.buffers import for_arrow
from councilsim.io.documents import parse_object
from councilsim.io.ledger import spend_logs
from councilsim.io.ledger.columns import (
    OBJECT_KEYS,
    TELLTALE_COLUMNS,
    TEXT_COLUMNS,
    TRACE_KEY,
    column_meant,
    columns_needed,
)
from councilsim.io.ledger.lines import LineBlock, Lines, sound_blocks
from councilsim.io.ledger.tally import WEIGHT
from councilsim.io.usage import COUNTS, folded

TEXT = pa.large_string()
COLUMN_TYPES: dict[str | None, pa.DataType] = {
    **dict.fromkeys(TEXT_COLUMNS, TEXT),
    **dict.fromkeys((*COUNTS, WEIGHT), pa.float64()),
    "failed": pa.bool_(),
}
# What an error calls each Arrow type. Any other is an object.
TYPE_WORDS = {TEXT: "text", pa.bool_(): "true or false", pa.float64(): "a number"}
# The Python types that JSON's values must have been parsed as, to be of each Arrow type.
PYTHON_TYPES = {TEXT: (str,), pa.bool_(): (bool,), pa.float64(): (int, float)}


def json_batches(blocks: Iterable[LineBlock], name: str, wanted: Sequence[str]) -> Iterator[pd.DataFrame]:
    """Flat tables, indexed by line, with a column for each spelling of a wanted field. There is at least one."""
    is_spend_log = None
    for block in sound_blocks(blocks, name, _is_cut):
        if is_spend_log is None:
            is_spend_log = spend_logs.is_spend_log(_first_record(block, name))
        schema = _spend_schema(block.text, wanted) if is_spend_log else _schema_for(block.text, wanted)
        yield _calls(block, schema, name)
    if is_spend_log is None:
        yield pd.DataFrame(columns=list(TELLTALE_COLUMNS))


def _first_record(block: LineBlock, name: str) -> dict[str, object]:
    number, line = next(block.each_line())
    record = _parsed(block, number, line, name)
    if not any(column_meant(key) in ("model", "seat") or folded(key) == TRACE_KEY for key in record):
        hint = " If it is a page of a spend log, end the file's name in .json." if "data" in record else ""
        raise InputError(
            f"{name}, {block.unit} {number}: this is not a ledger record. It has no model or stages.{hint}"
        )
    return record


def _parsed(block: LineBlock, number: int, line: bytes, name: str) -> dict[str, object]:
    if block.unit == "line":
        return parse_object(line, name, number)
    try:
        return parse_object(line, name, number)
    except InputError:
        raise InputError(f"{name}, {block.unit} {number}: this is not valid JSON in UTF-8. Export it again.") from None


def _is_cut(last: bytes, earlier: Lines) -> bool:
    """Whether a last line that has no line break looks cut off in mid-write, and not just wrong."""
    with suppress(InputError):
        parse_object(last, "", 0)
        return False
    text = last.strip()
    is_unclosed = text.count(b"{") > text.count(b"}") or not text.endswith(b"}")
    return text.startswith(b"{") and is_unclosed


def _calls(block: LineBlock, schema: pa.Schema, name: str) -> pd.DataFrame:
    """A block's records as a flat table, indexed by line."""
    first_bytes = np.frombuffer(block.text, np.uint8)[block.starts]
    if (first_bytes == ord("{")).all():
        # No line is blank, so the lines need not be split to be numbered.
        line_numbers = block.first + np.arange(len(block.starts))
        opens_objects = True
    else:
        line_numbers = np.fromiter(block.lines, np.int64)
        opens_objects = all(line.lstrip().startswith(b"{") for line in block.lines.values())
    table = _read_with_arrow(block.text, schema) if opens_objects else None
    if table is None or table.num_rows != len(line_numbers):
        # Arrow does not say which line is at fault, and refuses a run numbered instead of named.
        table = _read_line_by_line(block, schema, name)
    return spend_logs.flat_frame(table).set_axis(pd.Index(line_numbers, name=block.unit))


def _keys_in(text: bytes) -> set[str]:
    """Every key in some JSON text, at any depth, and perhaps a few strings that are no key.

    Arrow must be told each key to read. Parsing every line in Python to find them takes several times as long as
    the whole replay, so this takes the text between two quotes wherever a colon or a space follows.
    """
    data = np.frombuffer(text, np.uint8)
    quotes = np.flatnonzero(data[:-1] == ord('"'))
    if len(quotes) < 2:
        return set()
    # The byte after each quote but the first. Shifting the text, and not each place, saves a tenth of a replay.
    following = data[1:].take(quotes[1:])
    ends_a_key = (following == ord(":")) | (following <= ord(" "))
    # With the quotes as its offsets, an Arrow array cuts the text into pieces from one quote up to the next.
    offsets = pa.py_buffer(quotes.astype(np.int64, copy=False))
    pieces = pa.Array.from_buffers(pa.large_binary(), len(quotes) - 1, [None, offsets, pa.py_buffer(text)])
    keys = pieces.filter(ends_a_key).unique().to_pylist()
    return {key.removeprefix(b'"').decode(errors="replace") for key in keys}


def _schema_for(text: bytes, wanted: Sequence[str]) -> pa.Schema:
    """A field for each key in some records that stands for a wanted column, at any depth."""
    keys = sorted(_keys_in(text))
    needed = columns_needed(wanted)

    def fields_under(prefix: str) -> dict[str, pa.DataType]:
        fields: dict[str, pa.DataType] = {}
        for key in keys:
            column = column_meant(prefix + key)
            if folded(prefix + key) in OBJECT_KEYS and folded(key):
                inner = fields_under(f"{prefix}{key}.")
                fields |= {key: pa.struct(inner)} if inner else {}
            elif column == "time" and column in needed:
                fields[key] = _type_of_value(key, text, TEXT)
            # At the top, a key such as `input` may well hold the prompt.
            elif column in needed and (prefix or key.lower() not in ("input", "output")):
                fields[key] = COLUMN_TYPES[column]
        return fields

    return pa.schema(dict.fromkeys(TELLTALE_COLUMNS, TEXT) | fields_under(""))


def _spend_schema(text: bytes, wanted: Sequence[str]) -> pa.Schema:
    """The fields of a spend log. A few of them have one type in LiteLLM's API, and another in its database."""
    fields = spend_logs.fields_for(wanted)
    types: dict[str, pa.DataType] = {
        key: _type_of_value(key, text, TEXT) for key in ("cache_hit", "startTime") if key in fields
    }
    if _type_of_value(spend_logs.METADATA, text, None) == TEXT:
        types[spend_logs.METADATA] = TEXT
    return spend_logs.nested_schema(fields, types)


def _type_of_value(key: str, text: bytes, otherwise: pa.DataType | None) -> pa.DataType | None:
    """The type of the first value under a key that is not null, if that is text, a flag or a number."""
    found = re.search(b'"%s"\\s*:\\s*([^n\\s])' % re.escape(key.encode()), text)
    opening = found[1].decode(errors="replace") if found else ""
    types = {'"': TEXT, "t": pa.bool_(), "f": pa.bool_()}
    return pa.float64() if opening.isdigit() else types.get(opening, otherwise)


def _read_with_arrow(text: bytes, schema: pa.Schema) -> pa.Table | None:
    """The lines as Arrow reads them, or None if it finds a fault."""
    parsing = arrow_json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore")
    reading = arrow_json.ReadOptions(block_size=limits.LEDGER_LINE_BYTES)
    try:
        table = arrow_json.read_json(for_arrow(text), reading, parsing)
        table.validate(full=True)
    except pa.ArrowException, ValueError:
        return None
    return table


def _read_line_by_line(block: LineBlock, schema: pa.Schema, name: str) -> pa.Table:
    """The lines as Python reads them. It is slow, but an error names the line."""
    # Some records may give their time as a number, and others as text.
    schema = pa.schema(field.with_type(TEXT) if column_meant(field.name) == "time" else field for field in schema)
    rows = []
    for number, line in block.lines.items():
        record = _parsed(block, number, line, name)
        rows.append(_checked_object(record, schema, f"{name}, {block.unit} {number}"))
    return pa.Table.from_pylist(rows, schema)


def _checked_object(record: Mapping[str, object], fields: Iterable[pa.Field], where: str) -> dict[str, object]:
    """The values that a JSON object has for some fields, each of which must be of its field's type."""
    checked = {}
    for field in fields:
        if isinstance(record, Keyed) and field.name in record.repeats:
            raise InputError(f"{where}: the key {field.name!r} is repeated. Keep one.")
        value = record.get(field.name)
        if value is not None:
            checked[field.name] = _checked_value(value, field, where)
    return checked


def _checked_value(value: object, field: pa.Field, where: str) -> object:
    # Types are compared exactly, since a bool is also an int.
    if type(value) in (int, float) and column_meant(field.name) in ("run", "time"):
        return str(value)
    if pa.types.is_struct(field.type) and isinstance(value, dict):
        return _checked_object(value, field.type, where)
    if type(value) in PYTHON_TYPES.get(field.type, ()):
        # Arrow still refuses a number that is too large, or text that is not Unicode.
        with suppress(ValueError, OverflowError, pa.ArrowException):
            return pa.scalar(value, field.type).as_py()
    raise InputError(
        f"{where}: {field.name} must be {TYPE_WORDS.get(field.type, 'an object')}. Mend it, or remove the record."
    )
