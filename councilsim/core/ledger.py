"""What a kind of policy must say for a ledger, which is a record of real calls, to be held against it."""

from collections.abc import Callable
from datetime import datetime
from typing import Any, NamedTuple

import pandas as pd

from councilsim.core.answer import Answer
from councilsim.core.file import PathLike

Ledger = PathLike | pd.DataFrame


class LedgerRules(NamedTuple):
    """How one run reads recorded calls.

    Attributes:
        keys: The columns of a ledger that tell one kind of call from another.
        fields: Those that are compared: `model`, `effort`, and the one that says where a call ran.
        verdicts: The verdicts that a call can get.
        sets: The override sets that calls may belong to.
        compare: From a tally of calls to the rows of a replay.
        traffic_name: From a record's job and seat to what a table of traffic calls it. None if the policy lacks it.
        request_tokens: Where one call may be many requests, the most tokens that a request is taken to have.
        measure: Measures a workload from a ledger and a starting moment, if the kind has workloads.
    """

    keys: tuple[str, ...]
    fields: tuple[str, str, str]
    verdicts: tuple[str, ...]
    sets: tuple[str, ...]
    compare: Callable[[pd.DataFrame], pd.DataFrame]
    traffic_name: Callable[[str | None, str | None], str | None]
    request_tokens: int | None = None
    measure: Callable[[Ledger, Any, datetime | None], Answer] | None = None
