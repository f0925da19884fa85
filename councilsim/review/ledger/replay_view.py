"""How a replay is shown: its verdict, then each drift, then what was and was not compared."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from councilsim.core.blocks import Block, Items, Table, Verdict, section
from councilsim.core.frames import plain_values, records, text_column
from councilsim.core.words import counted, first_few
from councilsim.review.diff import TONES
from councilsim.review.ledger.outcome import DRIFT, FALLBACK, NOT_COMPARED, ReplayOutcome

MOST_DRIFTS = 20


def replay_blocks(replay: ReplayOutcome) -> list[Block]:
    """What a person is shown of a replay."""
    rows = replay.rows
    subject = "seat or job" if "seat" in rows else "job"
    seats = plain_values(rows["seat" if "seat" in rows else "job"])
    rows = rows.assign(subject=text_column([seat or job for seat, job in zip(seats, plain_values(rows["job"]))]))
    return [
        Verdict(_headline(replay), TONES[replay.outcome], [replay.reason, *_what_was_compared(replay)]),
        *section("Drift", _drifts(rows[rows["verdict"] == DRIFT], replay)),
        *section("Compared", _counts(rows[rows["verdict"] != NOT_COMPARED], subject, replay.scope.verdicts)),
        *section("Not compared", _reasons(rows[rows["verdict"] == NOT_COMPARED], replay.prefix)),
    ]


def pick_words(model: str | None, effort: str | None) -> str:
    """A model and an effort, either of which a record may lack."""
    return " ".join(word for word in (model, effort) if word)


def _headline(replay: ReplayOutcome) -> str:
    calls = counted(replay.compared, "compared call")
    if replay.outcome == "unsafe":
        return f"Drift: {replay.count(DRIFT):,} of {calls} did not follow the {replay.scope.kind}."
    if replay.outcome == "safe":
        fallbacks = f" {replay.count(FALLBACK):,} ran on a listed fallback." if replay.count(FALLBACK) else ""
        return f"No drift in {calls}.{fallbacks}"
    if replay.compared:
        return "Unknown: too few calls could be compared."
    return "Unknown: nothing could be compared."


def _what_was_compared(replay: ReplayOutcome) -> list[str]:
    scope = replay.scope
    since = "" if scope.since is None else f", since {scope.since.isoformat(' ')}"
    sets = first_few(scope.sets) or "defaults"
    policies = f"{scope.kind.capitalize()}: {first_few(scope.policies)}"
    lines = [f"Ledger: {first_few(scope.ledgers)}{since}. {policies}. Sets: {sets}."]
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
    always_recorded = [field for field in replay.scope.fields if field not in lacking]
    parts = [f"{', '.join(always_recorded)} in every compared call"]
    for field, calls in lacking.items():
        parts.append(f"{field} in {replay.compared - calls:,} (not recorded, so not compared, in {calls:,})")
    return f"Fields: {'; '.join(parts)}."


def _drifts(drifted: pd.DataFrame, replay: ReplayOutcome) -> Items:
    """An item for each drift, however many sets have it, with the commonest first."""
    alike = [*_places(drifted), "expected_model", "expected_effort", *replay.scope.fields, "cause"]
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
    return Items(
        [_drift_lines(drift, replay.prefix, replay.scope.fields[-1]) for drift in records(drifts)], MOST_DRIFTS
    )


def _drift_lines(drift: Mapping[str, Any], prefix: str, where_it_ran: str) -> list[str]:
    expected = pick_words(drift["expected_model"], drift["expected_effort"]) or "no model"
    recorded = pick_words(drift["model"], drift["effort"]) or "no model"
    if drift[where_it_ran]:
        recorded += f" on {drift[where_it_ran]}"
    subject = f"{drift['subject']} in {drift['scenario']}" if "scenario" in drift else drift["subject"]
    if drift["has_set"]:
        place = f"First at {prefix}{drift['first']}, in set {drift['first_set']}."
    else:
        place = f"First at {prefix}{drift['first']}. It names no set, and none has its pick."
    if drift["set_count"] > 1:
        place += f" {drift['set_count']:,} sets have it."
    calls = counted(drift["count"], "call")
    return [
        f"{subject}: expected {expected}, recorded {recorded}, in {calls}.",
        f"Likely cause: it {drift['cause']}.",
        place,
    ]


def _places(rows: pd.DataFrame) -> list[str]:
    """The columns that say where a call belongs."""
    return [column for column in ("subject", "scenario") if column in rows]


def _counts(compared: pd.DataFrame, subject: str, verdicts: Sequence[str]) -> Table:
    """The calls, fallbacks and drifts of each subject and scenario, with the most drifts first."""
    titles = {
        verdict: title for verdict, title in {FALLBACK: "fell back", DRIFT: "drifted"}.items() if verdict in verdicts
    }
    counts = {title: compared["count"].where(compared["verdict"] == verdict, 0) for verdict, title in titles.items()}
    groups = compared.assign(calls=compared["count"], **counts).groupby(_places(compared), observed=True, sort=False)
    totals = groups[["calls", *counts]].sum().reset_index()
    totals = totals.sort_values(list(counts)[::-1], ascending=False, kind="stable")
    return Table(totals.rename(columns={"subject": subject}))


def _reasons(not_compared: pd.DataFrame, prefix: str) -> Table:
    """How many records each reason kept out, and where the first one is."""
    groups = not_compared.groupby("cause", observed=True, sort=False)
    reasons = groups.agg(records=("count", "sum"), first=("first", "first")).reset_index(names="reason")
    return Table(reasons.assign(first=[f"{prefix}{label}" for label in reasons["first"]]))
