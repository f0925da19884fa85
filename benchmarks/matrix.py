"""A million text contexts against polars and DuckDB, which encode the text, then join once for each shape."""

import json
from collections import defaultdict
from random import Random

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa

import councilsim as cs
from benchmarks import inputs
from benchmarks.timing import finish, race, target
from councilsim.core.file import File
from councilsim.loading import read_policy

contexts = inputs.contexts(1_000_000)


def matrix_of(rules):
    return read_policy(File("rules.json", "rules.json", json.dumps(rules).encode()))


def peers(rules):
    """The rules are ranked, coded and split by shape beforehand. A shape's values are packed into one key."""
    ranked = sorted(rules, key=lambda rule: (-len(rule["selector"]), -rule["priority"], rule["id"]))
    values = {d: sorted({rule["selector"][d] for rule in rules if d in rule["selector"]}) for d in contexts}
    codes = {d: {value: code for code, value in enumerate(named)} for d, named in values.items()}
    strides = dict(zip(values, np.cumprod([1, *(len(named) for named in values.values())]).tolist()))
    shapes, default = defaultdict(dict), len(ranked) - 1
    for rank, rule in enumerate(ranked[:-1]):
        shapes[tuple(rule["selector"])].setdefault(
            sum(codes[d][v] * strides[d] for d, v in rule["selector"].items()), rank
        )
    tables = {
        shape: pl.DataFrame({"key": list(keys), "rank": list(keys.values())}, dict.fromkeys(("key", "rank"), pl.Int32))
        for shape, keys in shapes.items()
    }
    ids, targets = pd.Index([rule["id"] for rule in ranked]), pd.Categorical([rule["target"] for rule in ranked])
    sizes = np.array([len(rule["selector"]) for rule in ranked], np.int8)

    def to_pandas(rows, ranks):
        rank = np.full(len(contexts), default)
        rank[rows] = ranks
        source = pd.Categorical.from_codes((rank == default).view(np.int8), ["rule", "default"])
        return contexts.assign(
            rule=pd.Categorical.from_codes(rank, ids), dimensions=sizes[rank], model=targets.take(rank), source=source
        )

    def with_polars():
        coded = pl.from_pandas(contexts).select(
            pl.col(d).cast(pl.Enum(values[d]), strict=False).to_physical().cast(pl.Int32) * strides[d] for d in values
        )
        coded = coded.with_row_index("row").lazy()
        joins = [
            coded.select("row", key=pl.sum_horizontal(shape, ignore_nulls=False))
            .join(table.lazy(), on="key")
            .select("row", "rank")
            for shape, table in tables.items()
        ]
        best = pl.concat(joins).group_by("row").min().collect(engine="streaming")
        return to_pandas(best["row"].to_numpy(), best["rank"].to_numpy())

    database = duckdb.connect()
    for d, named in values.items():
        database.execute(f"create type {d}_name as enum {tuple(named)}")
    for number, table in enumerate(tables.values()):
        database.from_arrow(table.to_arrow()).create(f"shape{number}")
    coded = ", ".join(f"enum_code(try_cast({d} as {d}_name))::int * {strides[d]} as {d}" for d in values)
    joins = " union all ".join(
        f"select id, rank from coded join shape{n} on key = {' + '.join(shape)}" for n, shape in enumerate(tables)
    )
    query = f"with coded as materialized (select id, {coded} from given) "
    query += f"select id, min(rank) as rank from ({joins}) group by id"

    def with_duckdb():
        database.register(
            "given",
            pa.Table.from_pandas(contexts).append_column("id", pa.array(np.arange(len(contexts), dtype=np.int32))),
        )
        return to_pandas(*database.execute(query).fetchnumpy().values())

    return {"polars": with_polars, "duckdb": with_duckdb}


def sweep_race(count, wanted):
    rules = inputs.matrix_rules(count)
    matrix, others = matrix_of(rules), peers(rules)
    outcomes = ["rule", "dimensions", "model", "source"]
    for peer in others.values():
        assert matrix.sweep(contexts)[outcomes].astype(str).equals(peer()[outcomes].astype(str))
    print(f"Matrix of {count:,} rules")
    times = race(5, councilsim=lambda: matrix.sweep(contexts), **others)
    target(
        "times as fast as the better peer", min(times["polars"], times["duckdb"]) / times["councilsim"], at_least=wanted
    )


for count, wanted in ((100, 3), (1_000, 3), (10_000, 2)):
    sweep_race(count, wanted)

rules, random = inputs.matrix_rules(5_000), Random(0)
edited = list(rules)
for number, index in enumerate(random.sample(range(1, len(rules)), 10)):
    edited[index] = (
        rules[index]
        | [{"target": "model-9"}, {"priority": 9}, {"selector": random.choice(rules[1:])["selector"]}][number % 3]
    )
old, new = matrix_of(rules), matrix_of(edited)
print(f"Exact diff of 10 edits in 5,000 rules ({len(cs.diff(old, new).frame())} pairs)")
times = race(diff=lambda: cs.diff(old, new).frame(), sweep=lambda: new.sweep(contexts))
target("times as long as a sweep of a million contexts", times["diff"] / times["sweep"], at_most=1)
finish()
