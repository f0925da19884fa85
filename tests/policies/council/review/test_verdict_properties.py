"""Random edits to every part of a native council, a host's file and the TypeScript, judged by the other verbs."""

import json
import re
from collections import Counter
from copy import deepcopy
from functools import cache
from random import Random

import pytest
import yaml

import councilsim as cs
from tests.support import DATA, ROOT, TABLES, policy_from, rows_of, workload_from

pytestmark = pytest.mark.fuzz

ROUNDS = 60
TEAM = yaml.safe_load((DATA / "team-council.yaml").read_text())
TEAM["providers"]["cloud"]["vendor_ids"] = {"big": "claude-opus-4-8", "small": "claude-haiku-4-5"}
TEAM["scenarios"]["office"]["column"] = "dual"
TEAM["seats"]["check"] = {"job": "answer", "provider": "local", "if_missing": "skipped"}
TEAM["roles"]["assistant"]["shows"] = {"office": {"model": "big", "effort": "careful"}}
TEAM["jobs"]["answer"] |= {"row": 1, "batching": "per-call", "rider": False}
TEAM["jobs"]["sign"] = TEAM["jobs"]["answer"] | {"rider": True, "live": False}
TEAM["stray_picks"] = {"gone": {"office": {"model": "tiny", "effort": "quick"}}}
TEAM = json.loads(json.dumps(TEAM))
BUILT_IN = yaml.safe_load((ROOT / "councilsim/policies/council/builtin/council.yaml").read_text())
HOSTS = [json.loads(path.read_text()) for path in sorted((DATA / "hosts").iterdir())]
HOST_WORDS = [*BUILT_IN["efforts"], "haiku", "gpt-5.5", "opus-3", "dual", "claudeOnly", "codexOnly", *BUILT_IN["roles"]]
HOST_WORDS += ["lens-draft", "lens-draft-flagged", "orchestrator-chat"]


def places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def mutated(random, document, more_words=()):
    """The document with one value replaced or dropped, one key or one name changed, or one part reordered."""
    document = deepcopy(document)
    every = list(places(document))
    # Each top-level part gets an equal share, so that the many picks do not crowd out the rest.
    parent, key = random.choice(list(places({"top": document[random.choice(list(document))]}))[1:] or every)
    like = [other[at] for other, at in every if at == key and other[at] != parent[key]]
    words = [other[at] for other, at in every if isinstance(other[at], str)] + [*more_words, "other"]
    move = random.choice(["like", "like", "word", "drop", "key", "rename", "reorder"])
    if move == "drop":
        del parent[key]
    elif move == "reorder" and isinstance(parent, dict):
        parent[key] = parent.pop(key)
    elif move == "reorder":
        parent.reverse()
    elif move == "key" and isinstance(parent, dict):
        parent[random.choice(words)] = parent.pop(key)
    elif move == "rename":
        name = random.choice([part for part in (key, parent[key]) if isinstance(part, str)] or words)
        return json.loads(json.dumps(document).replace(f'"{name}"', f'"{name}-2"'))
    elif isinstance(parent[key], bool):
        parent[key] = not parent[key]
    elif isinstance(parent[key], int):
        parent[key] += 1
    else:
        parent[key] = deepcopy(random.choice(like if move == "like" and like else words))
    return document


def mutated_typescript(random):
    lines = TABLES.splitlines(keepends=True)
    start = random.choice([0, TABLES.count("\n", 0, TABLES.index("const BOTH")), len(lines) - 10])
    number = random.randrange(start, start + random.choice([20, len(lines)])) % len(lines)
    tokens = re.findall(r'"[^"\n]*"|\b(?:true|false|\d+)\b', lines[number])
    move = random.choice(["drop", "token", "token", "token", "rename"]) if tokens else "drop"
    if move == "drop":
        return "".join(lines[:number] + lines[number + 1 :])
    token = random.choice(tokens)
    if move == "rename":
        return TABLES.replace(token, token[:-1] + '-2"' if token[0] == '"' else "7")
    families = [
        [f'"{name}"' for name in names]
        for names in (
            BUILT_IN["efforts"],
            [model for provider in BUILT_IN["providers"].values() for model in provider["models"]],
            ["light", "heavy", "deterministic"],
            ["claude", "codex", "claude-code"],
        )
    ] + [["true", "false"]]
    family = next((family for family in families if token in family), ['"other"', "19"])
    lines[number] = lines[number].replace(token, random.choice(family), 1)
    return "".join(lines)


