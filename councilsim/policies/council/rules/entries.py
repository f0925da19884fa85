"""The frame that holds overrides, and how a user's table of override rows becomes one.

An *entry* is one override: it gives a tier or a job a model, an effort or both, in one scenario or in all of them.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from councilsim.core.cases import row_prefix, source_of, with_headers
from councilsim.core.encoding import encode, text_codes
from councilsim.core.errors import MOST_PROBLEMS, InputError, Problems, unknown_name
from councilsim.core.findings import DEFAULTS
from councilsim.core.frames import categorical, frame_of, look_up, missing, side_by_side
from councilsim.core.precedence import ABSENT, Codes, Flags

NAMES = ("tier", "job", "scenario", "model", "effort")
COLUMNS = ("override_set", *NAMES)
# Columns that a table may have for its readers. They are passed over.
REMARKS = ("note", "notes", "comment", "comments", "remark", "remarks", "description", "reason")


def entries_frame(owner: Codes, texts: Mapping[str, pd.Categorical], suffixes: Codes) -> pd.DataFrame:
    """The `entries` of `Overrides`. `texts` has the `NAMES` and `prefix`, and each argument is by entry."""
    # Suffixes are rarely read, so the type is stated, lest pandas convert them to its own text.
    suffix = pd.Series(suffixes, dtype=suffixes.dtype, copy=False)
    return frame_of({"owner": owner, **texts, "suffix": suffix})


def repeated_text(text: str, rows: int) -> pd.Categorical:
    """A column that has one text in every row."""
    return categorical(np.zeros(rows, np.int8), (text,))


def reserved(where: str) -> str:
    """The message for a set that is named `defaults`."""
    return f"{where}: the set name {DEFAULTS!r} is reserved for the council with no overrides. Rename it."


def sets_and_entries(given: pd.DataFrame, problems: Problems) -> tuple[pd.Index, pd.DataFrame]:
    """The names of the sets in a table of override rows, and its entries. Faulty rows go to `problems` instead."""
    table = with_headers(given, (*COLUMNS, *REMARKS))
    prefix = row_prefix(table)
    is_header_right = _check_header(table, problems)
    owner, sets, names = _coded_columns(table)

    is_kept, faults = _sound_and_faulty_rows(owner, names)
    # Under a misspelt header every row would seem faulty.
    if is_header_right:
        for fault, rows in faults.items():
            problems.extend(f"{prefix}{line}: {fault}" for line in table.index[rows][:MOST_PROBLEMS])
    is_reserved = sets == DEFAULTS
    if is_reserved.any():
        lines = table.index[owner == is_reserved.argmax()]
        problems.append(reserved(f"{prefix}{lines[0]}"))

    entries = entries_frame(owner, names | {"prefix": repeated_text(prefix, len(table))}, table.index.to_numpy())
    if not is_kept.all():
        entries = entries[is_kept].reset_index(drop=True)
    return sets, entries


def _check_header(table: pd.DataFrame, problems: Problems) -> bool:
    """Whether every column is known. A table that cannot be read at all raises."""
    source = source_of(table)
    if set(table.columns).isdisjoint(COLUMNS):
        raise InputError(f"{source}: these are not override rows, which have a header with {', '.join(COLUMNS)}.")
    strays = [name for name in table.columns if name not in (*COLUMNS, *REMARKS)]
    problems.extend(f"{source}, header: {unknown_name('column', name, (*COLUMNS, 'note'))}" for name in strays)
    if "override_set" not in table:
        raise InputError(f"{source}: there is no override_set column. Add one that names each row's set.")
    return not strays


def _coded_columns(table: pd.DataFrame) -> tuple[Codes, pd.Index, dict[str, pd.Categorical]]:
    """Each row's set as a code, the names of the sets, and a column for each of the `NAMES`."""

    def name_columns() -> dict[str, pd.Categorical]:
        return {name: encode(table[name], trim=True) if name in table else missing(len(table)) for name in NAMES}

    try:
        coded_sets, names = side_by_side(lambda: text_codes(table["override_set"], trim=True), name_columns, table.size)
    except InputError as error:
        raise InputError(f"{source_of(table)}: {error}") from None

    owner, sets = coded_sets
    if isinstance(table["override_set"].dtype, pd.CategoricalDtype):
        # A category that no row uses is not a set.
        is_used = np.bincount(owner[owner != ABSENT], minlength=len(sets)) > 0
        owner = look_up(np.cumsum(is_used) - 1, owner)
        sets = sets[is_used]
    return owner, sets, names


def _sound_and_faulty_rows(owner: Codes, names: Mapping[str, pd.Categorical]) -> tuple[Flags, dict[str, Flags]]:
    """The rows that are overrides, and for each fault that occurs, the rows that have it. A blank row is neither."""
    has = {name: column.codes != ABSENT for name, column in names.items()}
    has_target = has["tier"] | has["job"]
    has_value = has["model"] | has["effort"]
    is_written = has_target | has_value | has["scenario"]
    possible_faults = {
        "override_set is empty. Name the set on every row.": is_written & (owner == ABSENT),
        "both tier and job are given. Keep one.": has["tier"] & has["job"],
        "neither tier nor job is given. Name one.": is_written & ~has_target,
        "neither model nor effort is given. Set one, or remove the row.": has_target & ~has_value,
    }
    faults = {fault: rows for fault, rows in possible_faults.items() if rows.any()}
    is_sound = is_written
    for rows in faults.values():
        is_sound = is_sound & ~rows
    return is_sound, faults
