"""The report of a change on 2,000 hosts with long names, against the same report on four."""

import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import councilsim as cs
from benchmarks.inputs import write_fleet
from benchmarks.timing import finish, race, target
from tests.support import DATA

OLD = DATA / "model-council.ts"
NEW = DATA / "model-council-proposed.ts"
TRAFFIC = DATA / "traffic.csv"
LONG_NAME = "build-agent.eu-west-1.ci.platform-engineering.internal.example.com"


def as_a_command(hosts, output):
    arguments = ["report", OLD, "--new", NEW, "--overrides", hosts, "--traffic", TRAFFIC, "-o", output]
    subprocess.run([sys.executable, "-m", "councilsim", *arguments], check=True, capture_output=True)


def in_python(hosts, output):
    overrides = cs.load_overrides(hosts)
    cs.report(NEW, overrides, change=cs.diff(OLD, NEW, overrides, traffic=TRAFFIC), traffic=TRAFFIC).save(output)


with TemporaryDirectory() as name:
    folder = Path(name)
    many = write_fleet(folder / "hosts", 2000, prefix=LONG_NAME)
    for title, write in (("As a command", as_a_command), ("In Python", in_python)):
        print(title)
        times = race(
            5,
            four=partial(write, DATA / "hosts", folder / "four.html"),
            many=partial(write, many, folder / "many.html"),
        )
        target("2,000 hosts, times as long as four", times["many"] / times["four"], at_most=2)
    target("megabytes", (folder / "many.html").stat().st_size / 1e6, at_most=2)
finish()
