"""What a report says of a council. Each section opens with its conclusion."""

import pandas as pd

from councilsim.core.blocks import BAD, Block, Fold, Format, Items, Table, Text, Tile
from councilsim.core.errors import InputError
from councilsim.core.findings import DEFAULTS
from councilsim.core.frames import records
from councilsim.core.grouping import across_sets, joined, table_of
from councilsim.core.policy import ReportPart
from councilsim.core.words import counted, dollars, first_few, with_and
from councilsim.policies.council.budget.budget import Budget, headline, of_defaults, without_sets
from councilsim.policies.council.budget.plan import Plan
from councilsim.policies.council.budget.workload import Workload
from councilsim.policies.council.read.workload import as_workload
from councilsim.policies.council.review.run import CouncilRun
from councilsim.policies.council.rules.crossings import crossings
from councilsim.policies.council.rules.layers import Layers
from councilsim.policies.council.rules.overrides import host_noun
from councilsim.policies.council.rules.seats import provider_loss, seats_frame
from councilsim.policies.council.rules.spec import ABSENT_LEG, DEGRADED, RUNS, Spec
from councilsim.policies.council.rules.words import scenario_words
from councilsim.policies.council.views.grid import grid_of
from councilsim.policies.council.views.pictures import picture
from councilsim.review.diff_view import folded, other_names

FORMATS: dict[str, Format] = {"model": "model", "model_before": "model", "model_after": "model"}
MOST_GROUPS = 6
ASSUMPTIONS = (
    "Which jobs are live is the council's own data. In the built-in council it is model-labelled from call sites.",
    "Code that bypasses the council is not modelled, nor are faults in a settings file outside its routing.",
)


def council_part(layers: Layers, workload: Workload | None) -> ReportPart:
    """What a report says of a council with its overrides."""
    council = layers.tables.spec
    seats = seats_frame(layers)
    can_happen = CouncilRun(layers).judged()[seats["override_set"].cat.codes, seats["scenario"].cat.codes]
    stopped = seats[~seats["status"].isin([RUNS, ABSENT_LEG]) & (seats["scenario"] != DEGRADED) & can_happen]
    overrides = _overrides_by_host(layers)

    tiles = [Tile("Live jobs", f"{len(council.live_jobs):,}", f"of {len(council.model_jobs):,} that take a model")]
    jobs = stopped["job"].unique().tolist()
    tiles.append(
        Tile("Work that cannot run", counted(len(jobs), "job"), first_few(jobs, 2), BAD)
        if jobs
        else Tile("Work that cannot run", "None")
    )
    if overrides:
        count = f"{sum(map(bool, overrides.values())):,} of {len(overrides):,}"
        tiles.append(Tile(f"{host_noun(layers.overrides).capitalize()}s with overrides", count))
    summary = [_who_runs_what(council), _about_stopped_seats(council, stopped, layers.set_count)]
    sections = {
        "Hosts": _hosts(overrides, host_noun(layers.overrides)),
        "Seats": _seats(layers, seats, stopped),
        "Crossings": _crossings(layers),
    }

    budget = _budget_of(layers, workload)
    if budget is None:
        return ReportPart(summary, sections, tiles=tiles, assumptions=ASSUMPTIONS)
    alone = without_sets(budget)
    (totals,) = records(of_defaults(alone.frame(), council.fullest_scenario))
    label = f"Cost of a run, with {scenario_words(council, council.fullest_scenario)}"
    return ReportPart(
        summary,
        sections,
        tiles=[*tiles, Tile(label, dollars(totals["expected_cost"]), "on assumed tokens")],
        last={"Budget": _budget(budget, alone)},
        assumptions=[*ASSUMPTIONS, "Budget figures rest on the assumptions listed under Budget."],
        inputs=budget.workload.origins,
    )


def _who_runs_what(council: Spec) -> str:
    scenario = council.fullest_scenario
    counts = pd.Series(
        [council.picks.get((scenario, job), council.default).model for job in council.live_jobs]
    ).value_counts()
    models = [f"{model} ({count})" for model, count in counts.items()]
    return (
        f"With {scenario_words(council, scenario)}, the {counted(len(council.live_jobs), 'job')} that a feature really "
        f"asks for run on {first_few(models, 8) or 'nothing'}."
    )


def _about_stopped_seats(council: Spec, stopped: pd.DataFrame, set_count: int) -> str:
    if stopped.empty:
        return "All live work can run wherever a provider is installed."
    places = []
    for row in across_sets(stopped, ["seat", "scenario"], set_count):
        hosts = "" if row["first"] == 0 else f" (on {row['sets']})"
        places.append(f"{row['seat']} with {scenario_words(council, row['scenario'])}{hosts}")
    return f"Some work cannot run: {first_few(places)}."


