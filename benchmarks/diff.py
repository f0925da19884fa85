"""The whole diff command against importing pandas, and a diff's frame against one sweep."""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import councilsim as cs
from benchmarks.inputs import override_rows
from benchmarks.timing import finish, race, target

OLD, NEW = (Path(__file__).parent.parent / "data" / name for name in ("model-council.ts", "model-council-proposed.ts"))

with TemporaryDirectory() as folder:

    def run(*command, code=0):
        assert subprocess.run(command, cwd=folder, capture_output=True).returncode == code

    shutil.copy(OLD, f"{folder}/t.ts")
    run("git", "init", "-b", "main")
    run("git", "add", ".")
    run("git", "-c", "user.name=bench", "-c", "user.email=bench@example.com", "commit", "-m", "base")
    shutil.copy(NEW, f"{folder}/t.ts")
    print("Diff")
    times = race(
        command=lambda: run(Path(sys.executable).with_name("councilsim"), "diff", "--base", "main", "t.ts", code=1),
        pandas=lambda: run(sys.executable, "-c", "import pandas"),
    )
target("the command, times as long as importing pandas", times["command"] / times["pandas"], at_most=2)

old, new, rows = cs.load(OLD), cs.load(NEW), override_rows(20_000)
times = race(diff=lambda: cs.diff(old, new, rows).frame(), sweep=lambda: new.sweep(rows))
count = len(cs.diff(old, new, rows).frame())
target(f"20,000 sets ({count:,} changed rows), times as long as one sweep", times["diff"] / times["sweep"], at_most=4)
finish()
