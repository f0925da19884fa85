"""Whole commands, from file to file and with `fsync`, against the polars scripts in `scripts.py`."""

import json
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import councilsim as cs
from benchmarks import inputs
from benchmarks.timing import finish, race, target
from tests.support import DATA

# The CSV of 100,000 sets would be nearly 3 GB.
SETS = {"parquet": 100_000, "csv": 20_000}
CASES = 2_000_000
RECORDS = 10_000_000
LEDGER_COLUMNS = ["override_set", "scenario", "job", "seat", "model", "effort", "harness"]


def run(*arguments):
    # polars would write over its old file. councilsim keeps that until the new one is whole, which takes fresh pages.
    if Path(arguments[-1]).stem in ("ours", "theirs"):
        Path(arguments[-1]).unlink(missing_ok=True)
    return subprocess.run([sys.executable, "-m", *arguments], check=True, capture_output=True, text=True).stdout


def compete(title, ours, theirs):
    print(title)
    contenders = {"councilsim": ("councilsim", "--no-project", *ours), "polars": ("benchmarks.scripts", *theirs)}
    times = race(3, **{name: partial(run, *arguments) for name, arguments in contenders.items()})
    target("times as fast as polars", times["polars"] / times["councilsim"], at_least=1)


def compete_on_files(title, folder, suffix, ours, theirs, outcomes=None):
    outputs = [folder / f"{name}.{suffix}" for name in ("ours", "theirs")]
    compete(f"{title}, to {suffix}", (*ours, "-o", outputs[0]), (*theirs, outputs[1]))
    scan = pl.scan_parquet if suffix == "parquet" else partial(pl.scan_csv, infer_schema=False)
    row_hash = pl.struct(pl.col(outcomes or "*").cast(pl.String)).hash()
    one, other = (scan(path).select(row_hash).collect(engine="streaming").to_series() for path in outputs)
    assert (one == other).all()


def race_the_sweep(folder, suffix):
    defaults = cs.load().sweep()
    types = {
        name: pl.Enum(column.cat.categories.tolist()) for name, column in defaults.select_dtypes("category").items()
    }
    pl.from_pandas(defaults).cast(dict.fromkeys(types, pl.String)).cast(types).write_ipc(folder / "defaults.arrow")
    inputs.override_rows(SETS[suffix]).to_csv(folder / "sets.csv", index=False)
    ours = ("sweep", "--overrides", folder / "sets.csv")
    theirs = ("sweep", folder / "defaults.arrow", folder / "sets.csv")
    compete_on_files(f"Sweep of {SETS[suffix]:,} sets", folder, suffix, ours, theirs)


def race_the_matrix(folder, suffix):
    (folder / "rules.json").write_text(json.dumps(inputs.matrix_rules(1_000)))
    pl.from_pandas(inputs.contexts(CASES)).write_csv(folder / "cases.csv")
    ours = ("sweep", folder / "rules.json", "--cases", folder / "cases.csv")
    theirs = ("matrix", folder / "rules.json", folder / "cases.csv")
    compete_on_files(
        f"Matrix, {CASES:,} contexts", folder, suffix, ours, theirs, ["rule", "dimensions", "model", "source"]
    )


def race_the_chain(folder, suffix):
    (folder / "config.toml").write_text("[defaults]\n")
    # A row with nothing in it is no request.
    pl.from_pandas(inputs.requests(CASES)).with_columns(default_model=pl.lit("model-0")).write_csv(folder / "cases.csv")
    ours = ("sweep", folder / "config.toml", "--cases", folder / "cases.csv")
    theirs = ("chain", ",".join(cs.Chain().engines), folder / "cases.csv")
    outcomes = ["model", "model_source", "engine", "engine_source", "mismatch"]
    compete_on_files(f"Chain, {CASES:,} requests", folder, suffix, ours, theirs, outcomes)


def race_the_replay(folder):
    kinds = pl.from_pandas(cs.load().traces(DATA / "hosts")[LEDGER_COLUMNS]).cast(pl.String)
    kinds.write_parquet(folder / "expected.parquet")
    kinds[np.random.default_rng(0).integers(len(kinds), size=RECORDS)].write_parquet(folder / "ledger.parquet")
    ours = ("replay", folder / "ledger.parquet", "--overrides", DATA / "hosts")
    theirs = ("replay", folder / "expected.parquet", folder / "ledger.parquet")
    assert (
        f"{RECORDS:,}" in run("councilsim", "--no-project", *ours)
        and int(run("benchmarks.scripts", *theirs)) == RECORDS
    )
    compete(f"Replay of {RECORDS:,} records", ours, theirs)


with TemporaryDirectory() as name:
    for race_one in (race_the_sweep, race_the_matrix, race_the_chain):
        for suffix in ("parquet", "csv"):
            race_one(Path(name), suffix)
    race_the_replay(Path(name))
finish()