def _overrides_by_host(layers: Layers) -> dict[str, list[str]]:
    """Each set's overrides that take effect, in words."""
    council = layers.tables.spec
    hosts: dict[str, list[str]] = {host: [] for host in layers.overrides.sets.tolist()}
    scenarios = [f" with {scenario_words(council, name)}" for name in layers.names.scenarios]
    entries = records(layers.overrides.frame().iloc[layers.active])
    for entry, scenario in zip(entries, layers.coded.scenario[layers.active].tolist()):
        target = entry["job"] or f"every {entry['tier']} job"
        pick = " ".join(filter(None, (entry["model"], entry["effort"])))
        hosts[entry["override_set"]].append(f"{target} → {pick}{scenarios[scenario] if scenario >= 0 else ''}")
    return hosts


def _hosts(overrides: dict[str, list[str]], noun: str) -> list[Block]:
    """Every host is named, so that it can be found where no script runs."""
    if not overrides:
        return []
    alike: dict[tuple[str, ...], list[str]] = {}
    for host, own in overrides.items():
        alike.setdefault(tuple(sorted(own)), []).append(host)
    items = [
        [f"{first_few(hosts)}: {'; '.join(own) or 'no override takes effect'}.", *other_names(hosts)]
        for own, hosts in sorted(alike.items(), key=lambda group: (not group[0], -len(group[1])))
    ]
    overriding = sum(map(bool, overrides.values()))
    conclusion = f"Of {counted(len(overrides), noun)}, {overriding:,} override what the tables choose."
    return [
        Text(conclusion),
        Items(items) if len(items) <= MOST_GROUPS else Fold(f"What each {noun} overrides", [Items(items, len(items))]),
    ]


def _distinct(frame: pd.DataFrame, set_count: int, columns: list[str]) -> Table:
    """The distinct rows, commonest first, with those that differ only in the first column joined."""
    rows = sorted(across_sets(frame, columns, set_count), key=lambda row: -row["count"])
    return Table(table_of(joined(rows, columns[0]), *columns, "sets", one_set=set_count == 1), formats=FORMATS)


def _seats(layers: Layers, seats: pd.DataFrame, stopped: pd.DataFrame) -> list[Block]:
    council = layers.tables.spec
    if seats.empty:
        return []
    grid = grid_of(seats[(seats["override_set"] == DEFAULTS) & (seats["scenario"] != DEGRADED)])
    grid = grid._replace(columns={name: scenario_words(council, name) for name in grid.columns})
    losses = provider_loss(Layers(layers.tables, None)).rename(columns={"lost": "harness lost"})
    tables = {
        "Seats that do not run": _distinct(stopped, layers.set_count, ["seat", "scenario", "model", "status"]),
        "If a host loses a provider": _distinct(
            losses, 1, ["seat", "harness lost", "effect", "model_before", "model_after"]
        ),
    }
    return [
        Text(
            f"{_about_stopped_seats(council, stopped, layers.set_count)} "
            "A seat is a place where a job runs, and a job can have several."
        ),
        Fold("Every seat, with no overrides", [grid]),
        *(Fold(title, [table]) for title, table in tables.items() if len(table.frame)),
    ]


def _crossings(layers: Layers) -> list[Block]:
    """A council with no anchor has not asked about crossings."""
    council = layers.tables.spec
    if council.anchor is None:
        return []
    frame = crossings(layers, council.main_job)
    if not frame["really_crosses"].any():
        return []
    no_overrides = frame[frame["override_set"] == DEFAULTS]
    crossing = no_overrides[no_overrides["really_crosses"]]
    scenarios = [f"with {scenario_words(council, name)}" for name in crossing["scenario"].unique()]
    conclusion = f"With no overrides, no light job runs on another provider's harness than {council.main_job} does."
    if scenarios:
        live = crossing["job"][crossing["live"]].nunique()
        conclusion = (
            f"{counted(crossing['job'].nunique(), 'light job')} ({live:,} live) can run on another provider's harness "
            f"than {council.main_job} does, {with_and(scenarios)}. That work then depends on two providers."
        )
    blocks: list[Block] = [
        Text(conclusion),
        picture("light_jobs", no_overrides, "Light jobs against the harness of the heavy work"),
    ]
    if frame["disagrees"].any():
        wrong = _distinct(
            frame[frame["disagrees"]], layers.set_count, ["job", "scenario", "cross_harness", "really_crosses"]
        )
        blocks.append(Fold("Where the recorded flag disagrees with what really runs", [wrong]))
    return blocks


def _budget_of(layers: Layers, workload: Workload | None) -> Budget | None:
    """The budget of the given workload, or else of the built-in one where that fits the council."""
    if workload is not None:
        return Budget.of(Plan(workload, layers))
    try:
        return Budget.of(Plan(as_workload(None), layers))
    except InputError:
        # A team's own council may not have the built-in workload's seats.
        return None


def _budget(budget: Budget, alone: Budget) -> list[Block]:
    _, totals, *details = budget.blocks()
    return [
        Text(f"{headline(alone).text} This rests on the assumed figures of {budget.workload.name}."),
        picture("allowance", alone, "How a run's allowance is spent, step by step"),
        Fold("By scenario and host", [totals]),
        *folded(details),
    ]
