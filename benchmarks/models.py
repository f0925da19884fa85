"""What the facts add to the diff command, and a million rows of a spend log against pyarrow parsing them."""

import json
import subprocess
import sys
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from pyarrow import json as arrow_json

import councilsim as cs
from benchmarks.timing import finish, peak_megabytes, race, target

DATA = Path(__file__).parent.parent / "data"
ROUTER = DATA / "router/litellm.yaml"
ROWS = 1_000_000

# The diff command. With "without", it looks up no fact, and does not import what would.
# Garbage is collected as seldom as the command has it, so that the earlier imports cost that side nothing.
DIFF = """
import gc, sys, types
gc.set_threshold(200_000)
from councilsim.cli import main
if sys.argv.pop(1) == "without":
    from councilsim.core.findings import FindingsByChange
    stand_in = sys.modules["councilsim.review.model_checks"] = types.ModuleType("stand_in")
    stand_in.model_changes = lambda *sides: FindingsByChange([], [], [])
    stand_in.ModelCheck = lambda *side: None
    stand_in.doubtful_names = lambda *sides: ()
    from councilsim.models import known
    known.Known.facts = lambda self, offer: known.Facts()
main()
"""
REPLAY = "import councilsim as cs; cs.replay(sys.argv[1], sys.argv[2])"


def measure_the_facts(name, old, new):
    def diff(facts):
        command = [sys.executable, "-c", DIFF, facts, "--no-project", "diff", old, new]
        assert subprocess.run(command, capture_output=True).stdout.startswith(b"Not safe")

    times = race(21, with_facts=lambda: diff("with"), without=lambda: diff("without"))
    target(f"{name}, percent added to the command", 100 * (times["with_facts"] / times["without"] - 1), at_most=10)


def spend_rows():
    """The example's rows over and over, each with an id, a key and the other fields that a real export has."""
    random = Random(0)
    examples = [json.loads(line) for line in (DATA / "router/spend-logs.jsonl").read_text().splitlines()]
    others = {"call_type": "acompletion", "spend": 0.0123, "cache_hit": "None", "request_tags": [], "messages": {}}
    texts = [json.dumps({**example, **others, "request_id": "ID", "api_key": "KEY"}) for example in examples]
    for _ in range(ROWS):
        yield (
            random.choice(texts)
            .replace("ID", f"{random.getrandbits(128):032x}")
            .replace("KEY", f"{random.getrandbits(256):064x}")
        )


def measure_the_replay(folder):
    lines = Path(folder, "spend.jsonl")
    page = Path(folder, "spend.json")
    with lines.open("w") as stream:
        stream.writelines(f"{row}\n" for row in spend_rows())
    with page.open("w") as stream:
        stream.write('{"data": [')
        stream.writelines(f"{',' if number else ''}{row}" for number, row in enumerate(spend_rows()))
        stream.write("]}")

    print(f"A million rows of a spend log, {lines.stat().st_size / 2**20:,.0f} MB")
    router = cs.load(ROUTER)
    assert cs.replay(lines, router).frame()["count"].sum() == cs.replay(page, router).frame()["count"].sum() == ROWS
    times = race(
        3,
        lines=lambda: cs.replay(lines, router),
        page=lambda: cs.replay(page, router),
        pyarrow=lambda: arrow_json.read_json(lines),
    )
    for name, path in (("lines", lines), ("page", page)):
        target(f"{path.name}, times as long as pyarrow.json.read_json", times[name] / times["pyarrow"], at_most=3)
        target(f"{path.name}, peak megabytes", peak_megabytes(REPLAY, path, ROUTER), at_most=1000)


print("Facts")
measure_the_facts("a council", DATA / "model-council.ts", DATA / "model-council-proposed.ts")
measure_the_facts("a router", ROUTER, DATA / "router/litellm-proposed.yaml")
with TemporaryDirectory() as temporary:
    measure_the_replay(temporary)
finish()
