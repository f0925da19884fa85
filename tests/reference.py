"""Slow, obvious resolvers, written from the rules and sharing no logic with the package."""

from itertools import combinations, product


def layer_offer(rows, column, target, scenario):
    offer = {}
    for wanted in (None, scenario):
        for row in rows:
            if row[column] == target and row["scenario"] == wanted:
                offer |= {field: row[field] for field in ("model", "effort") if row[field]}
    return offer


def harness(council, model):
    return council.providers[council.models[model]]


def resolve(council, rows, scenario, job, table=None, provider=None):
    tier = council.jobs[job].tier
    table = table or scenario
    if tier == "deterministic":
        nothing = dict.fromkeys(("model", "effort", "harness", "model_source", "effort_source"))
        return nothing | {"tier": tier, "source": "council-table", "cross_harness": False, "runnable": True}
    pick = council.picks.get((table, job))
    if pick:
        source = "council-table"
    elif table == "degraded":
        source = "degraded"
    else:
        source = "harness-default"
    cell = (pick or council.default)._asdict() | {"model_source": source, "effort_source": source}
    for layer, column, target in (("tier-override", "tier", tier), ("task-override", "job", job)):
        for field, value in layer_offer(rows, column, target, scenario).items():
            if not (provider and field == "model" and council.models[value] != provider):
                cell[field] = value
                cell[f"{field}_source"] = layer
                source = layer
    own = harness(council, cell["model"])
    anchor = harness(council, council.picks.get((table, council.anchor), council.default).model)
    crosses = tier == "light" and table != "degraded" and own != anchor
    runnable = table != "degraded" and own in council.scenarios[table].harnesses
    return cell | {"tier": tier, "harness": own, "source": source, "cross_harness": crosses, "runnable": runnable}


def by_set(rows):
    sets = {"defaults": []}
    for row in rows:
        sets.setdefault(row["override_set"], []).append(row)
    return sets


def sweep(council, rows):
    return [
        {"override_set": name, "scenario": scenario, "job": job} | resolve(council, own, scenario, job)
        for name, own in by_set(rows).items()
        for scenario in (*council.scenarios, "degraded")
        for job in council.jobs
    ]


def is_live(council, job):
    return council.jobs[job].tier != "deterministic" and council.jobs[job].live in (True, None)


def sweep_with_live(council, rows):
    return [cell | {"live": is_live(council, cell["job"])} for cell in sweep(council, rows)]


def seat(council, rows, scenario, spec):
    installed = council.scenarios[scenario].harnesses if scenario != "degraded" else set()
    cell = whole = resolve(council, rows, scenario, spec.job)
    status = "runs" if whole["runnable"] else spec.if_missing
    second = False
    if spec.provider:
        pinned = council.providers[spec.provider]
        table = next(name for name, s in council.scenarios.items() if s.harnesses == {pinned})
        cell = resolve(council, rows, scenario, spec.job, table, spec.provider)
        status = "runs" if cell["runnable"] else "fails"
        if pinned not in installed:
            status = "absent"
        second = pinned in installed and len(installed) > 1 and pinned != whole["harness"]
    fields = ("model", "effort", "harness", "source")
    picked = {field: None if status in ("absent", "falls-back") else cell[field] for field in fields}
    return picked | {"job": spec.job, "status": status, "second_opinion": second}


def ranked_matches(rules, context):
    def matches(rule):
        return all(
            value in context.get("skill", ()) if key == "skill" else context.get(key) == value
            for key, value in rule["selector"].items()
        )

    return sorted(
        filter(matches, rules), key=lambda rule: (-len(rule["selector"]), -rule.get("priority", 0), rule["id"])
    )


def every_context(values):
    """With every set of skills, and with each dimension also lacking."""
    skills = [
        list(chosen) for size in range(len(values["skill"]) + 1) for chosen in combinations(values["skill"], size)
    ]
    choices = {key: skills if key == "skill" else [*options, None] for key, options in values.items()}
    return [dict(zip(choices, chosen)) for chosen in product(*choices.values())]


def step_fates(council, rows, scenario, steps):
    """For each step: "never", "unavailable" or "asks", and its attempts."""
    fates = []
    for step in steps:
        if "seat" in step:
            spec = council.all_seats[step["seat"]]
            status = seat(council, rows, scenario, spec)["status"]
            fate = {"absent": "never", "runs": "asks"}.get(status, "unavailable")
            fates.append((fate, step.get("attempts", spec.attempts)))
        else:
            job = council.jobs[step["job"]]
            if job.rider or job.tier == "deterministic":
                fate = "never"
            elif resolve(council, rows, scenario, step["job"])["runnable"]:
                fate = "asks"
            else:
                fate = "unavailable"
            fates.append((fate, step.get("attempts", 1)))
    return fates


def is_blocked(step, ended):
    if any(ended[name] not in ("done", "not-needed") for name in step.get("needs", ())):
        return True
    return "needs_any" in step and all(ended[name] != "done" for name in step["needs_any"])


def every_run(steps, fates, ceiling, ended=None, calls=None, spent=0, chance=1.0):
    """Each way that a run can go: its chance, each step's outcome, and each step's calls."""
    ended = ended or {}
    calls = calls or {}
    if not chance:
        return
    if len(ended) == len(steps):
        yield chance, ended, calls
        return
    step = steps[len(ended)]
    fate, attempts = fates[len(ended)]
    gated = step.get("gated", True)
    failure = step.get("failure", 0)

    def tries(turn, attempt, made, odds):
        if turn == step.get("turns", 1):
            yield "done", made, odds
        elif attempt == attempts:
            yield "failed", made, odds
        elif gated and ceiling is not None and spent + made >= ceiling:
            yield "refused", made, odds
        else:
            yield from tries(turn + 1, 0, made + 1, odds * (1 - failure))
            yield from tries(turn, attempt + 1, made + 1, odds * failure)

    wanted = 0 if fate == "never" else step.get("chance", 1)
    if is_blocked(step, ended):
        ends = [("blocked", 0, wanted)]
    elif fate == "unavailable":
        ends = [(fate, 0, wanted)]
    else:
        ends = list(tries(0, 0, 0, wanted))
    for outcome, made, odds in [("not-needed", 0, 1 - wanted), *ends]:
        name = step["name"]
        yield from every_run(
            steps, fates, ceiling, ended | {name: outcome}, calls | {name: made}, spent + made * gated, chance * odds
        )
