"""Ten million Parquet records, against pyarrow just reading them."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
from pyarrow import parquet

import councilsim as cs
from benchmarks.timing import finish, peak_megabytes, race, target

HOSTS = Path(__file__).parent.parent / "data" / "hosts"
COLUMNS = ["override_set", "scenario", "job", "seat", "model", "effort", "harness"]
# A program that replays the ledger and prints its peak memory, in kilobytes.
REPLAY = "import councilsim as cs; cs.replay(sys.argv[1], cs.load(), cs.load_overrides(sys.argv[2]))"

council = cs.load()
hosts = cs.load_overrides(HOSTS)
random = np.random.default_rng(0)
kinds = pa.Table.from_pandas(council.traces(hosts)[COLUMNS], preserve_index=False)
# Plain text, as a host would write it, and not pandas' categories.
kinds = kinds.cast(pa.schema(dict.fromkeys(COLUMNS, pa.large_string())))

with TemporaryDirectory() as folder:
    path = f"{folder}/ledger.parquet"
    with parquet.ParquetWriter(path, kinds.schema) as writer:
        for _ in range(10):
            writer.write_table(kinds.take(random.integers(len(kinds), size=1_000_000)))
    assert cs.replay(path, council, hosts).count("match") == 10_000_000
    peak = peak_megabytes(REPLAY, path, HOSTS)
    print("Replay of ten million records")
    times = race(5, councilsim=lambda: cs.replay(path, council, hosts), pyarrow=lambda: parquet.read_table(path))
target("times as long as pyarrow.parquet.read_table", times["councilsim"] / times["pyarrow"], at_most=2)
target("peak megabytes", peak, at_most=1000)
finish()
