"""Replays, and the recorded calls that a change moves."""

from councilsim.errors import counted
from councilsim.frames import records
from councilsim.review.replay import DRIFT, MATCH, NOT_COMPARED, Replay
from councilsim.review.traffic import Traffic
from councilsim.views.blocks import BAD, GOOD, Block, Heading, Items, Table, Text, blocks_of, dollars, percent, section
from councilsim.views.budget import assumed
from councilsim.views.grouping import table_of

MOST_DRIFTS = 20


@blocks_of.register
def _(replay: Replay) -> list[Block]:
    matched, drifted, skipped = map(replay.count, (MATCH, DRIFT, NOT_COMPARED))
    if drifted:
        verdict = f"Drift: {drifted:,} of {counted(matched + drifted, 'compared call')} did not follow the council."
    else:
        verdict = f"No drift in {counted(matched, 'compared call')}." if matched else "Nothing could be compared."
    verdict += f" {counted(skipped, 'record')} not compared." * bool(skipped)

    frame = replay.frame()
    compared = frame[frame["verdict"] != NOT_COMPARED]
    compared = compared.assign(subject=compared["seat"].astype("str").fillna(compared["job"].astype("str")))
    alike = ["subject", "scenario", "expected_model", "expected_effort", "model", "effort", "harness", "cause"]
    drifts = (
        compared[compared["verdict"] == DRIFT]
        .groupby(alike, observed=True, dropna=False, sort=False)
        .agg(
            count=("count", "sum"),
            first=("first", "first"),
            set=("override_set", "first"),
            sets=("override_set", "nunique"),
        )
        .reset_index()
        .sort_values("count", ascending=False, kind="stable")
    )

    def words(*parts: str | None) -> str:
        return " ".join(filter(None, parts)) or "no model"

    items = [
        [
            f"{row['subject']} in {row['scenario']}: expected {words(row['expected_model'], row['expected_effort'])}, "
            f"recorded {words(row['model'], row['effort'], row['harness'] and 'on ' + row['harness'])}, "
            f"in {counted(row['count'], 'call')}.",
            f"Likely cause: it {row['cause']}.",
            f"First at {replay.prefix}{row['first']}, in set {row['set']}."
            + f" {row['sets']:,} sets have it." * (row["sets"] > 1),
        ]
        for row in records(drifts)
    ]
    counts = compared.assign(drifted=compared["count"] * (compared["verdict"] == DRIFT), calls=compared["count"])
    counts = (
        counts.groupby(["subject", "scenario"], observed=True, sort=False)[["calls", "drifted"]].sum().reset_index()
    )
    counts = counts.sort_values("drifted", ascending=False, kind="stable").rename(columns={"subject": "seat or job"})
    reasons = frame[frame["verdict"] == NOT_COMPARED].groupby("cause", observed=True, sort=False)
    skips = reasons.agg(records=("count", "sum"), first=("first", "first")).reset_index(names="reason")
    return [
        Text(verdict, GOOD if replay.ok else BAD),
        *section("Drift", Items(items, MOST_DRIFTS)),
        *section("Compared", Table(counts)),
        *section("Not compared", Table(skips.assign(first=[f"{replay.prefix}{label}" for label in skips["first"]]))),
    ]


@blocks_of.register
def _(traffic: Traffic) -> list[Block]:
    heading, frame = (Heading("Recorded calls"), traffic.frame().sort_values("count", ascending=False, kind="stable"))
    outside = traffic.recorded - traffic.placed
    text = f"{traffic.moved:,} of {counted(traffic.placed, 'recorded call')} would move"
    text += f" ({percent(traffic.share)})." if traffic.placed else "."
    text += f" {counted(outside, 'other record')} could not be placed; replay says why." * bool(outside)
    if not len(frame):
        return [heading, Text(text)]
    priced = frame.dropna(subset=["cost_old", "cost_new"])
    if calls := int(priced["with_tokens"].sum()):
        before, after = (dollars(priced[f"cost_{side}"].sum()) for side in ("old", "new"))
        text += f" The tokens of {calls:,} of them cost {before} before and {after} after"
        text += ", plus changes of effort that are not priced." if priced["effort_unpriced"].any() else "."
    text += f" {traffic.moved - calls:,} are unpriced." * (calls < traffic.moved)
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