def answers(council, overrides):
    """What every verb says, whatever the order of its rows and wherever in the file a thing was written."""
    steps = [{"seat": seat, "failure": 0.25} for seat in sorted(council.all_seats)]
    workload = {"priced_on": "2026-12-01", "tokens": {"input": 50_000}, "steps": steps}
    questions = {
        "sweep": lambda: council.sweep(overrides),
        "seats": lambda: council.seats(overrides),
        "catalogue": council.catalogue,
        "crossings": lambda: council.crossings(overrides),
        "roles": lambda: council.roles(overrides).frame(),
        "loss": lambda: council.provider_loss(overrides),
        "traces": lambda: council.traces(overrides),
        "edits": lambda: council.single_edits(council.model_jobs[:1]).frame(),
        "check": lambda: cs.check(council, overrides).frame()[["code", "message", "override_set"]],
        "bounds": lambda: cs.check(council, expect={"expect": {"effort": {"at_most": council.efforts[0]}}}).frame()[
            ["code"]
        ],
        "budget": lambda: cs.budget(council, workload_from(workload), overrides).frame().round(9),
    }
    said = {}
    for name, question in questions.items():
        try:
            said[name] = Counter(tuple(row.values()) for row in rows_of(question()))
        except cs.InputError:
            said[name] = "refused"
    return said


def running_seats(council, overrides):
    seats = council.seats(overrides).query("status == 'runs'")
    return set(zip(seats["override_set"], seats["scenario"], seats["seat"]))


def hold(sides):
    """Hold the verdict to both properties. Returns what kinds of edit were met."""
    met = Counter()
    # Many edits start from the same objects. They are kept too, so that no id is used again.
    starts = {}
    for old, new, old_overrides, overrides, label in sides:
        diff = cs.diff(old, new, overrides, old_overrides=old_overrides)
        key = (id(old), id(old_overrides))
        if key not in starts:
            starts[key] = (answers(old, old_overrides), old, old_overrides)
        before = starts[key][0]
        after = answers(new, overrides)
        if before != after:
            met["differs"] += 1
            assert not diff.verdict.startswith("No change"), label
            assert diff.fails("change"), label
        if after["seats"] != "refused" and running_seats(old, old_overrides) - running_seats(new, overrides):
            met["stops"] += 1
            assert diff.outcome != "safe", label
        met[diff.outcome] += 1
        assert str(diff).splitlines()[:2] == [diff.verdict, diff.reason]
    return met


def loadable(make):
    """Enough edits that are not refused."""
    count = 0
    while count < ROUNDS:
        try:
            yield make()
            count += 1
        except cs.InputError:
            continue


@pytest.mark.parametrize(("seed", "document"), [(0, TEAM), (1, TEAM), (2, TEAM), (3, BUILT_IN)], ids=range(4))
def test_edits_to_a_native_council(seed, document):
    random = Random(seed)
    loaded = cache(policy_from)

    def make():
        # Half of the time main has a fault or an oddity of its own.
        old = mutated(random, document) if random.random() < 0.5 else document
        new = mutated(random, old)
        return loaded(json.dumps(old)), policy_from(new), None, None, json.dumps([old, new])

    met = hold(loadable(make))
    assert met["differs"] > 20 and met["stops"] > 0 and met["safe"] > 10


@pytest.mark.parametrize("seed", range(2))
def test_edits_to_a_hosts_file(council, write, seed):
    random = Random(seed)

    @cache
    def loaded(text):
        return cs.load_overrides(write("host.json", json.loads(text)))

    def make():
        old = random.choice([document for document in HOSTS if "routing" in document])
        new = old
        for _ in range(random.randint(1, 3)):
            new = old | mutated(random, {"routing": new.get("routing") or old["routing"]}, HOST_WORDS * 3)
        before, after = (loaded(json.dumps(document)) for document in (old, new))
        return council, council, before, after, json.dumps([old, new])

    met = hold(loadable(make))
    assert met["differs"] > 20 and met["safe"] > 10 and met["unsafe"] > 0


@pytest.mark.parametrize("seed", range(2))
def test_edits_to_the_typescript(seed):
    random = Random(seed)
    old = policy_from(TABLES, "t.ts")
    host = cs.load_overrides(DATA / "hosts/codex-chat.json")

    def make():
        text = mutated_typescript(random)
        label = set(text.splitlines()) ^ set(TABLES.splitlines())
        return old, policy_from(text, "t.ts"), host, host, label

    met = hold(loadable(make))
    assert met["differs"] > 20 and met["stops"] > 0 and met["safe"] > 10
