"""Seeded, simulated inputs."""

import json
import re
import subprocess
from random import Random

import numpy as np
import pandas as pd

import councilsim as cs

DIMENSIONS = {"agent": 60, "skill": 40, "project": 300, "phase": 8, "region": 6, "plan": 4}
MODEL = re.compile(r"(?<=gpt-5\.6-)(?:sol|terra|luna)(?=\", \"|,\s+effort|\s+effort|\s+api_key)")


def override_rows(count, seed=0):
    """Sets of 1 to 7 overrides, as text. A quarter target a tier, and two in five cover every scenario."""
    council, random, rows = cs.load(), Random(seed), {}
    jobs, models = list(council.jobs), list(council.models)
    for number in range(count):
        for _ in range(random.randint(1, 7)):
            target = (
                (random.choice(["light", "heavy"]), None) if random.random() < 0.25 else (None, random.choice(jobs))
            )
            model, effort = random.choice(models), random.choice(council.efforts)
            scenario = random.choice([None, None, *council.scenarios])
            rows[f"set-{number:06}", *target, scenario] = random.choice(
                [(model, None), (None, effort), (model, effort)]
            )
    columns = ["override_set", "tier", "job", "scenario", "model", "effort"]
    return pd.DataFrame([key + pick for key, pick in rows.items()], columns=columns, dtype="str")


def write_fleet(folder, count, seed=0, prefix="host"):
    council, random = cs.load(), Random(seed)
    folder.mkdir(exist_ok=True)
    for number in range(count):
        task = {}
        for _ in range(random.randint(0, 3)):
            job, column = (
                random.choice(list(council.declared_roles.values())).job,
                random.choice(["dual", "claudeOnly", "codexOnly"]),
            )
            task.setdefault(job, {})[column] = {
                "model": random.choice(list(council.models)),
                "effort": random.choice(council.efforts),
            }
        settings = {"version": 1, "appearance": {"theme": "dark"}, **({"routing": {"task": task}} if task else {})}
        (folder / f"{prefix}-{number:05}.json").write_text(json.dumps(settings, indent=2) + "\n")
    return folder


def matrix_rules(count, sizes=DIMENSIONS, seed=0):
    """Rules in 50 selector shapes of one to four dimensions."""
    random = Random(seed)
    shapes = [[d for bit, d in enumerate(sizes) if mask >> bit & 1] for mask in range(1, 2 ** len(sizes))]
    shapes = random.sample([shape for shape in shapes if len(shape) <= 4], 50)
    rules = [{"id": "default", "selector": {}, "target": "model-0", "priority": 0}]
    for number in range(1, count):
        selector = {d: f"{d}-{random.randrange(sizes[d])}" for d in shapes[number % len(shapes)]}
        rules.append(
            {
                "id": f"rule-{number}",
                "selector": selector,
                "target": f"model-{random.randrange(8)}",
                "priority": random.randrange(4),
            }
        )
    return rules


def text_columns(count, choices, absent, seed=0):
    random = np.random.default_rng(seed)

    def column(values):
        picked = np.where(random.random(count) < absent, -1, random.integers(len(values), size=count))
        return pd.array(values, dtype="str").take(picked, allow_fill=True)

    return pd.DataFrame({name: column(values) for name, values in choices.items()})


def contexts(count, sizes=DIMENSIONS):
    return text_columns(count, {d: [f"{d}-{n}" for n in range(size + size // 10)] for d, size in sizes.items()}, 0.05)


def requests(count):
    models = [
        "gpt-5.6-terra",
        "codex:gpt-5.5",
        "claude:opus",
        " Claude ",
        "anthropic:claude-sonnet-5",
        "pi:",
        " ",
        *(f"model-{n}" for n in range(20)),
    ]
    layers = ("request", "meta", "session", "profile", "history", "default")
    engines = dict.fromkeys(
        ("resume_engine", "request_engine", "profile_engine"), ("codex", "claude", " pi ", "lemon", "custom", "")
    )
    return text_columns(count, {f"{layer}_model": models for layer in layers} | engines, 0.6)


def write_history(folder, name, text, count):
    """A repository of one file, in which each commit gives one pick another model."""
    random = Random(0)
    commands = []
    for number in range(count):
        old = random.choice(list(MODEL.finditer(text)))
        new = random.choice([each for each in ("sol", "terra", "luna") if each != old.group()])
        text = text[: old.start()] + new + text[old.end() :]
        commands += ["commit refs/heads/main", f"committer test <> {1_760_000_000 + 86_400 * number} +0000"]
        commands += ["data 4", "edit", f"M 644 inline {name}", f"data {len(text.encode())}", text]
    subprocess.run(["git", "init", "-q", "-b", "main"], cwd=folder, check=True)
    subprocess.run(["git", "fast-import", "--quiet"], cwd=folder, input="\n".join(commands).encode(), check=True)
    (folder / name).write_text(text)
    return folder / name
