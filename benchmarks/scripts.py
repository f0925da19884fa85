"""What a polars user would write in place of each command: `python -m benchmarks.scripts NAME ARGUMENTS...`.

They import neither pandas nor councilsim, and may assume that their input is sound.
"""

import json
import os
import sys
from collections import defaultdict

import polars as pl

MODEL_LAYERS = ("request", "meta", "session", "profile", "history", "default")
OVERRIDE_SOURCES = ("task-override", "tier-override")


def write(rows, path):
    """Like councilsim, it waits until the file is on the disk."""
    if path.endswith(".csv"):
        rows.sink_csv(path)
    else:
        rows.sink_parquet(path, statistics=False, compression="snappy")
    with open(path, "rb") as written:
        os.fsync(written.fileno())


def sweep(defaults_path, sets_path, output):
    """It is handed the council's 252 default cells, ready resolved and typed."""
    defaults = pl.read_ipc(defaults_path).drop("override_set")
    types = defaults.schema
    given = pl.read_csv(
        sets_path, schema_overrides={c: types[c] for c in ("tier", "job", "scenario", "model", "effort")}
    )
    sets = pl.Enum(["defaults", *given["override_set"].unique(maintain_order=True)])
    given = given.lazy().with_columns(pl.col("override_set").cast(sets))
    scenarios = defaults.lazy().select(pl.col("scenario").unique())
    everywhere = given.filter(pl.col("scenario").is_null()).drop("scenario").join(scenarios, how="cross")
    offers = pl.concat([given.drop_nulls("scenario"), everywhere], how="diagonal")

    def key(column):
        owner, scenario, target = (pl.col(c).to_physical().cast(pl.Int32) for c in ("override_set", "scenario", column))
        return ((owner * 4 + scenario) * 64 + target).alias(f"{column}_key")

    def layer(column):
        firsts = (pl.col(c).first(ignore_nulls=True).alias(f"{column}_{c}") for c in ("model", "effort"))
        return offers.drop_nulls(column).group_by(key(column)).agg(firsts)

    takes_model = pl.col("model").is_not_null()

    def resolved(field):
        by_task, by_tier = pl.col(f"job_{field}"), pl.col(f"tier_{field}")
        task, tier = (pl.lit(name, types["source"]) for name in OVERRIDE_SOURCES)
        source = pl.when(by_task.is_not_null()).then(task).when(by_tier.is_not_null()).then(tier).otherwise("source")
        yield pl.when(takes_model).then(pl.coalesce(by_task, by_tier, field)).alias(field)
        yield pl.when(takes_model).then(source).alias(f"{field}_source")

    scenario, harness = pl.col("scenario").to_physical(), pl.col("harness").to_physical()
    model_source, effort_source = pl.col("model_source"), pl.col("effort_source")
    strongest = pl.when(model_source < effort_source).then(model_source).otherwise(effort_source)
    on_codex = (pl.col("model").to_physical() >= 3).cast(pl.UInt8)
    rows = (
        pl.LazyFrame({"override_set": sets.categories.cast(sets)})
        .join(defaults.lazy(), how="cross", maintain_order="left_right")
        .with_columns(key("tier"), key("job"))
        .join(layer("tier"), on="tier_key", how="left", maintain_order="left")
        .join(layer("job"), on="job_key", how="left", maintain_order="left")
        .with_columns(*resolved("model"), *resolved("effort"))
        .with_columns(
            harness=pl.lit(types["harness"].categories.cast(types["harness"])).gather(on_codex),
            source=pl.coalesce(strongest, "source"),
        )
        .with_columns(
            cross_harness=((pl.col("tier") == "light") & (scenario < 3) & (harness != (scenario == 2))).fill_null(
                False
            ),
            runnable=~takes_model | (scenario == 0) | (scenario == harness + 1),
        )
        .select("override_set", *defaults.columns)
    )
    write(rows, output)


