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

OUTCOMES = ["rule", "dimensions", "model", "source"]

contexts = inputs.contexts(1_000_000)


def matrix_of(rules):
    return read_policy(File("rules.json", "rules.json", json.dumps(rules).encode()))


class PreparedRules:
    """What the peers are given beforehand, untimed: the rules ranked, coded and split by shape.

    A shape is the dimensions that a selector names. Its values are packed into one key: the sum of each value's code
    times its dimension's stride.
    """

    def __init__(self, rules):
        ranked = sorted(rules, key=lambda rule: (-len(rule["selector"]), -rule["priority"], rule["id"]))
        self.default_rank = len(ranked) - 1
        self.ids = pd.Index([rule["id"] for rule in ranked])
        self.models = pd.Categorical([rule["target"] for rule in ranked])
        self.dimensions = np.array([len(rule["selector"]) for rule in ranked], np.int8)

        self.values = {}
        self.strides = {}
        stride = 1
        for dimension in contexts:
            named = {rule["selector"][dimension] for rule in rules if dimension in rule["selector"]}
            self.values[dimension] = sorted(named)
            self.strides[dimension] = stride
            stride *= len(named)

        rank_by_key = defaultdict(dict)
        for rank, rule in enumerate(ranked[: self.default_rank]):
            shape = tuple(rule["selector"])
            rank_by_key[shape].setdefault(self.key_of(rule["selector"]), rank)
        schema = {"key": pl.Int32, "rank": pl.Int32}
        self.tables = {
            shape: pl.DataFrame({"key": list(ranks), "rank": list(ranks.values())}, schema)
            for shape, ranks in rank_by_key.items()
        }

    def key_of(self, selector):
        return sum(self.values[name].index(value) * self.strides[name] for name, value in selector.items())

    def as_sweep(self, rows, ranks):
        """The contexts with their outcomes, given the best rank at each row that some rule matches."""
        rank = np.full(len(contexts), self.default_rank)
        rank[rows] = ranks
        is_default = rank == self.default_rank
        return contexts.assign(
            rule=pd.Categorical.from_codes(rank, self.ids),
            dimensions=self.dimensions[rank],
            model=self.models.take(rank),
            source=pd.Categorical.from_codes(is_default.view(np.int8), ["rule", "default"]),
        )


def polars_peer(rules):
    def part_of_key(dimension):
        code = pl.col(dimension).cast(pl.Enum(rules.values[dimension]), strict=False).to_physical()
        return code.cast(pl.Int32) * rules.strides[dimension]

    def sweep():
        coded = pl.from_pandas(contexts).select(part_of_key(dimension) for dimension in rules.values)
        coded = coded.with_row_index("row").lazy()
        joins = []
        for shape, table in rules.tables.items():
            keys = coded.select("row", key=pl.sum_horizontal(shape, ignore_nulls=False))
            joins.append(keys.join(table.lazy(), on="key").select("row", "rank"))
        best = pl.concat(joins).group_by("row").min().collect(engine="streaming")
        return rules.as_sweep(best["row"].to_numpy(), best["rank"].to_numpy())

    return sweep


def duckdb_peer(rules):
    database = duckdb.connect()
    parts_of_key = []
    for dimension, values in rules.values.items():
        database.execute(f"create type {dimension}_name as enum {tuple(values)}")
        code = f"enum_code(try_cast({dimension} as {dimension}_name))::int"
        parts_of_key.append(f"{code} * {rules.strides[dimension]} as {dimension}")
    joins = []
    for number, (shape, table) in enumerate(rules.tables.items()):
        database.from_arrow(table.to_arrow()).create(f"shape{number}")
        joins.append(f"select id, rank from coded join shape{number} on key = {' + '.join(shape)}")
    query = (
        f"with coded as materialized (select id, {', '.join(parts_of_key)} from given) "
        f"select id, min(rank) as rank from ({' union all '.join(joins)}) group by id"
    )

    def sweep():
        ids = pa.array(np.arange(len(contexts), dtype=np.int32))
        database.register("given", pa.Table.from_pandas(contexts).append_column("id", ids))
        best = database.execute(query).fetchnumpy()
        return rules.as_sweep(best["id"], best["rank"])

    return sweep


def sweep_race(count, at_least):
    rules = inputs.matrix_rules(count)
    matrix = matrix_of(rules)
    prepared = PreparedRules(rules)
    peers = {"polars": polars_peer(prepared), "duckdb": duckdb_peer(prepared)}
    for peer in peers.values():
        assert matrix.sweep(contexts)[OUTCOMES].astype(str).equals(peer()[OUTCOMES].astype(str))
    print(f"Matrix of {count:,} rules")
    times = race(5, councilsim=lambda: matrix.sweep(contexts), **peers)
    better_peer = min(times["polars"], times["duckdb"])
    target("times as fast as the better peer", better_peer / times["councilsim"], at_least=at_least)


def with_edits(rules, count):
    """The rules, with a new model, priority or selector in some. The first is DEFAULT, and is left alone."""
    random = Random(0)
    edited = list(rules)
    for number, index in enumerate(random.sample(range(1, len(rules)), count)):
        edits = [{"target": "model-9"}, {"priority": 9}, {"selector": random.choice(rules[1:])["selector"]}]
        edited[index] = rules[index] | edits[number % len(edits)]
    return edited


def diff_race():
    rules = inputs.matrix_rules(5_000)
    old = matrix_of(rules)
    new = matrix_of(with_edits(rules, 10))
    print(f"Exact diff of 10 edits in 5,000 rules ({len(cs.diff(old, new).frame())} pairs)")
    times = race(diff=lambda: cs.diff(old, new).frame(), sweep=lambda: new.sweep(contexts))
    target("times as long as a sweep of a million contexts", times["diff"] / times["sweep"], at_most=1)


sweep_race(100, at_least=3)
sweep_race(1_000, at_least=3)
sweep_race(10_000, at_least=2)
diff_race()
finish()
