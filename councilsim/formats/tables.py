"""CSV, JSON Lines and Parquet as frames of text, indexed by where each row is in its file."""

import csv
import io
import re
from collections.abc import Callable
from itertools import islice
from typing import Any

import pandas as pd
import pyarrow as pa

from councilsim import limits
from councilsim.document import Keyed
from councilsim.errors import InputError, Problems, clipped
from councilsim.formats.documents import parse_json
from councilsim.formats.files import TABLES, File

SEPARATORS = ",;\t"
CSV_BLOCK = 4 * limits.MEGABYTE


def read_table(file: File) -> pd.DataFrame:
    readers = {
        ".csv": _csv,
        ".tsv": _csv,
        ".jsonl": _json_lines,
        ".ndjson": _json_lines,
        ".parquet": _parquet,
    }
    if file.suffix not in readers:
        raise InputError(f"{file.name}: expected a table, named {', '.join(TABLES)}.")
    table = readers[file.suffix](file)
    table.attrs = {"file": file.name, "sha256": file.origin.sha256}
    return table


def _too_many(name: str, rows: int) -> None:
    limits.within(rows, limits.TABLE_ROWS, f"{name}: rows", "Split the table.")


def csv_options(start: str, name: str, on_ragged: Callable[[Any], str]) -> dict[str, Any]:
    """Arrow's options for a CSV file that starts with this text. Every column is read as text."""
    from pyarrow import csv as arrow_csv

    lines = list(islice(io.StringIO(start[:CSV_BLOCK], newline=None), 1000))
    skipped, header = next(((n, line) for n, line in enumerate(lines) if line.strip(SEPARATORS + " \n")), (0, ""))
    try:
        found = any(separator in header for separator in SEPARATORS)
        separator = csv.Sniffer().sniff(header[:10_000], SEPARATORS).delimiter if found else ","
        names = next(csv.reader([header], delimiter=separator, skipinitialspace=True))
    except (csv.Error, StopIteration):
        raise InputError(
            f"{name}, line {skipped + 1}: this is not a header. The first line must name the columns."
        ) from None
    return {
        "read_options": arrow_csv.ReadOptions(column_names=names or [""], skip_rows=skipped + 1, block_size=CSV_BLOCK),
        "parse_options": arrow_csv.ParseOptions(
            delimiter=separator, newlines_in_values=True, invalid_row_handler=on_ragged
        ),
        "convert_options": arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
    }


def is_blank(row: Any) -> bool:
    return not row.text.strip(SEPARATORS + " \r")


def _csv(file: File) -> pd.DataFrame:
    from pyarrow import csv as arrow_csv

    text = file.text()
    _too_many(file.name, text.count("\n") - 1)
    options = csv_options(text, file.name, lambda row: "skip" if is_blank(row) else "error")
    options["read_options"].use_threads = False
    first = options["read_options"].skip_rows + 1
    try:
        table = arrow_csv.read_csv(pa.py_buffer(file.data + b"\n\n"), **options)
    except pa.ArrowException:
        _row_lines(text, file.name, options)
        raise InputError(f"{file.name}: a row is too long, or a quote is never closed. Mend it.") from None
    one_line_each = '"' not in text and text.rstrip("\r\n").count("\n") + 1 == first - 1 + table.num_rows
    lines = range(first, first + table.num_rows) if one_line_each else _row_lines(text, file.name, options)
    if len(lines) != table.num_rows:
        raise InputError(f"{file.name}: its quotes or line breaks are uneven. Save it again as CSV.")
    frame = table.rename_columns(list(map(str, range(table.num_columns)))).to_pandas()
    frame = frame.set_axis(table.column_names, axis=1).set_axis(pd.Index(lines, name="line"))
    # A spreadsheet often adds nameless, empty columns.
    return frame.loc[:, [bool(name.strip() or (cells != "").any()) for name, cells in frame.items()]]


def _row_lines(text: str, name: str, options: dict[str, Any]) -> list[int]:
    """The line on which each row starts, which Arrow does not tell. A ragged row is an error."""
    header, width = options["read_options"].skip_rows, len(options["read_options"].column_names)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=options["parse_options"].delimiter, strict=True)
    lines, problems, line = [], Problems(), 1
    try:
        for cells in reader:
            if line > header and len(cells) == width:
                lines.append(line)
            elif line > header and "".join(cells).strip(SEPARATORS + " "):
                if width == 1:
                    raise InputError(f"{name}, line {header}: this looks like a title above the header. Remove it.")
                problems.append(
                    f"{name}, line {line}: {len(cells)} cells, but the header on line {header} has {width}. "
                    "Give every column a cell, and quote text that holds the separator."
                )
            line = reader.line_num + 1
    except csv.Error as error:
        problems.append(f"{name}, line {line}: a quote is not closed properly ({error}). Mend it.")
    problems.raise_any()
    return lines


def _json_lines(file: File) -> pd.DataFrame:
    rows, problems = {}, Problems()
    lines = re.split(r"\r\n?|\n", file.text())
    _too_many(file.name, len(lines))
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            rows[number] = row = parse_json(line, file.name, number)
            if isinstance(row, Keyed):
                raise InputError(f"{file.name}, line {number}: the key {row.repeats[0][0]!r} is repeated. Keep one.")
            if not isinstance(row, dict):
                raise InputError(f"{file.name}, line {number}: each line must be one JSON object.")
        except InputError as error:
            problems += error.problems
    problems.raise_any()
    limits.within(len({key for row in rows.values() for key in row}), 1000, f"{file.name}: columns", "Check the file.")
    return pd.DataFrame(list(rows.values()), index=pd.Index(list(rows), name="line"), dtype=object)


def _parquet(file: File) -> pd.DataFrame:
    from pyarrow import parquet

    try:
        reader = parquet.ParquetFile(pa.BufferReader(file.data))
        _too_many(file.name, reader.metadata.num_rows)
        table = reader.read()
        table.validate(full=True)
        kept = [name for name in table.column_names if not name.startswith("__index_level_")]
        frame = table.select(kept).to_pandas(ignore_metadata=True, integer_object_nulls=True)
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError) as error:
        raise not_parquet(file.name, error) from None
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1))


def not_parquet(name: str, error: Exception) -> InputError:
    return InputError(f"{name}: this is not a readable Parquet file ({clipped(str(error))}). Write it again.")
