"""10,000 settings files, loaded and resolved, against just reading and parsing them."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import councilsim as cs
from benchmarks.inputs import write_fleet
from benchmarks.timing import finish, race, target

HOSTS = 10_000

with TemporaryDirectory() as folder:
    council = cs.load()
    files = sorted(write_fleet(Path(folder), HOSTS).iterdir())
    print(f"Fleet of {HOSTS:,} hosts")
    times = race(
        seats=lambda: council.seats(cs.load_overrides(folder)),
        sweep=lambda: council.sweep(cs.load_overrides(folder)),
        parsing=lambda: [json.loads(file.read_bytes()) for file in files],
    )
slower = max(times["seats"], times["sweep"])
target("times as long as reading and parsing", slower / times["parsing"], at_most=3)
finish()
