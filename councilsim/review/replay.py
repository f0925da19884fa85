"""Recorded calls against what the council says that they should have been."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from councilsim.council.spec import DEFAULTS, DEGRADED, FALLS_BACK, STATUSES
from councilsim.council.tables import Cells
from councilsim.errors import InputError, counted
from councilsim.frames import categorical, frame_of, look_up, plain_values, positions, text_column
from councilsim.precedence import ABSENT, only_where
from councilsim.result import Gate
from councilsim.review.placement import FOREIGN, PICK, Placement
from councilsim.review.tally import NO_MODEL_RAN, SKIPPED_LINES, UNSEEN_CALLS, stacked, summed

MATCH = "match"
DRIFT = "drift"
NOT_COMPARED = "not compared"
VERDICTS = (MATCH, DRIFT, NOT_COMPARED)
# Among more sets than this, one would explain a drift by chance.
FEW_SETS = 5


class Scope(NamedTuple):
    """What a replay compared, by name. `since` is the moment before which calls were left out."""

    ledgers: tuple[str, ...]
    councils: tuple[str, ...]
    sets: tuple[str, ...]
    since: datetime | None

    def joined(self, other: "Scope") -> "Scope":
        """The scope of two parts together."""
        if self.since != other.since:
            raise InputError("replays from different moments do not add up. Give each part the same since.")
        return Scope(
            tuple(dict.fromkeys(self.ledgers + other.ledgers)),
            tuple(dict.fromkeys(self.councils + other.councils)),
            tuple(dict.fromkeys(self.sets + other.sets)),
            self.since,
        )


@dataclass(frozen=True, repr=False, eq=False)
class Replay(Gate):
    """Whether recorded calls followed the council. Replays of a ledger's parts add up with `+`.

    `prefix` and a row's `first` say where its first record is. `unseen_calls` is how many calls the skipped lines
    are taken to hide.
    """

    rows: pd.DataFrame
    prefix: str
    scope: Scope
    min_compared: float
    unseen_calls: int

    def frame(self) -> pd.DataFrame:
        """A row for each distinct call: expected, recorded, the `verdict`, its likely `cause`, and the `count`."""
        return self.rows.copy(deep=False)

    def count(self, verdict: str) -> int:
        """How many records are a `match`, a `drift`, or `not compared`."""
        return self._records(self.rows["verdict"] == verdict)

    @property
    def compared(self) -> int:
        """How many calls were compared."""
        return self.count(MATCH) + self.count(DRIFT)

    @property
    def model_calls(self) -> int:
        """How many calls there were to compare. A record of work that no model did is none."""
        return self._records(~self.rows["cause"].isin([NO_MODEL_RAN, *SKIPPED_LINES])) + self.unseen_calls

    @property
    def skipped_lines(self) -> int:
        """How many lines of Rennet's `benchmarks.jsonl` are damaged or of an unknown version."""
        return self._records(self.rows["cause"].isin(SKIPPED_LINES))

    @property
    def fields_not_compared(self) -> dict[str, int]:
        """Each field that some compared calls do not record, and how many of them do not."""
        lacking = {field: self._compared_without(field) for field in PICK}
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
    def ok(self) -> bool:
        """True when the outcome is `safe`."""
        return self.outcome == "safe"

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
            return f"{coverage}, and each followed the council."
        is_missed = (self.rows["verdict"] == NOT_COMPARED) & (self.rows["cause"] != NO_MODEL_RAN)
        cause, records = self._commonest_cause(is_missed)
        needed = f", and {self.min_compared * 100:g}% are needed" if self.compared else ""
        return f"{coverage}{needed}. Commonest reason, in {counted(records, 'record')}: {cause}."

    def summary(self) -> dict[str, Any]:
        """The outcome and all that it rests on, as JSON output has them."""
        since = self.scope.since
        return {
            "ok": self.ok,
            "outcome": self.outcome,
            "reason": self.reason,
            "counts": {verdict: self.count(verdict) for verdict in VERDICTS},
            "compared": self.compared,
            "model_calls": self.model_calls,
            "min_compared": self.min_compared,
            "skipped_lines": self.skipped_lines,
            "fields_not_compared": self.fields_not_compared,
            "hosts_not_told_apart": self.hosts_not_told_apart,
            "since": None if since is None else since.isoformat(),
        }

    def _records(self, selected: "pd.Series[bool]") -> int:
        return int(self.rows["count"][selected].sum())

    def _compared_without(self, column: str) -> int:
        return self._records((self.rows["verdict"] != NOT_COMPARED) & self.rows[column].isna())

    def _commonest_cause(self, selected: "pd.Series[bool]") -> tuple[str, int]:
        totals = self.rows[selected].groupby("cause", observed=True, sort=False)["count"].sum()
        return str(totals.idxmax()), int(totals.max())

    def __add__(self, other: "Replay") -> "Replay":
        return Replay(
            summed(stacked([self.rows, other.rows])),
            self.prefix,
            self.scope.joined(other.scope),
            max(self.min_compared, other.min_compared),
            self.unseen_calls + other.unseen_calls,
        )

    def __radd__(self, zero: int) -> "Replay":
        return self


