"""Replays, and the recorded calls that a change moves."""

from typing import Any

import pandas as pd

from councilsim.errors import counted, some
from councilsim.frames import records
from councilsim.review.placement import PICK
from councilsim.review.replay import DRIFT, NOT_COMPARED, Replay
from councilsim.review.traffic import Traffic
from councilsim.views.blocks import (
    BAD,
    GOOD,
    WARN,
    Block,
    Heading,
    Items,
    Table,
    Text,
    Verdict,
    blocks_of,
    dollars,
    percent,
    section,
)
from councilsim.views.budget import assumed
from councilsim.views.grouping import table_of

MOST_DRIFTS = 20
TONES = {"safe": GOOD, "unsafe": BAD, "unknown": WARN}


@blocks_of.register
def _(replay: Replay) -> list[Block]:
    frame = replay.frame()
    compared = frame[frame["verdict"] != NOT_COMPARED]
    compared = compared.assign(subject=compared["seat"].astype(object).fillna(compared["job"].astype(object)))
    return [
        Verdict(_headline(replay), TONES[replay.outcome], [replay.reason, *_what_was_compared(replay)]),
        *section("Drift", _drifts(compared[compared["verdict"] == DRIFT], replay.prefix)),
        *section("Compared", _counts(compared)),
        *section("Not compared", _reasons(frame[frame["verdict"] == NOT_COMPARED], replay.prefix)),
    ]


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
    sets = some(scope.sets) or "defaults"
    lines = [f"Ledger: {some(scope.ledgers)}{since}. Council: {some(scope.councils)}. Sets: {sets}."]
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


@blocks_of.register
def _(traffic: Traffic) -> list[Block]:
    heading = Heading("Recorded calls")
    frame = traffic.frame().sort_values("count", ascending=False, kind="stable")
    outside = traffic.recorded - traffic.placed
    text = f"{traffic.moved:,} of {counted(traffic.placed, 'recorded call')} would move"
    text += f" ({percent(traffic.share)})." if traffic.placed else "."
    if outside:
        text += f" {counted(outside, 'other record')} could not be placed; replay says why."
    if not len(frame):
        return [heading, Text(text)]
    priced = frame.dropna(subset=["cost_old", "cost_new"])
    if calls := int(priced["with_tokens"].sum()):
        before, after = (dollars(priced[f"cost_{side}"].sum()) for side in ("old", "new"))
        text += f" The tokens of {calls:,} of them cost {before} before and {after} after"
        text += ", plus changes of effort that are not priced." if priced["effort_unpriced"].any() else "."
    if calls < traffic.moved:
        text += f" {traffic.moved - calls:,} are unpriced."
    rows = [
        row
        | {"seat or job": row["seat"] or row["job"], "calls": row["count"]}
        | {
            side: " ".join(filter(None, (row[f"model_{key}"], row[f"effort_{key}"])))
            for side, key in (("before", "old"), ("after", "new"))
        }
        for row in records(frame)
    ]
    table = table_of(
        rows, "seat or job", "scenario", "before", "after", "calls", "cost_old", "cost_new", "effort_unpriced"
    )
    return [heading, Text(text), Table(table), *assumed(traffic.assumptions)]
