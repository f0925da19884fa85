"""Node judges the TypeScript reader: an edited file is read as Node loads it, or refused."""

import json
import re
import subprocess
from collections import Counter
from random import Random

import pytest

import councilsim as cs
from tests.node.edits import READ, READ_OR_REFUSED, SOURCE, edited
from tests.support import ROOT, TABLES, policy_from

TOKEN = re.compile(r""""[^"\n]*"|[\w$]+|===|!==|=>|\.\.\.|\?[?.]|&&|\|\||\S""")
SPLINTERS = [*"!-+,;.()[]{}=?:\n01", "", "...", "?.", "??", "&&", "||", "===", "null", "undefined", "let", "as any"]
# A token that is swapped for another of its group usually leaves a file that still loads.
GROUPS = [
    ['"haiku"', '"opus-4.8"', '"gpt-5.5"', "CHEAP", "model"],
    ['"low"', '"medium"', '"high"', '"xhigh"', "effort"],
    ["BOTH", "CLAUDE_ONLY", "CODEX_ONLY"],
    ["titles", "review"],
    ["===", "!==", "<", ">", "&&", "||", "??", "+", "-", "*"],
    ["0", "1", "2", "true", "false", "null", "undefined"],
    ["const", "let", "var"],
    ["jobId", "label", "batching", "tier", "row"],
    ["map", "filter", "flatMap", "forEach", "some", "every", "find"],
    ["keys", "values", "entries", "freeze"],
]


def loaded_by_node(sources):
    command = ["node", "--experimental-vm-modules", "--no-warnings", ROOT / "tests" / "node" / "judge.mjs"]
    ran = subprocess.run(command, input=json.dumps(sources), capture_output=True, encoding="utf-8")
    assert ran.returncode == 0, f"Node failed. `make test` installs what it needs.\n{ran.stderr}"
    return json.loads(ran.stdout)


def whole(text):
    """Text with any half of a character replaced, as it is when printed."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def summary_of_tables(tables):
    def job(members):
        rider = members.get("sessionRider", members.get("rider"))
        return members["tier"], whole(members["label"]), whole(members["batching"]), rider, members.get("row")

    def pick(members):
        return members["model"], members["effort"]

    scenarios = tables["ASSIGNMENT_TABLES"]
    return {
        "providers": [tuple(entry) for entry in tables["PROVIDER_HARNESS"]],
        "models": [tuple(entry) for entry in tables["MODEL_PROVIDER"]],
        "jobs": [(name, job(dict(members))) for name, members in tables["JOB_CATALOGUE"]],
        "scenarios": {scenario for scenario, _ in scenarios},
        "picks": [((scenario, name), pick(dict(members))) for scenario, table in scenarios for name, members in table],
        "default": pick(dict(tables["DEFAULT_HARNESS_DEFAULT"])),
    }


def summary_of_council(council):
    return {
        "providers": list(council.providers.items()),
        "models": list(council.models.items()),
        "jobs": [(name, (job.tier, job.label, job.batching, job.rider, job.row)) for name, job in council.jobs.items()],
        "scenarios": set(council.scenarios),
        "picks": list(council.picks.items()),
        "default": council.default,
    }


def outcome_of(source, by_node):
    try:
        council = policy_from(source, "tables.ts")
    except cs.InputError as error:
        assert all(problem.startswith("tables.ts") for problem in error.problems)
        return "refused"
    if "tables" in by_node:
        assert summary_of_council(council) == summary_of_tables(by_node["tables"]), source
        return "read"
    # councilsim is no compiler: it may load what never builds, but nothing that builds and then throws.
    assert not by_node["compiles"], f"{by_node['error']}\n{source}"
    return "never builds"


def outcomes_of(sources):
    outcomes = [outcome_of(*pair) for pair in zip(sources, loaded_by_node(sources), strict=True)]
    print(Counter(outcomes))
    return outcomes


def mutated(random, source):
    tokens = list(TOKEN.finditer(source))
    if random.random() < 0.5:
        token, group = random.choice([(token, group) for token in tokens for group in GROUPS if token[0] in group])
        text = random.choice(group)
    else:
        token = random.choice(tokens)
        splinter = random.choice([random.choice(SPLINTERS), random.choice(tokens)[0]])
        text = random.choice([splinter, f"{token[0]} {splinter}"])
    return source[: token.start()] + text + source[token.end() :]


def test_every_edit_applies():
    assert [old for old, _ in READ + READ_OR_REFUSED if old not in SOURCE] == []


def test_the_examples_are_read_as_node_loads_them():
    every_way = (ROOT / "tests" / "written-every-way.ts").read_text(encoding="utf-8")
    assert outcomes_of([SOURCE, TABLES, every_way]) == ["read"] * 3


def test_what_is_allowed_is_read_as_node_loads_it():
    outcomes = outcomes_of([edited(edit) for edit in READ])
    assert [edit for edit, outcome in zip(READ, outcomes) if outcome != "read"] == []


def test_the_rest_is_never_misread():
    outcomes = outcomes_of([edited(edit) for edit in READ_OR_REFUSED])
    assert [edit for edit, outcome in zip(READ_OR_REFUSED, outcomes) if outcome == "never builds"] == []


@pytest.mark.fuzz
def test_combined_edits_are_never_misread():
    random = Random(1)
    choices = READ * 6 + READ_OR_REFUSED
    outcomes = outcomes_of([edited(*random.sample(choices, random.randint(2, 5))) for _ in range(400)])
    assert outcomes.count("read") > 150


@pytest.mark.fuzz
def test_mutated_tokens_are_never_misread():
    random = Random(2)
    outcomes = outcomes_of([mutated(random, edited(*random.sample(READ, 2))) for _ in range(1200)])
    assert outcomes.count("read") > 250
    assert outcomes.count("never builds") < 30
