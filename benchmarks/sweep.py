"""20,000 sets, from a DataFrame of text to five million rows in pandas, against polars and DuckDB."""

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa

import councilsim as cs
from benchmarks.inputs import override_rows
from benchmarks.timing import finish, race, target
from councilsim.core.frames import pooled

council = cs.load()
rows = override_rows(20_000)
defaults = council.sweep()
TYPES = defaults.select_dtypes("category").dtypes.to_dict()
NAMES = {column: dtype.categories.tolist() for column, dtype in TYPES.items()}
SCENARIOS = len(NAMES["scenario"])
JOBS = len(NAMES["job"])
FIRST_CODEX_MODEL = 3

# The peers get the 252 default cells ready coded, with their live flags, and may assume that every name is spelt right.
base = pl.DataFrame(
    {c: defaults[c].cat.codes.to_numpy() for c in ("scenario", "job", "tier", "model", "effort", "source")}
)
base = base.with_columns(anchor=(pl.col("scenario") == 2).cast(pl.Int8), live=defaults["live"].to_numpy())


def to_pandas(codes, sets):
    types = TYPES | {"override_set": pd.CategoricalDtype(["defaults", *sets])}
    columns = {column: codes[column] for column in defaults}
    for column, dtype in types.items():
        columns[column] = pd.Categorical.from_codes(codes[column], dtype=dtype, validate=False)
    return pd.DataFrame(columns, copy=False)


def with_polars():
    given = pl.from_pandas(rows)
    sets = given["override_set"].unique(maintain_order=True)
    coded = given.lazy().select(
        pl.col("override_set").cast(pl.Enum(sets)).to_physical().cast(pl.Int32) + 1,
        *(
            pl.col(c).cast(pl.Enum(NAMES[c])).to_physical().cast(pl.Int8)
            for c in ("tier", "job", "scenario", "model", "effort")
        ),
    )
    scenarios = pl.LazyFrame({"scenario": np.arange(SCENARIOS, dtype=np.int8)})
    everywhere = coded.filter(pl.col("scenario").is_null()).drop("scenario").join(scenarios, how="cross")
    offers = pl.concat([coded.drop_nulls("scenario"), everywhere], how="diagonal")
    group = pl.col("override_set") * SCENARIOS + pl.col("scenario")

    def layer(name, column, size):
        keyed = offers.drop_nulls(column).group_by((group * size + pl.col(column)).alias(f"{name}_key"))
        return keyed.agg(
            pl.col(field).first(ignore_nulls=True).alias(f"{name}_{field}") for field in ("model", "effort")
        )

    def byte(value):
        return pl.lit(value, pl.Int8)

    takes_model = pl.col("model") >= 0

    def resolved(field):
        task = pl.col(f"task_{field}")
        tier = pl.col(f"tier_{field}")
        source = pl.when(task.is_not_null()).then(byte(0)).when(tier.is_not_null()).then(byte(1)).otherwise("source")
        yield pl.when(takes_model).then(pl.coalesce(task, tier, field)).otherwise(byte(-1)).alias(field)
        yield pl.when(takes_model).then(source).otherwise(byte(-1)).alias(f"{field}_source")

    scenario = pl.col("scenario")
    harness = pl.col("harness")
    result = (
        pl.LazyFrame({"override_set": np.arange(len(sets) + 1, dtype=np.int32)})
        .join(base.lazy(), how="cross", maintain_order="left_right")
        .with_columns(tier_key=group * 3 + pl.col("tier"), task_key=group * JOBS + pl.col("job"))
        .join(layer("tier", "tier", 3), on="tier_key", how="left", maintain_order="left")
        .join(layer("task", "job", JOBS), on="task_key", how="left", maintain_order="left")
        .with_columns(*resolved("model"), *resolved("effort"), pl.col("override_set").cast(pl.Int16))
        .with_columns(
            harness=pl.when(takes_model).then((pl.col("model") >= FIRST_CODEX_MODEL).cast(pl.Int8)).otherwise(byte(-1)),
            source=pl.when(takes_model).then(pl.min_horizontal("model_source", "effort_source")).otherwise(byte(2)),
        )
        .with_columns(
            cross_harness=(pl.col("tier") == 0) & (scenario < 3) & (harness != pl.col("anchor")),
            runnable=~takes_model | (scenario == 0) | (scenario == harness + 1),
        )
        .select(list(defaults))
        .collect(engine="streaming")
    )
    return to_pandas({column: result[column].to_numpy() for column in result.columns}, sets.to_list())


