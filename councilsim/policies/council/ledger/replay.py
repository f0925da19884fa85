"""Recorded calls against what the council says that they should have been."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from councilsim.core.blocks import Block, Items, Table, Verdict, section
from councilsim.core.errors import InputError
from councilsim.core.findings import DEFAULTS
from councilsim.core.frames import categorical, frame_of, look_up, plain_values, positions, records, text_column
from councilsim.core.precedence import ABSENT, only_where
from councilsim.core.words import counted, first_few
from councilsim.policies.council.ledger.placement import FOREIGN, PICK, Placement
from councilsim.policies.council.ledger.tally import NO_MODEL_RAN, SKIPPED_LINES, UNSEEN_CALLS, stacked, summed
from councilsim.policies.council.rules.spec import DEGRADED, FALLS_BACK, STATUSES
from councilsim.policies.council.rules.tables import Cells
from councilsim.render.result import Gate
from councilsim.review.diff import TONES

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

    def details(self) -> dict[str, object]:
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

    def blocks(self) -> list[Block]:
        frame = self.frame()
        compared = frame[frame["verdict"] != NOT_COMPARED]
        compared = compared.assign(subject=compared["seat"].astype(object).fillna(compared["job"].astype(object)))
        return [
            Verdict(_headline(self), TONES[self.outcome], [self.reason, *_what_was_compared(self)]),
            *section("Drift", _drifts(compared[compared["verdict"] == DRIFT], self.prefix)),
            *section("Compared", _counts(compared)),
            *section("Not compared", _reasons(frame[frame["verdict"] == NOT_COMPARED], self.prefix)),
        ]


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


MOST_DRIFTS = 20


def _headline(replay: Replay) -> str:
    calls = counted(replay.compared, "compared call")
    if replay.outcome == "unsafe":
        return f"Drift: {replay.count(DRIFT):,} of {calls} did not follow the council."
    if replay.outcome == "safe":
        return f"No drift in {calls}."
    return "Unknown: too few calls could be compared." if replay.compared else "Unknown: nothing could be compared."


def _what_was_compared(replay: Replay) -> list[str]:
    scope = replay.scope
    since = "" if scope.since is None else f", since {scope.since.isoformat(' ')}"
    sets = first_few(scope.sets) or "defaults"
    lines = [f"Ledger: {first_few(scope.ledgers)}{since}. Council: {first_few(scope.councils)}. Sets: {sets}."]
    if replay.compared:
        lines.append(_fields(replay))
    if replay.hosts_not_told_apart:
        calls = counted(replay.hosts_not_told_apart, "call")
        lines.append(f"Hosts: not told apart in {calls} with no set, compared with every set and the defaults.")
    if replay.skipped_lines:
        skipped = counted(replay.skipped_lines, "line")
        lines.append(f"Skipped, as Rennet does: {skipped}, counted as {counted(replay.unseen_calls, 'model call')}.")
    return lines


def _fields(replay: Replay) -> str:
    lacking = replay.fields_not_compared
    parts = [f"{', '.join(field for field in PICK if field not in lacking)} in every compared call"]
    for field, calls in lacking.items():
        parts.append(f"{field} in {replay.compared - calls:,} (not recorded, so not compared, in {calls:,})")
    return f"Fields: {'; '.join(parts)}."


def _drifts(drifted: pd.DataFrame, prefix: str) -> Items:
    alike = ["subject", "scenario", "expected_model", "expected_effort", "model", "effort", "harness", "cause"]
    # Calls with no set stay apart, so that a group's first record is always of its first set.
    groups = drifted.assign(has_set=drifted["override_set"].notna()).groupby(
        [*alike, "has_set"], observed=True, dropna=False, sort=False
    )
    drifts = groups.agg(
        count=("count", "sum"),
        first=("first", "first"),
        set=("override_set", "first"),
        sets=("override_set", "nunique"),
    )
    drifts = drifts.reset_index().sort_values("count", ascending=False, kind="stable")
    return Items([_drift_lines(row, prefix) for row in records(drifts)], MOST_DRIFTS)


def _drift_lines(drift: dict[str, Any], prefix: str) -> list[str]:
    expected = _words(drift["expected_model"], drift["expected_effort"])
    recorded = _words(drift["model"], drift["effort"])
    if drift["harness"]:
        recorded += f" on {drift['harness']}"
    place = f"First at {prefix}{drift['first']}"
    place += f", in set {drift['set']}." if drift["has_set"] else ". It names no set, and none has its pick."
    if drift["sets"] > 1:
        place += f" {drift['sets']:,} sets have it."
    calls = counted(drift["count"], "call")
    return [
        f"{drift['subject']} in {drift['scenario']}: expected {expected}, recorded {recorded}, in {calls}.",
        f"Likely cause: it {drift['cause']}.",
        place,
    ]


def _words(model: str | None, effort: str | None) -> str:
    return " ".join(filter(None, (model, effort))) or "no model"


def _counts(compared: pd.DataFrame) -> Table:
    counts = compared.assign(calls=compared["count"], drifted=compared["count"].where(compared["verdict"] == DRIFT, 0))
    counts = counts.groupby(["subject", "scenario"], observed=True, sort=False)[["calls", "drifted"]].sum()
    counts = counts.reset_index().sort_values("drifted", ascending=False, kind="stable")
    return Table(counts.rename(columns={"subject": "seat or job"}))


def _reasons(not_compared: pd.DataFrame, prefix: str) -> Table:
    groups = not_compared.groupby("cause", observed=True, sort=False)
    reasons = groups.agg(records=("count", "sum"), first=("first", "first")).reset_index(names="reason")
    return Table(reasons.assign(first=[f"{prefix}{label}" for label in reasons["first"]]))
