"""The whole diff command against importing pandas, and a diff's frame against one sweep."""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import councilsim as cs
from benchmarks.inputs import override_rows
from benchmarks.timing import finish, race, target

DATA = Path(__file__).parent.parent / "data"
OLD = DATA / "model-council.ts"
NEW = DATA / "model-council-proposed.ts"


def run(folder, *command, exit_code=0):
    assert subprocess.run(command, cwd=folder, capture_output=True).returncode == exit_code


def measure_the_command():
    """In a repository that has the old council on main, and the new one in its working tree."""
    councilsim = Path(sys.executable).with_name("councilsim")
    with TemporaryDirectory() as folder:
        shutil.copy(OLD, Path(folder, "t.ts"))
        run(folder, "git", "init", "-b", "main")
        run(folder, "git", "add", ".")
        run(folder, "git", "-c", "user.name=bench", "-c", "user.email=bench@example.com", "commit", "-m", "base")
        shutil.copy(NEW, Path(folder, "t.ts"))
        times = race(
            # The new council has an error, so the gate fails.
            command=lambda: run(folder, councilsim, "diff", "--base", "main", "t.ts", exit_code=1),
            pandas=lambda: run(folder, sys.executable, "-c", "import pandas"),
        )
    target("the command, times as long as importing pandas", times["command"] / times["pandas"], at_most=2)


def measure_the_frame(set_count):
    old = cs.load(OLD)
    new = cs.load(NEW)
    overrides = override_rows(set_count)
    times = race(
        diff=lambda: cs.diff(old, new, overrides).frame(),
        sweep=lambda: new.sweep(overrides),
    )
    changed_rows = len(cs.diff(old, new, overrides).frame())
    target(
        f"{set_count:,} sets ({changed_rows:,} changed rows), times as long as one sweep",
        times["diff"] / times["sweep"],
        at_most=4,
    )


print("Diff")
measure_the_command()
measure_the_frame(20_000)
finish()
