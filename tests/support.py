"""Paths, and seeded generators of councils, overrides, matrices and workloads."""

import json
from pathlib import Path

import pandas as pd
import pytest

import councilsim as cs
from councilsim.core.errors import Problems
from councilsim.core.file import File
from councilsim.io.documents import read_document
from councilsim.loading import read_policy
from councilsim.policies.council.read.workload import read_workload

ROOT = Path(__file__).parent.parent
DATA = ROOT / "data"
RECORDED = ROOT / "tests" / "recorded"
TABLES = (DATA / "model-council.ts").read_text()
COLUMNS = ["override_set", "tier", "job", "scenario", "model", "effort"]


def rows_of(frame):
    columns = [
        [None if is_missing else value for value, is_missing in zip(column.tolist(), pd.isna(column.array).tolist())]
        for _, column in frame.items()
    ]
    names = frame.columns.tolist()
    return [dict(zip(names, row)) for row in zip(*columns)]


def sets(*rows):
    return pd.DataFrame(rows, columns=COLUMNS)


def host(**jobs):
    return {"version": 1, "routing": {"task": {job.replace("_", "-"): columns for job, columns in jobs.items()}}}


def policy_from(content, name="policy.json"):
    text = content if isinstance(content, str) else json.dumps(content)
    return read_policy(File(name, name, text.encode()))


def refusal(call, *arguments, **options):
    with pytest.raises(cs.InputError) as raised:
        call(*arguments, **options)
    return str(raised.value)


def codes(findings):
    return sorted({finding.code for finding in findings})


def random_council(random):
    providers = {
        f"p{n}": {"harness": f"h{n}", "models": [f"m{n}{k}" for k in range(random.randint(1, 3))]}
        for n in range(random.randint(1, 4))
    }
    models = [model for provider in providers.values() for model in provider["models"]]
    efforts = [f"e{n}" for n in range(random.randint(1, 4))]
    harnesses = [provider["harness"] for provider in providers.values()]
    installed = {(h,) for h in harnesses} | {
        tuple(sorted(random.sample(harnesses, random.randint(1, len(harnesses))))) for _ in range(3)
    }
    scenarios = {"+".join(group): {"harnesses": list(group)} for group in sorted(installed)}

    def pick():
        return {"model": random.choice(models), "effort": random.choice(efforts)}

    jobs = {
        f"j{n}": {
            "tier": random.choice(["light", "heavy", "heavy", "deterministic"]) if n else "heavy",
            "rider": n > 0 and random.random() < 0.2,
            "row": random.randint(1, 3),
            "live": random.random() < 0.7,
            "picks": {scenario: pick() for scenario in scenarios if random.random() < 0.85},
        }
        for n in range(random.randint(1, 8))
    }
    seats = {f"leg-{name}": {"job": "j0", "provider": name} for name in providers}
    seats["main"] = {"job": "j0", "if_missing": random.choice(["fails", "falls-back", "skipped"])}
    document = {"council": 1, "efforts": efforts, "providers": providers, "scenarios": scenarios, "default": pick()}
    return policy_from(document | {"anchor": random.choice(list(jobs)), "seats": seats, "jobs": jobs})


def random_overrides(random, council, count=6):
    rows = {}
    favourites = [seat.job for seat in council.declared_seats.values()]
    for number in range(count):
        for _ in range(random.randint(1, 7)):
            job = random.choice(random.choice([list(council.jobs), favourites]))
            target = (
                (random.choice(["light", "heavy", "deterministic"]), None) if random.random() < 0.35 else (None, job)
            )
            scenario = random.choice([None, None, "degraded", *council.scenarios])
            model, effort = random.choice(list(council.models)), random.choice(council.efforts)
            rows[f"set{number}", *target, scenario] = random.choice([(model, None), (None, effort), (model, effort)])
    return sets(*(key + pick for key, pick in rows.items()))


def random_edits(random, council, count=3):
    for _ in range(count):
        cell = random.choice(council.model_jobs), random.choice(list(council.scenarios))
        council = council.with_pick(*cell, random.choice(list(council.models)), random.choice(council.efforts))
    return council


MATRIX_VALUES = {"agent": "ab", "skill": "stu", "phase": "pq", "region": "xy"}


def random_rules(random, count, values=MATRIX_VALUES):
    rules = [{"id": "default", "selector": {}, "target": random.choice("ABC")}]
    for number in random.sample(range(10 * count), count):
        selector = {d: random.choice(values[d]) for d in random.sample(list(values), random.randint(1, len(values)))}
        rules.append(
            {
                "id": f"r{number}",
                "selector": selector,
                "target": random.choice("ABC"),
                "priority": random.randint(-1, 1),
            }
        )
    return rules


def random_steps(random):
    targets = [("seat", s) for s in ("round-report", "design", "flagged-claude", "flagged-codex", "noise", "chat")]
    targets += [("job", job) for job in ("chunk-titles", "decision-why", "diff-ingest")]
    steps = []
    for number in range(random.randint(1, 5)):
        step = dict(
            [random.choice(targets)],
            name=f"s{number}",
            chance=random.choice([1, 1, 0.6, 0]),
            turns=random.choice([1, 1, 2]),
        )
        step |= {"failure": random.choice([0, 0.1, 0.5, 1]), "gated": random.random() < 0.75}
        step |= {"attempts": random.randint(1, 3)} if random.random() < 0.4 else {}
        for key in ("needs", "needs_any"):
            if steps and random.random() < 0.4:
                step[key] = [s["name"] for s in random.sample(steps, random.randint(1, min(2, len(steps))))]
        steps.append(step)
    return steps


def edited(text, old, new):
    """The text with one replacement, which must apply."""
    assert old in text
    return text.replace(old, new)


def found(findings, code):
    """The subjects of the findings with this code."""
    return sorted({finding.subject for finding in findings if finding.code == code})


def workload_from(content):
    file = File("workload.json", "workload.json", json.dumps(content).encode())
    return read_workload(read_document(file, Problems()), file.origin)