def matrix(rules_path, contexts_path, output):
    with open(rules_path) as stream:
        ranked = sorted(json.load(stream), key=lambda rule: (-len(rule["selector"]), -rule["priority"], rule["id"]))
    contexts = pl.scan_csv(contexts_path, infer_schema=False)
    codes, strides, stride = {}, {}, 1
    for dimension in contexts.collect_schema():
        named = sorted({rule["selector"][dimension] for rule in ranked if dimension in rule["selector"]})
        codes[dimension] = {value: code for code, value in enumerate(named)}
        strides[dimension], stride = stride, stride * len(named)
    rank_by_key = defaultdict(dict)
    for rank, rule in enumerate(ranked[:-1]):
        key = sum(codes[name][value] * strides[name] for name, value in rule["selector"].items())
        rank_by_key[tuple(rule["selector"])].setdefault(key, rank)

    coded = contexts.with_columns(
        (pl.col(name).cast(pl.Enum(list(own)), strict=False).to_physical().cast(pl.Int32) * strides[name]).alias(
            f"_{name}"
        )
        for name, own in codes.items()
    )
    ranks = (
        pl.sum_horizontal((f"_{name}" for name in shape), ignore_nulls=False).replace_strict(
            by_key, default=len(ranked) - 1, return_dtype=pl.Int32
        )
        for shape, by_key in rank_by_key.items()
    )
    rank = pl.col("rank")
    rows = coded.select(*codes, rank=pl.min_horizontal(ranks)).select(
        *codes,
        rule=pl.lit(pl.Series([rule["id"] for rule in ranked], dtype=pl.Categorical)).gather(rank),
        dimensions=pl.lit(pl.Series([len(rule["selector"]) for rule in ranked], dtype=pl.Int8)).gather(rank),
        model=pl.lit(pl.Series([rule["target"] for rule in ranked], dtype=pl.Categorical)).gather(rank),
        source=pl.when(rank == len(ranked) - 1).then(pl.lit("default")).otherwise(pl.lit("rule")),
    )
    write(rows, output)


def chain(engines, requests_path, output):
    """It leaves out the text of the warning, which councilsim writes."""

    def given(name):
        text = pl.col(name).str.strip_chars()
        return pl.when(text != "").then(text)

    def prefix(name):
        return name.str.split_exact(":", 1).struct[0].str.strip_chars()

    def winner(offers, field):
        source = pl.coalesce(pl.when(offer.is_not_null()).then(pl.lit(layer)) for layer, offer in offers.items())
        return pl.coalesce(offers.values()).alias(field), source.alias(f"{field}_source")

    model = pl.col("model")
    engine_offers = {
        "resume": given("resume_engine"),
        "request": given("request_engine"),
        "model": pl.col("implied"),
        "profile": given("profile_engine").fill_null("lemon"),
    }
    mismatch = (prefix(engine_offers["request"]) != prefix(engine_offers["model"])).fill_null(False)
    rows = (
        pl.scan_csv(requests_path, infer_schema=False)
        .with_columns(*winner({layer: given(f"{layer}_model") for layer in MODEL_LAYERS}, "model"))
        .with_columns(implied=pl.when(prefix(model).str.to_lowercase().is_in(engines.split(","))).then(model))
        .with_columns(*winner(engine_offers, "engine"), mismatch=mismatch)
        .drop("implied")
    )
    write(rows, output)


def replay(expected_path, ledger_path):
    """It is handed what each call should have been."""
    expected = pl.read_parquet(expected_path)
    calls = pl.scan_parquet(ledger_path).group_by(expected.columns).len().collect(engine="streaming")
    print(calls.join(expected, on=expected.columns, how="semi", nulls_equal=True)["len"].sum())


if __name__ == "__main__":
    {"sweep": sweep, "matrix": matrix, "chain": chain, "replay": replay}[sys.argv[1]](*sys.argv[2:])