database = duckdb.connect()
database.register("base", base.to_arrow())
for column in ("tier", "job", "scenario", "model", "effort"):
    database.execute(f"create type {column}_name as enum {tuple(NAMES[column])}")
CODED = ", ".join(f"enum_code({c}::{c}_name)::tinyint as {c}" for c in ("tier", "job", "scenario", "model", "effort"))
QUERY = f"""
with coded as materialized (
  select id, {CODED}
  from given join sets using (override_set)),
offers as materialized (
  select id, tier, job, s, arg_min(model, scenario is null) as model, arg_min(effort, scenario is null) as effort
  from coded, range({SCENARIOS}) every(s) where coalesce(scenario, s) = s group by all),
cells as (
  select g.id, b.scenario, b.job, b.tier, b.anchor, b.live,
    if(b.model < 0, -1, coalesce(j.model, t.model, b.model))::tinyint as m,
    if(b.model < 0, -1, coalesce(j.effort, t.effort, b.effort))::tinyint as e,
    (case when b.model < 0 then -1 when j.model is not null then 0 when t.model is not null then 1
      else b.source end)::tinyint as model_source,
    (case when b.model < 0 then -1 when j.effort is not null then 0 when t.effort is not null then 1
      else b.source end)::tinyint as effort_source,
    if(m < 0, -1, (m >= {FIRST_CODEX_MODEL})::tinyint)::tinyint as harness
  from (select range::int as id from range($sets)) g cross join base b
  left join (from offers where tier is not null) t on t.id = g.id and t.s = b.scenario and t.tier = b.tier
  left join (from offers where job is not null) j on j.id = g.id and j.s = b.scenario and j.job = b.job)
select id::smallint as override_set, scenario, job, tier, m as model, e as effort, harness,
  if(m < 0, 2, least(model_source, effort_source))::tinyint as source, model_source, effort_source,
  tier = 0 and scenario < 3 and harness != anchor as cross_harness,
  m < 0 or scenario = 0 or scenario = harness + 1 as runnable, live
from cells order by id, scenario, job
"""


def with_duckdb():
    given = pa.Table.from_pandas(rows)
    sets = given["override_set"].unique()
    database.register("given", given)
    database.register("sets", pa.table({"override_set": sets, "id": np.arange(1, len(sets) + 1, dtype=np.int32)}))
    return to_pandas(database.execute(QUERY, {"sets": len(sets) + 1}).fetchnumpy(), sets.to_pylist())


PEERS = {"polars": with_polars, "duckdb": with_duckdb}
ours = council.sweep(rows)
for peer in PEERS.values():
    assert ours.equals(peer())
count = len(ours)
size = int(ours.memory_usage(deep=True).sum())
del ours

print(f"Sweep of {count:,} rows")
# About one sweep in four meets fresh pages and takes several times as long, so a median needs many rounds.
ROUNDS = {"polars": 31, "duckdb": 7}
races = {
    peer: race(ROUNDS[peer], councilsim=lambda: council.sweep(rows), **{peer: work}) for peer, work in PEERS.items()
}
better = min(PEERS, key=lambda peer: races[peer][peer])
ratios = {peer: times[peer] / times["councilsim"] for peer, times in races.items()}
target(f"times as fast as {better}, the better peer", ratios[better], at_least=8)
target("bytes a row", size / count, at_most=16)
# Arrow's pool gives its pages back after a second, as it does during DuckDB's turn.
print(f"     the same, with cold pages: {races[better][better] / races['duckdb']['councilsim']:.1f}")
times = race(councilsim=lambda: council.sweep(rows), filling=lambda: pooled((size,), np.int8).fill(1))
print(f"     times as long as allocating and filling the output: {times['councilsim'] / times['filling']:.1f}")
finish()
