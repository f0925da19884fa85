"""A router's diff against NumPy trying every outage, and its sweep against polars."""

import json
from itertools import islice
from random import Random

import numpy as np
import pandas as pd
import polars as pl

import councilsim as cs
from benchmarks.timing import finish, race, target
from councilsim.core.file import File
from councilsim.loading import read_policy

random = Random(0)


def random_list(provider_count):
    providers = random.sample(range(provider_count), random.randint(2, 5))
    return [f"p{provider:03}/m{random.randint(0, 2)}" for provider in providers]


def router_of(jobs):
    return read_policy(File("router.json", "router.json", json.dumps({"router": 1, "jobs": jobs}).encode()))


def measure_the_diff(job_count, provider_count, edited_count):
    old_lists = {f"job-{n}": random_list(provider_count) for n in range(job_count)}
    new_lists = old_lists | {job: random_list(provider_count) for job in random.sample(list(old_lists), edited_count)}
    old = router_of(old_lists)
    new = router_of(new_lists)

    def every_outage():
        """Whether each provider is down in each outage, the smallest outage first."""
        outages = np.arange(2**provider_count, dtype=np.uint32)
        outages = outages[np.argsort(np.bitwise_count(outages), kind="stable")]
        return {f"p{n:03}": (outages & np.uint32(1 << n)) != 0 for n in range(provider_count)}

    def winners(models, is_down):
        all_down_so_far = np.ones(2**provider_count, bool)
        winner = np.zeros(2**provider_count, np.uint8)
        for model in models:
            all_down_so_far &= is_down[model[:4]]
            winner += all_down_so_far.view(np.uint8)
        return winner

    def with_numpy(is_down):
        rows = set()
        for job, before in old_lists.items():
            after = new_lists[job]
            if before == after:
                continue
            pairs = (winners(before, is_down) * np.uint8(8) + winners(after, is_down)).tobytes()
            for was, old_model in enumerate([*before, None]):
                for now, new_model in enumerate([*after, None]):
                    if old_model != new_model and (first := pairs.find(was * 8 + now)) >= 0:
                        down = tuple(name for name, flags in is_down.items() if flags[first])
                        rows.add((job, old_model, new_model, down))
        return rows

    ready_made = every_outage()
    ours = cs.diff(old, new).frame()[["job", "model_old", "model_new", "down"]].astype(object)
    assert set(ours.where(ours.notna(), None).itertuples(index=False, name=None)) == with_numpy(ready_made)
    print(f"Diff of {job_count} jobs, {edited_count} of them edited, in {2**provider_count:,} outages")
    times = race(
        rounds=5,
        councilsim=lambda: cs.diff(old, new).frame(),
        numpy=lambda: with_numpy(every_outage()),
        ready_made=lambda: with_numpy(ready_made),
    )
    target("times as fast as NumPy", times["numpy"] / times["councilsim"], at_least=100)
    print(f"     the same, if its outages are ready made: {times['ready_made'] / times['councilsim']:.1f}")


def measure_the_sweep(job_count, provider_count, outage_count):
    lists = {f"job-{n}": random_list(provider_count) for n in range(job_count)}
    router = router_of(lists)
    scenarios = dict(islice(router.outages(4).items(), outage_count))
    types = router.sweep(scenarios=scenarios).select_dtypes("category").dtypes.to_dict()

    # The peer is given the lists ready coded, a column for each rank. It may assume that every name is spelt right.
    code_of = {column: {name: n for n, name in enumerate(types[column].categories)} for column in ("provider", "model")}
    coded = {"job": np.arange(job_count, dtype=np.int16)}
    for rank in range(5):
        models = [own[rank] if rank < len(own) else "" for own in lists.values()]
        providers = [code_of["provider"].get(model[:4], -1) for model in models]
        coded[f"provider{rank}"] = np.array(providers, np.int8)
        coded[f"model{rank}"] = np.array([code_of["model"].get(model, -1) for model in models], np.int8)
        coded[f"bit{rank}"] = np.array([1 << code if code >= 0 else 0 for code in providers], np.uint32)
    jobs = pl.LazyFrame(coded)

    def first_up(value_of, otherwise):
        chain = pl
        for rank in range(5):
            chain = chain.when(f"up{rank}").then(value_of(rank))
        return chain.otherwise(otherwise)

    def with_polars():
        bits = {name: 1 << code for name, code in code_of["provider"].items()}
        up = ~np.array([sum(map(bits.get, down)) for down in scenarios.values()], np.uint32)
        outages = pl.LazyFrame({"scenario": np.arange(len(up), dtype=np.int16), "up": up})
        absent = pl.lit(-1, pl.Int8)
        result = (
            outages.join(jobs, how="cross", maintain_order="left_right")
            .with_columns(**{f"up{rank}": (pl.col("up") & pl.col(f"bit{rank}")) != 0 for rank in range(5)})
            .select(
                "scenario",
                "job",
                rank=first_up(lambda rank: pl.lit(rank + 1, pl.Int8), absent),
                provider=first_up(lambda rank: f"provider{rank}", absent),
                model=first_up(lambda rank: f"model{rank}", absent),
            )
            .with_columns(runnable=pl.col("rank") > 0, share=pl.when(pl.col("rank") > 0).then(1.0).otherwise(np.nan))
            .collect(engine="streaming")
        )
        columns = {name: result[name].to_numpy() for name in result.columns}
        columns["override_set"] = np.zeros(len(result), np.int8)
        columns["effort"] = np.full(len(result), -1, np.int8)
        for name, dtype in (types | {"scenario": pd.CategoricalDtype(list(scenarios))}).items():
            columns[name] = pd.Categorical.from_codes(columns[name], dtype=dtype, validate=False)
        columns["rank"] = pd.arrays.IntegerArray(columns["rank"], ~columns["runnable"])
        return pd.DataFrame(columns, copy=False)

    ours = router.sweep(scenarios=scenarios)
    assert ours.equals(with_polars()[ours.columns].astype({"rank": ours["rank"].dtype}))
    print(f"Sweep of {job_count:,} jobs in {len(scenarios):,} outages of {provider_count} providers")
    del ours
    times = race(councilsim=lambda: router.sweep(scenarios=scenarios), polars=with_polars)
    target("times as fast as polars", times["polars"] / times["councilsim"], at_least=3)


measure_the_diff(job_count=100, provider_count=22, edited_count=100)
measure_the_diff(job_count=100, provider_count=22, edited_count=10)
measure_the_sweep(job_count=1_000, provider_count=22, outage_count=5_000)
finish()
