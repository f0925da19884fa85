"""councilsim's own council format."""

from collections.abc import Collection, Mapping

from councilsim.core.file import Origin
from councilsim.core.nodes import Node
from councilsim.policies.council.council import Council
from councilsim.policies.council.read.native_writer import VERSION
from councilsim.policies.council.rules.spec import (
    DEGRADED,
    DETERMINISTIC,
    FAILS,
    FALLS_BACK,
    FIELDS,
    SKIPPED,
    TIERS,
    Job,
    Pick,
    Role,
    Scenario,
    Seat,
)

REQUIRED = ("council", "efforts", "providers", "scenarios", "default", "jobs")
OPTIONAL = ("anchor", "seats", "roles", "stray_picks")


def read_council(root: Node, origin: Origin) -> Council:
    top = root.fields(REQUIRED, OPTIONAL)
    if top["council"].number(VERSION, 1, whole=True) > VERSION:
        top["council"].fail(f"this councilsim reads format {VERSION}. Upgrade it.")
    efforts = tuple(dict.fromkeys(effort.name() for effort in top["efforts"].items()))
    providers, models, vendor_ids = _providers(top["providers"])
    scenarios = _scenarios(top["scenarios"], providers.values())
    picks: dict[tuple[str, str], Pick] = {}
    places: dict[tuple[str, ...], str] = {("default",): top["default"].where}

    def pick(node: Node, known: Collection[str] | None = models) -> Pick:
        fields = node.fields(FIELDS)
        model = fields["model"].name() if known is None else fields["model"].choice("model", known)
        return Pick(model, fields["effort"].choice("effort", efforts))

    def by_scenario(node: Node) -> dict[str, Node]:
        for name, child in (entries := node.entries()).items():
            node.child(name, name, child.line).choice("scenario", scenarios)
        return entries

    def read_picks(job: str, node: Node) -> None:
        for scenario, child in by_scenario(node).items():
            picks[scenario, job], places["pick", scenario, job] = pick(child), child.where

    jobs = {}
    for name, node in _named(top["jobs"]).items():
        job = node.fields(["tier"], ["label", "batching", "rider", "row", "live", "picks"])
        tier, row = (job["tier"].choice("tier", TIERS), job["row"].number(None, whole=True, low=-(10**9), high=10**9))
        jobs[name] = Job(
            tier, job["label"].text(), job["batching"].text(), job["rider"].flag(False), row, job["live"].flag(None)
        )
        places["job", name] = node.where
        read_picks(name, job["picks"])
    for name, node in top["stray_picks"].entries().items():
        if name in jobs:
            node.fail(f"{name} is a job. Move these picks into it.")
        read_picks(name, node)

    roles = {}
    for name, node in _named(top["roles"]).items():
        role = node.fields(["job"], ["label", "shows"])
        # A role's constant may outlive its model, which check reports as a mismatch.
        shows = {scenario: pick(child, None) for scenario, child in by_scenario(role["shows"]).items()}
        roles[name] = Role(role["job"].choice("job", jobs), role["label"].text() or name, shows)
    anchor = top["anchor"].choice("job", {*jobs, *(job for _, job in picks)}) if top["anchor"].given else None
    seated = [name for name, job in jobs.items() if job.tier != DETERMINISTIC and not job.rider]
    seats = {name: _seat(node, seated, providers, scenarios) for name, node in _named(top["seats"]).items()}
    default = pick(top["default"]) if top["default"].value is not None else Pick("", "")
    for key, found in (("efforts", efforts), ("providers", models), ("scenarios", scenarios), ("jobs", jobs)):
        if top[key].value is not None and not found:
            top[key].fail("this is empty. Give at least one.")
    root.problems.raise_any()
    return Council(
        efforts, providers, models, scenarios, default, jobs, picks, anchor, vendor_ids, seats, roles, places, (origin,)
    )


def _named(node: Node) -> dict[str, Node]:
    return {node.child(name, name, child.line).name(): child for name, child in node.entries().items()}


def _providers(node: Node) -> tuple[dict[str, str], dict[str, str], dict[str, str]]:
    providers, models, vendor_ids = {}, {}, {}
    for provider, entry in _named(node).items():
        fields = entry.fields(["harness", "models"], ["vendor_ids"])
        providers[provider] = fields["harness"].name()
        for item in fields["models"].items():
            if (model := item.name()) in models:
                item.fail(f"the model {model!r} is listed twice. Keep one.")
            models[model] = provider
        for model, vendor_id in fields["vendor_ids"].entries().items():
            vendor_ids[fields["vendor_ids"].child(model, model).choice("model", models)] = vendor_id.name()
    return providers, models, vendor_ids


def _scenarios(node: Node, harnesses: Collection[str]) -> dict[str, Scenario]:
    scenarios: dict[str, Scenario] = {}
    entries = _named(node)
    for name, entry in entries.items():
        fields = entry.fields(["harnesses"], ["column"])
        installed = frozenset(item.choice("harness", harnesses) for item in fields["harnesses"].items())
        scenario = Scenario(installed, fields["column"].name() or name)
        if DEGRADED in (name, scenario.column) or not installed:
            entry.fail(
                f"a host with no harness is {DEGRADED}, which has no table. Give a name and harnesses of its own."
            )
        elif any(other.harnesses == installed for other in scenarios.values()):
            entry.fail("another scenario has the same harnesses, so no host could tell them apart. Keep one.")
        elif scenario.column in {*entries, *(other.column for other in scenarios.values())} - {name}:
            entry.fail(f"another scenario already goes by {scenario.column!r}. Choose another column.")
        scenarios[name] = scenario
    return scenarios


def _seat(node: Node, jobs: Collection[str], providers: Mapping[str, str], scenarios: Mapping[str, Scenario]) -> Seat:
    seat = node.fields(["job"], ["attempts", "if_missing", "provider"])
    provider = seat["provider"].choice("provider", providers) or None
    if provider and provider in providers and all(s.harnesses != {providers[provider]} for s in scenarios.values()):
        seat["provider"].fail(
            f"a leg runs from its provider's own table. Add a scenario with only {providers[provider]}."
        )
    return Seat(
        seat["job"].choice("job that can take a seat", jobs),
        seat["attempts"].number(1, 1, 100, whole=True),
        seat["if_missing"].choice("outcome", (FAILS, FALLS_BACK, SKIPPED)) or FAILS,
        provider,
    )
