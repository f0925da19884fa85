"""What a replay's rows add up to: counts, an outcome, and the reason for it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

import pandas as pd

from councilsim.core.errors import InputError
from councilsim.core.words import counted
from councilsim.io.ledger.tally import NOT_CALLS, SKIPPED_LINES

MATCH = "match"
FALLBACK = "fallback"
DRIFT = "drift"
NOT_COMPARED = "not compared"


class Scope(NamedTuple):
    """What a replay compared, by name.

    Attributes:
        kind: The kind of the `policies`.
        fields: What is compared of each call.
        verdicts: The verdicts that a call can get.
        since: The moment before which calls were left out.
    """

    ledgers: tuple[str, ...]
    policies: tuple[str, ...]
    sets: tuple[str, ...]
    kind: str
    fields: tuple[str, ...]
    verdicts: tuple[str, ...]
    since: datetime | None

    def joined(self, other: Scope) -> Scope:
        """The scope of two parts together."""
        if self.since != other.since:
            raise InputError("replays from different moments do not add up. Give each part the same since.")
        if self.kind != other.kind:
            raise InputError(f"the replays of a {self.kind} and of a {other.kind} do not add up. Keep them apart.")
        return self._replace(
            ledgers=tuple(dict.fromkeys(self.ledgers + other.ledgers)),
            policies=tuple(dict.fromkeys(self.policies + other.policies)),
            sets=tuple(dict.fromkeys(self.sets + other.sets)),
        )


@dataclass(frozen=True, repr=False, eq=False)
class ReplayOutcome:
    """Recorded calls that each have a verdict, and what follows from them.

    Attributes:
        rows: A row for each distinct call, as `Replay.frame` describes them.
        prefix: What goes before a row's `first` to say where its first record is, such as "calls.csv, line ".
        scope: What was compared.
        min_compared: The share of the model calls that must be compared for a safe outcome.
        unseen_calls: How many calls the skipped lines are taken to hide.
    """

    rows: pd.DataFrame
    prefix: str
    scope: Scope
    min_compared: float
    unseen_calls: int

    def count(self, verdict: str) -> int:
        """How many records have a verdict.

        Args:
            verdict: `match`, `drift` or `not compared`. For a router, also `fallback`.
        """
        return self._count_records(self.rows["verdict"] == verdict)

    @property
    def compared(self) -> int:
        """How many calls were compared."""
        return self._count_records(self.rows["verdict"] != NOT_COMPARED)

    @property
    def model_calls(self) -> int:
        """How many calls there were to compare. A record of work that no model did is not one."""
        is_call = ~self.rows["cause"].isin([*NOT_CALLS, *SKIPPED_LINES])
        return self._count_records(is_call) + self.unseen_calls

    @property
    def skipped_lines(self) -> int:
        """How many lines of Rennet's `benchmarks.jsonl` are damaged or of an unknown version."""
        return self._count_records(self.rows["cause"].isin(SKIPPED_LINES))

    @property
    def fields_not_compared(self) -> dict[str, int]:
        """Each field that some compared calls do not record, and how many of them do not."""
        lacking = {field: self._compared_without(field) for field in self.scope.fields}
        return {field: calls for field, calls in lacking.items() if calls}

    @property
    def hosts_not_told_apart(self) -> int:
        """How many compared calls name no set, and so were allowed the pick of any set that was given."""
        return self._compared_without("override_set")

    @property
    def outcome(self) -> Literal["safe", "unsafe", "unknown"]:
        """`unsafe` if a call drifted, else `unknown` if too few model calls were compared, else `safe`."""
        if self.count(DRIFT):
            return "unsafe"
        if not self.compared or self.compared / self.model_calls < self.min_compared:
            return "unknown"
        return "safe"

    @property
    def reason(self) -> str:
        """Why the outcome is what it is: the commonest drift, or how much was compared and what kept the rest out."""
        if self.outcome == "unsafe":
            cause, calls = self._commonest_cause(self.rows["verdict"] == DRIFT)
            return f"Commonest likely cause, in {counted(calls, 'call')}: it {cause}."
        if not self.model_calls:
            return "The ledger has no model call." if self.scope.since is None else "No model call is that recent."
        about = "about " if self.unseen_calls else ""
        coverage = f"Compared {self.compared:,} of {about}{counted(self.model_calls, 'model call')}"
        if self.outcome == "safe":
            return f"{coverage}, and each followed the {self.scope.kind}."
        is_missed = (self.rows["verdict"] == NOT_COMPARED) & ~self.rows["cause"].isin(NOT_CALLS)
        cause, records = self._commonest_cause(is_missed)
        needed = f", and {self.min_compared * 100:g}% are needed" if self.compared else ""
        return f"{coverage}{needed}. Commonest reason, in {counted(records, 'record')}: {cause}."

    def _count_records(self, selected: pd.Series[bool]) -> int:
        return int(self.rows["count"][selected].sum())

    def _compared_without(self, column: str) -> int:
        is_compared = self.rows["verdict"] != NOT_COMPARED
        return self._count_records(is_compared & self.rows[column].isna())

    def _commonest_cause(self, selected: pd.Series[bool]) -> tuple[str, int]:
        """The cause that most of the selected records have, and how many have it."""
        totals = self.rows[selected].groupby("cause", observed=True, sort=False)["count"].sum()
        return str(totals.idxmax()), int(totals.max())
