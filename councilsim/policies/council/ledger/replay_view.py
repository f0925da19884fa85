"""How a replay is shown: its verdict, then each drift, then what was and was not compared."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from councilsim.core.blocks import Block, Items, Table, Verdict, section
from councilsim.core.frames import plain_values, records, text_column
from councilsim.core.words import counted, first_few
from councilsim.policies.council.ledger.outcome import DRIFT, NOT_COMPARED, ReplayOutcome
from councilsim.policies.council.ledger.tally import PICK
from councilsim.review.diff import TONES

MOST_DRIFTS = 20


def replay_blocks(replay: ReplayOutcome) -> list[Block]:
    """What a person is shown of a replay."""
    rows = replay.rows
    # A row's subject is its seat, or its job if it has none.
    subjects = [seat or job for seat, job in zip(plain_values(rows["seat"]), plain_values(rows["job"]))]
    rows = rows.assign(subject=text_column(subjects))
    return [
        Verdict(_headline(replay), TONES[replay.outcome], [replay.reason, *_what_was_compared(replay)]),
        *section("Drift", _drifts(rows[rows["verdict"] == DRIFT], replay.prefix)),
        *section("Compared", _counts(rows[rows["verdict"] != NOT_COMPARED])),
        *section("Not compared", _reasons(rows[rows["verdict"] == NOT_COMPARED], replay.prefix)),
    ]


def pick_words(model: str | None, effort: str | None) -> str:
    """A model and an effort, either of which a record may lack."""
    return " ".join(word for word in (model, effort) if word)


def _headline(replay: ReplayOutcome) -> str:
    calls = counted(replay.compared, "compared call")
    if replay.outcome == "unsafe":
        return f"Drift: {replay.count(DRIFT):,} of {calls} did not follow the council."
    if replay.outcome == "safe":
        return f"No drift in {calls}."
    if replay.compared:
        return "Unknown: too few calls could be compared."
    return "Unknown: nothing could be compared."


def _what_was_compared(replay: ReplayOutcome) -> list[str]:
    scope = replay.scope
    since = "" if scope.since is None else f", since {scope.since.isoformat(' ')}"
    sets = first_few(scope.sets) or "defaults"
    lines = [f"Ledger: {first_few(scope.ledgers)}{since}. Council: {first_few(scope.councils)}. Sets: {sets}."]
    if replay.compared:
        lines.append(_fields_compared(replay))
    if replay.hosts_not_told_apart:
        calls = counted(replay.hosts_not_told_apart, "call")
        lines.append(f"Hosts: not told apart in {calls} with no set, compared with every set and the defaults.")
    if replay.skipped_lines:
        skipped = counted(replay.skipped_lines, "line")
        lines.append(f"Skipped, as Rennet does: {skipped}, counted as {counted(replay.unseen_calls, 'model call')}.")
    return lines


def _fields_compared(replay: ReplayOutcome) -> str:
    lacking = replay.fields_not_compared
    always_recorded = [field for field in PICK if field not in lacking]
    parts = [f"{', '.join(always_recorded)} in every compared call"]
    for field, calls in lacking.items():
        parts.append(f"{field} in {replay.compared - calls:,} (not recorded, so not compared, in {calls:,})")
    return f"Fields: {'; '.join(parts)}."


def _drifts(drifted: pd.DataFrame, prefix: str) -> Items:
    """An item for each drift, however many sets have it, with the commonest first."""
    alike = ["subject", "scenario", "expected_model", "expected_effort", "model", "effort", "harness", "cause"]
    # Calls with no set stay apart, so that a group's first record is always of its first set.
    drifted = drifted.assign(has_set=drifted["override_set"].notna())
    groups = drifted.groupby([*alike, "has_set"], observed=True, dropna=False, sort=False)
    drifts = groups.agg(
        count=("count", "sum"),
        first=("first", "first"),
        first_set=("override_set", "first"),
        set_count=("override_set", "nunique"),
    )
    drifts = drifts.reset_index().sort_values("count", ascending=False, kind="stable")
    return Items([_drift_lines(drift, prefix) for drift in records(drifts)], MOST_DRIFTS)


def _drift_lines(drift: Mapping[str, Any], prefix: str) -> list[str]:
    expected = pick_words(drift["expected_model"], drift["expected_effort"]) or "no model"
    recorded = pick_words(drift["model"], drift["effort"]) or "no model"
    if drift["harness"]:
        recorded += f" on {drift['harness']}"
    if drift["has_set"]:
        place = f"First at {prefix}{drift['first']}, in set {drift['first_set']}."
    else:
        place = f"First at {prefix}{drift['first']}. It names no set, and none has its pick."
    if drift["set_count"] > 1:
        place += f" {drift['set_count']:,} sets have it."
    calls = counted(drift["count"], "call")
    return [
        f"{drift['subject']} in {drift['scenario']}: expected {expected}, recorded {recorded}, in {calls}.",
        f"Likely cause: it {drift['cause']}.",
        place,
    ]


def _counts(compared: pd.DataFrame) -> Table:
    """The calls and drifts of each subject and scenario, with the most drifts first."""
    counts = compared.assign(
        calls=compared["count"],
        drifted=compared["count"].where(compared["verdict"] == DRIFT, 0),
    )
    totals = counts.groupby(["subject", "scenario"], observed=True, sort=False)[["calls", "drifted"]].sum()
    totals = totals.reset_index().sort_values("drifted", ascending=False, kind="stable")
    return Table(totals.rename(columns={"subject": "seat or job"}))


def _reasons(not_compared: pd.DataFrame, prefix: str) -> Table:
    """How many records each reason kept out, and where the first one is."""
    groups = not_compared.groupby("cause", observed=True, sort=False)
    reasons = groups.agg(records=("count", "sum"), first=("first", "first")).reset_index(names="reason")
    return Table(reasons.assign(first=[f"{prefix}{label}" for label in reasons["first"]]))
