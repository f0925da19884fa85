"""10,000 settings files, loaded and resolved, against just reading and parsing them."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import councilsim as cs
from benchmarks.inputs import write_fleet
from benchmarks.timing import finish, race, target

with TemporaryDirectory() as folder:
    council, files = cs.load(), sorted(write_fleet(Path(folder), 10_000).iterdir())
    print("Fleet of 10,000 hosts")
    times = race(
        seats=lambda: council.seats(cs.load_overrides(folder)),
        sweep=lambda: council.sweep(cs.load_overrides(folder)),
        parsing=lambda: [json.loads(file.read_bytes()) for file in files],
    )
target("times as long as reading and parsing", max(times["seats"], times["sweep"]) / times["parsing"], at_most=3)
finish()
