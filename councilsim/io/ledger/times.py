"""When each call was made."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_datetime64_any_dtype

from councilsim.core.cases import row_prefix
from councilsim.core.errors import InputError

# The folded headers that may hold a call's time. Of those that a ledger has, the first counts.
TIME_HEADERS = ("time", "timestamp", "starttime", "startedat", "startedatms", "createdat", "created", "date", "ts")
# In seconds since 1970 this is the year 5138, and in milliseconds it is 1973.
MOST_SECONDS = 1e11
# A smaller number, which would be before 2001, is a duration or a spreadsheet's count of days.
FEWEST_SECONDS = 1e9
EPOCH = pd.Timestamp(0, tz="UTC")


def seconds_in(table: pd.DataFrame, header: str) -> NDArray[np.float64]:
    """A column of times as seconds since 1970, with NaN for missing. A time with no zone is in UTC."""
    values = table[header]
    if is_datetime64_any_dtype(values):
        return _seconds(pd.to_datetime(values, utc=True))

    if not pd.api.types.is_numeric_dtype(values):
        text = values.astype("str").str.strip()
        values = text.mask(values.isna() | (text == ""))
    seconds = np.full(len(values), np.nan)
    if not pd.api.types.is_numeric_dtype(values):
        seconds[:] = _seconds(pd.to_datetime(values, format="ISO8601", utc=True, errors="coerce"))
    is_left = np.isnan(seconds)
    numbers = pd.to_numeric(values[is_left], errors="coerce").to_numpy(float, na_value=np.nan)
    seconds[is_left] = np.where(numbers > MOST_SECONDS, numbers / 1000, numbers)

    is_bad = values.notna().to_numpy() & ~((seconds > FEWEST_SECONDS) & (seconds < MOST_SECONDS))
    if is_bad.any():
        raise InputError(
            f"{row_prefix(table)}{table.index[is_bad][0]}: {header} is not a time. "
            "Write times like 2027-01-02T09:30:00Z, or as seconds or milliseconds since 1970."
        )
    return seconds


def _seconds(times: pd.Series[Any]) -> NDArray[np.float64]:
    return np.asarray((times - EPOCH).dt.total_seconds(), float)


def no_times(source: str) -> InputError:
    """The error for a ledger that cannot be cut at a moment."""
    return InputError(
        f"{source}: --since needs times, and this ledger has none that councilsim reads, such as time, timestamp or "
        "startTime. Leave --since out, or filter the records first."
    )
