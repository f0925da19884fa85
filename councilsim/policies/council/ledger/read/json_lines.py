"""Ledgers as JSON Lines, with one of Rennet's provenance records on each line."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from councilsim.core import limits
from councilsim.core.errors import InputError
from councilsim.core.nodes import Keyed
from councilsim.io.documents import parse_object
from councilsim.policies.council.budget.workload import TOKEN_KINDS
from councilsim.policies.council.ledger.read.columns import NESTS, TELLTALE_COLUMNS, TEXT_COLUMNS, column_meant, folded
from councilsim.policies.council.ledger.read.lines import LineBlock, Lines, sound_blocks

TEXT = pa.large_string()
COLUMN_TYPES: dict[str | None, pa.DataType] = {
    **dict.fromkeys(TEXT_COLUMNS, TEXT),
    **dict.fromkeys(TOKEN_KINDS, pa.float64()),
    "failed": pa.bool_(),
}
# For each Arrow type, what Python parses it as, and what an error calls it.
KINDS = {TEXT: (str, "text"), pa.bool_(): (bool, "true or false"), pa.float64(): (int | float, "a number")}


def json_batches(blocks: Iterable[LineBlock], name: str) -> Iterator[pd.DataFrame]:
    """Flat tables, indexed by line, with a column for each spelling of a field. There is at least one."""
    is_first = True
    for block in sound_blocks(blocks, name, _is_cut):
        if is_first:
            _refuse_other_files(block, name)
            is_first = False
        yield _calls(block, name)
    if is_first:
        yield pd.DataFrame(columns=list(TELLTALE_COLUMNS))


def _refuse_other_files(block: LineBlock, name: str) -> None:
    number, line = next(block.each_line())
    keys = parse_object(line, name, number)
    if not any(column_meant(key) in ("model", "seat") or folded(key) == "resolutiontrace" for key in keys):
        raise InputError(f"{name}, line {number}: this is not a ledger record. It has no model or stages.")


def _is_cut(last: bytes, earlier: Lines) -> bool:
    with suppress(InputError):
        parse_object(last, "", 0)
        return False
    return last.lstrip().startswith(b"{") and (last.count(b"{") > last.count(b"}") or not last.rstrip().endswith(b"}"))


def _calls(block: LineBlock, name: str) -> pd.DataFrame:
    if (np.frombuffer(block.text, np.uint8)[block.starts] == ord("{")).all():
        numbers = block.first + np.arange(len(block.starts))
        opens_objects = True
    else:
        numbers = np.fromiter(block.lines, np.int64)
        opens_objects = all(line.lstrip().startswith(b"{") for line in block.lines.values())
    schema = _schema_for(_keys_in(block.text))
    table = _read_with_arrow(block.text, schema) if opens_objects else None
    if table is None or table.num_rows != len(numbers):
        # Arrow does not say which line is at fault, and refuses a run numbered instead of named.
        lines = block.lines.items()
        checked = [_checked(parse_object(line, name, n), schema, f"{name}, line {n}") for n, line in lines]
        table = pa.Table.from_pylist(checked, schema)
    frame: pd.DataFrame = table.flatten().to_pandas()
    return frame.set_axis(pd.Index(numbers, name="line"))


def _keys_in(text: bytes) -> set[str]:
    """Every key in some JSON text, at any depth, and perhaps a few strings that are no key.

    Arrow must be told each key to read. Parsing every line in Python to find them takes several times as long as
    the whole replay, so this takes the text between two quotes wherever a colon or a space follows.
    """
    data = np.frombuffer(text, np.uint8)
    quotes = np.flatnonzero(data[:-1] == ord('"'))
    if len(quotes) < 2:
        return set()
    following = data[1:].take(quotes[1:])
    ends_a_key = (following == ord(":")) | (following <= ord(" "))
    # Each piece runs from one quote up to the next.
    buffers = [None, pa.py_buffer(quotes.astype(np.int64, copy=False)), pa.py_buffer(text)]
    pieces = pa.Array.from_buffers(pa.large_binary(), len(quotes) - 1, buffers)
    return {piece[1:].decode(errors="replace") for piece in pieces.filter(ends_a_key).unique().to_pylist()}


def _schema_for(keys: Collection[str]) -> pa.Schema:
    """A field for each of the keys that means something in a record, or in an object within it."""
    fields = dict.fromkeys(TELLTALE_COLUMNS, TEXT)
    for key in sorted(keys):
        column = column_meant(key)
        if folded(key) in NESTS:
            meanings = {inner: column_meant(f"{key}.{inner}") for inner in sorted(keys)}
            fields[key] = pa.struct({inner: COLUMN_TYPES[meant] for inner, meant in meanings.items() if meant})
        elif column in TOKEN_KINDS and not folded(key).startswith("tokens"):
            # Outside `tokens`, a key such as `input` may well hold the prompt.
            continue
        elif column in COLUMN_TYPES:
            fields[key] = COLUMN_TYPES[column]
    return pa.schema(fields)


def _read_with_arrow(text: bytes, schema: pa.Schema) -> pa.Table | None:
    """The lines as Arrow reads them, or None if it finds a fault."""
    from pyarrow import json as arrow_json

    parsing = arrow_json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore")
    reading = arrow_json.ReadOptions(block_size=limits.LEDGER_LINE_BYTES)
    try:
        table = arrow_json.read_json(pa.py_buffer(text), reading, parsing)
        table.validate(full=True)
    except (pa.ArrowException, ValueError):
        return None
    return table


def _checked(record: Any, fields: Iterable[pa.Field], where: str) -> dict[str, Any]:
    checked = {}
    for field in fields:
        value = record.get(field.name)
        if isinstance(record, Keyed) and (field.name, None) in record.repeats:
            raise InputError(f"{where}: the key {field.name!r} is repeated. Keep one.")
        if value is None:
            continue
        if type(value) is int and column_meant(field.name) == "run":
            value = str(value)
        kind, words = KINDS.get(field.type, (dict, "an object"))
        try:
            if not isinstance(value, kind) or (isinstance(value, bool) and kind is not bool):
                raise ValueError
            checked[field.name] = (
                _checked(value, field.type, where) if kind is dict else pa.scalar(value, field.type).as_py()
            )
        except InputError:
            raise
        except (ValueError, OverflowError, pa.ArrowException):
            raise InputError(f"{where}: {field.name} must be {words}.") from None
    return checked