def replay(placement: Placement, prefix: str, scope: Scope, min_compared: float) -> Replay:
    """Judge each placed call against what should have run."""
    calls = placement.calls
    names = placement.layers.names
    expected = placement.expected()
    matches = placement.agrees(expected).any(axis=1)
    falls_back = ~matches & (expected["status"] == STATUSES.index(FALLS_BACK)).any(axis=1)
    reason = np.where(placement.placed & falls_back, "the seat falls back, to no council model", placement.reason)
    compared = reason == ""
    cause = np.where(compared, np.where(matches, None, _causes(placement, expected)), reason)
    verdict = np.select(
        [~compared, matches], [VERDICTS.index(NOT_COMPARED), VERDICTS.index(MATCH)], VERDICTS.index(DRIFT)
    )

    jobs = positions((seat.job for _, seat in placement.slots), names.jobs)[placement.candidates[:, 0]]
    job = np.where(placement.placed, np.array(names.jobs, object)[jobs], plain_values(calls["job"]))
    closest = (np.arange(len(calls)), placement.closest(expected))
    picks = names.decode({field: only_where(compared, expected[field][closest]) for field in PICK})
    columns = {
        "override_set": categorical(placement.shown_sets, placement.layers.sets),
        "scenario": categorical(placement.shown_scenarios, names.scenarios),
        "job": text_column(job.tolist()),
        "seat": calls["seat"].array,
        **{f"expected_{field}": picks[field] for field in PICK},
        **{field: calls[field].array for field in PICK},
        "verdict": categorical(verdict, VERDICTS),
        "cause": text_column(cause.tolist()),
        "count": calls["count"].array,
        "first": calls["first"].array,
    }
    unseen_calls = int(calls[UNSEEN_CALLS].sum()) if UNSEEN_CALLS in calls else 0
    return Replay(summed(frame_of(columns)), prefix, scope, min_compared, unseen_calls)


def _causes(placement: Placement, expected: Cells) -> Any:
    """For each call, the first story that would explain it if it drifted."""
    tables = placement.layers.tables
    names = placement.layers.names
    model = placement.recorded["model"]
    harness = placement.recorded["harness"]
    own_harness = look_up(tables.harness, np.where(model == FOREIGN, ABSENT, model))
    default = {
        "model": np.array(names.models.index(tables.spec.default.model)),
        "effort": np.array(names.efforts.index(tables.spec.default.effort)),
    }
    expects_no_model = (expected["model"] < 0).all(axis=1)

    def like(fields: Sequence[str] = PICK, **where: Any) -> Any:
        return placement.agrees(placement.expected(**where), fields).any(axis=1)

    stories = {
        "ran a model that the council does not have": model == FOREIGN,
        "ran where no model should: the leg is absent, or the job is deterministic": expects_no_model,
        "ran on a harness that is not its model's": (harness != ABSENT) & (harness != own_harness),
        "ran the table default, as if the override were ignored": like(sets=0),
        **{
            f"ran its {name} pick, as if the host were {name}": like(scenarios=n)
            for n, name in enumerate(names.scenarios)
            if name != DEGRADED
        },
        "ran the right model at another effort": like(["model"]),
        "ran the harness default, as if no table had the job": placement.agrees(default, list(default)).any(axis=1),
    }
    sets = [name for name in placement.layers.sets.categories[: FEW_SETS + 2] if name != DEFAULTS]
    if len(sets) <= FEW_SETS:
        stories |= {f"ran the pick of the set {name}": like(sets=n) for n, name in enumerate(sets, 1)}
    return np.select(
        list(stories.values()), list(stories), "ran a pick that no layer offers, so its caller may bypass the council"
    )
