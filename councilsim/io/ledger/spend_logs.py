"""LiteLLM's spend logs, as a ledger. Of a row's many fields, which include keys and prompts, only these are read."""

import ast
import json
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
lazy from pyarrow import json as arrow_json

from councilsim.core.cases import row_prefix, source_of
from councilsim.core.encoding import encode, frame_from_arrow
from councilsim.core.errors import InputError
from councilsim.core.frames import categorical, frame_of, look_up, plain_values
from councilsim.core.precedence import ABSENT, Flags
from councilsim.io.buffers import for_arrow
from councilsim.io.ledger.tally import CACHE_HIT, FAILED_CALL
from councilsim.io.usage import folded

TELLTALE = "model_group"
METADATA = "metadata"
FIRST_GROUP = "metadata.original_model_group"
USAGE = "metadata.additional_usage_values"

# The fields that each column of a ledger comes from. The tokens are all read if `input` is wanted.
FIELDS = {
    "job": (TELLTALE, FIRST_GROUP),
    "model": ("model",),
    "provider": ("custom_llm_provider",),
    "api_base": ("api_base",),
    "set_aside": ("status", "cache_hit"),
    "time": ("startTime",),
    "input": (
        *("prompt_tokens", "completion_tokens"),
        *(f"{USAGE}.cache_read_input_tokens", f"{USAGE}.cache_creation_input_tokens"),
        f"{USAGE}.prompt_tokens_details.cached_tokens",
    ),
}


def is_spend_log(headers: Iterable[object]) -> bool:
    """Whether a ledger with these headers, or a record with these keys, is from LiteLLM."""
    names = set(map(folded, headers))
    return folded(TELLTALE) in names and "job" not in names


def fields_for(wanted: Collection[str]) -> list[str]:
    """The dotted fields that some columns of a ledger need."""
    return [*fields for column, fields in FIELDS.items() if column in (*wanted, "job", "model")]


def spend_headers(headers: Iterable[str], wanted: Collection[str]) -> list[str]:
    """The headers of a file that `as_ledger` will need. The metadata may be one column, or one for each field."""
    needed = set(map(folded, [*fields_for(wanted), METADATA]))
    return [header for header in headers if folded(header) in needed]


def nested_schema(fields: Iterable[str], types: Mapping[str, pa.DataType] = {}) -> pa.Schema:
    """Dotted fields as objects within objects. Counts are numbers and the rest text, unless `types` says otherwise."""
    members: dict[str, list[str]] = {}
    for field in fields:
        key, _, rest = field.partition(".")
        members.setdefault(key, []).extend([rest] if rest else [])

    def type_of(key: str) -> pa.DataType:
        if members[key]:
            return pa.struct(nested_schema(members[key]))
        return pa.float64() if key.endswith("_tokens") else pa.large_string()

    return pa.schema({key: types.get(key) or type_of(key) for key in members})


def flat_frame(table: pa.Table) -> pd.DataFrame:
    """A table with a dotted column for each field of the objects in it. What pandas noted in a file is dropped."""
    while any(pa.types.is_struct(field.type) for field in table.schema):
        table = table.flatten()
    return frame_from_arrow(table)


def as_ledger(table: pd.DataFrame, wanted: Collection[str]) -> pd.DataFrame:
    """Rows of a spend log, under the headers of any other ledger."""
    found = {folded(header): values for header, values in table.items()}
    if METADATA in found:
        inner = [field.partition(".")[2] for field in fields_for(wanted) if field.startswith(METADATA)]
        unpacked = _unpacked(found[METADATA], nested_schema(inner), row_prefix(table)).set_axis(table.index)
        found = {folded(f"{METADATA}.{header}"): values for header, values in unpacked.items()} | found
    if "model" not in found:
        raise InputError(f"{source_of(table)}: this spend log has no model. Export that column too.")

    def text_of(field: str) -> pd.Categorical:
        values = found.get(folded(field), pd.Series(None, table.index, object))
        return encode(values.astype(str) if values.dtype == bool else values, trim=True)

    columns: dict[str, object] = {
        "job": _first_given(text_of(FIRST_GROUP), text_of(TELLTALE)),
        "set_aside": categorical(
            np.select([_is(text_of("status"), "failure"), _is(text_of("cache_hit"), "true")], [0, 1], ABSENT),
            (FAILED_CALL, CACHE_HIT),
        ),
    }
    headers = {field: column for column in ("model", "provider", "api_base") for field in FIELDS[column]}
    headers |= {field: field.removeprefix(f"{USAGE}.") for field in (*FIELDS["time"], *FIELDS["input"])}
    columns |= {header: found[folded(field)] for field, header in headers.items() if folded(field) in found}
    ledger = frame_of(columns, table.index)
    ledger.attrs = table.attrs
    return ledger


def _is(column: pd.Categorical, word: str) -> Flags:
    return look_up(np.array([name.casefold() == word for name in column.categories], bool), column.codes, False)


def _first_given(first: pd.Categorical, second: pd.Categorical) -> pd.Categorical:
    names = first.categories.union(second.categories, sort=False)
    codes = np.where(first.isna(), second.set_categories(names).codes, first.set_categories(names).codes)
    return categorical(codes, pd.CategoricalDtype(names))


def _unpacked(metadata: pd.Series[Any], schema: pa.Schema, prefix: str) -> pd.DataFrame:
    """The fields of a column of metadata. A database exports it as JSON text, and a DataFrame holds dicts."""
    values = plain_values(metadata).tolist()
    with suppress(pa.ArrowException, TypeError, ValueError):
        lines = "\n".join(value or "{}" for value in values).encode()
        options = arrow_json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore")
        table = arrow_json.read_json(for_arrow(lines), parse_options=options)
        if table.num_rows == len(values):
            return flat_frame(table)

    objects = [_as_object(value, f"{prefix}{label}") for label, value in zip(metadata.index, values)]
    try:
        return flat_frame(pa.Table.from_pylist(objects, schema))
    except pa.ArrowException, OverflowError:
        problem = "the metadata's original_model_group must be text, and its token counts numbers. Export it again."
        raise InputError(f"{prefix}{metadata.index[0]} or later: {problem}") from None


def _as_object(value: object, where: str) -> dict[str, object]:
    if isinstance(value, str):
        # pandas writes a dict to CSV as Python spells it.
        parse = ast.literal_eval if value.startswith("{'") else json.loads
        with suppress(ValueError, SyntaxError, RecursionError, TypeError):
            value = parse(value.strip() or "null")
    if not isinstance(value, dict | None):
        raise InputError(f"{where}: the metadata is not a JSON object. Was it cut short? Export it again.")
    return value or {}
