"""The report's sections for a council. However many sets there are, only their distinct rows are shown."""

import pandas as pd

from councilsim.core.blocks import Block, Format, Table, Text, section
from councilsim.core.errors import InputError
from councilsim.core.findings import DEFAULTS
from councilsim.core.grouping import across_sets, joined, table_of
from councilsim.core.policy import ReportPart
from councilsim.core.words import counted, first_few
from councilsim.policies.council.budget.budget import Budget, headline, of_defaults, without_sets
from councilsim.policies.council.budget.plan import Plan
from councilsim.policies.council.budget.workload import Workload
from councilsim.policies.council.read.workload import as_workload
from councilsim.policies.council.rules.crossings import crossings
from councilsim.policies.council.rules.layers import Layers
from councilsim.policies.council.rules.seats import provider_loss, seats_frame
from councilsim.policies.council.rules.spec import ABSENT_LEG, DEGRADED, HEAVY, LIGHT, RUNS, Spec
from councilsim.policies.council.rules.sweep import sweep
from councilsim.policies.council.rules.words import scenario_words
from councilsim.policies.council.views.change import OVERRIDE_LAYERS
from councilsim.policies.council.views.grid import grid_of
from councilsim.policies.council.views.pictures import picture

FIGURE_JOBS = 30
FORMATS: dict[str, Format] = {"model": "model", "model_before": "model", "model_after": "model", "source": "layer"}
ASSUMPTIONS = (
    "Which jobs are live is the council's own data. In the built-in council it is model-labelled from call sites.",
    "Code that bypasses the council is not modelled, nor are faults in a settings file outside its routing.",
)


def council_part(layers: Layers, workload: Workload | None) -> ReportPart:
    """What a report says of a council with its overrides."""
    council = layers.tables.spec
    no_overrides = Layers(layers.tables, None)
    table_picks = _of_set(sweep(no_overrides), DEFAULTS)
    overridden = _overridden_picks(layers)
    seats = seats_frame(layers)
    stopped = seats[~seats["status"].isin([RUNS, ABSENT_LEG]) & (seats["scenario"] != DEGRADED)]

    summary = [
        *_about_the_council(council, table_picks),
        *_about_the_sets(layers, overridden),
        _about_stopped_seats(stopped, layers.set_count),
    ]
    sections = {
        "Assignments": _assignments(council, table_picks),
        "Precedence": _precedence(layers, overridden),
        "Crossings": _crossings(layers),
        "Seats": [*_seats(seats, stopped, layers.set_count), *_losses(no_overrides)],
    }
    budget = _budget_of(layers, workload)
    if budget is None:
        no_budget: list[Block] = [Text("No workload was given for this council.")]
        return ReportPart(summary=summary, sections=sections, last={"Budget": no_budget}, assumptions=ASSUMPTIONS)
    return ReportPart(
        summary=[*summary, f"{headline(without_sets(budget)).text} This rests on assumed figures: see Budget."],
        sections=sections,
        last={"Budget": _budget(budget, council.fullest_scenario)},
        assumptions=[*ASSUMPTIONS, "Budget figures rest on the assumptions listed under Budget."],
        inputs=budget.workload.origins,
    )


def _of_set(frame: pd.DataFrame, name: str) -> pd.DataFrame:
    """One set's rows, in the scenarios that have a table."""
    return frame[(frame["override_set"] == name) & (frame["scenario"] != DEGRADED)]


def _overridden_picks(layers: Layers) -> pd.DataFrame:
    picks = sweep(layers)
    return picks[picks["source"].isin(OVERRIDE_LAYERS) & (picks["scenario"] != DEGRADED)]


def _distinct(frame: pd.DataFrame, set_count: int, columns: list[str]) -> Table:
    """The distinct rows, commonest first, with those that differ only in the first column joined."""
    rows = sorted(across_sets(frame, columns, set_count), key=lambda row: -row["count"])
    return Table(table_of(joined(rows, columns[0]), *columns, "sets", one_set=set_count == 1), formats=FORMATS)


def _about_the_council(council: Spec, table_picks: pd.DataFrame) -> list[str]:
    scenario = council.fullest_scenario
    live_picks = table_picks[table_picks["job"].isin(council.live_jobs)]
    job_counts = of_defaults(live_picks, scenario)["model"].value_counts()
    models = [f"{model} ({count})" for model, count in job_counts.items() if count > 0]
    return [
        f"The product has {counted(len(council.jobs), 'job')}. {len(council.model_jobs):,} use an AI model, and "
        f"{len(council.live_jobs):,} of those are live, meaning that a feature really asks for them.",
        f"Tables choose each job's model by what a machine has installed. With {scenario_words(council, scenario)}, "
        f"the live jobs run on: {first_few(models, 8) or 'nothing'}.",
    ]


def _about_the_sets(layers: Layers, overridden: pd.DataFrame) -> list[str]:
    if not len(layers.overrides):
        return []
    overriding = overridden["override_set"].nunique()
    return [
        f"This report covers {layers.overrides.description}, of which {overriding:,} override what the tables choose. "
        f"Each is called a set below, and the set {DEFAULTS} is the tables alone."
    ]


def _about_stopped_seats(stopped: pd.DataFrame, set_count: int) -> str:
    if stopped.empty:
        return "All live work can run on every machine that has a provider installed."
    rows = across_sets(stopped, ["seat", "scenario"], set_count)
    places = [f"{row['seat']} in {row['scenario']} (sets: {row['sets']})" for row in rows]
    return f"Some work cannot run: {first_few(places)}."


def _assignments(council: Spec, table_picks: pd.DataFrame) -> list[Block]:
    picks = table_picks.dropna(subset="model")
    is_live = picks["job"].isin(council.live_jobs)
    return [
        Text("Each cell is a model and how hard it is asked to think, by what is installed."),
        *section("Live jobs", grid_of(picks[is_live])),
        *section("Jobs that no feature asks for yet", grid_of(picks[~is_live])),
    ]


def _precedence(layers: Layers, overridden: pd.DataFrame) -> list[Block]:
    rule = Text("An override of one job beats an override of its tier, which beats the table.")
    if overridden.empty:
        return [rule, Text("No override takes effect, so the tables decide everything.")]
    busiest_set = str(overridden["override_set"].value_counts(sort=False).idxmax())
    picks = _of_set(sweep(Layers(layers.tables, layers.overrides.select(busiest_set))), busiest_set)
    live_picks = picks[picks["job"].isin(layers.tables.spec.live_jobs[:FIGURE_JOBS])]
    return [
        rule,
        _distinct(overridden, layers.set_count, ["job", "scenario", "model", "effort", "source"]),
        picture("precedence_grid", live_picks, "The winning layer for live jobs in the set that overrides most"),
    ]


def _crossings(layers: Layers) -> list[Block]:
    tiers = {job.tier for job in layers.tables.spec.jobs.values()}
    if LIGHT not in tiers or HEAVY not in tiers:
        return [Text("The council does not have both light and heavy jobs, so nothing can cross.")]
    frame = crossings(layers, layers.tables.spec.main_job)
    no_overrides = frame[frame["override_set"] == DEFAULTS]
    crossing_jobs = no_overrides["job"][no_overrides["really_crosses"]].nunique()
    wrong_flags = _distinct(
        frame[frame["disagrees"]],
        layers.set_count,
        ["job", "scenario", "cross_harness", "really_crosses"],
    )
    return [
        Text(
            "A light job crosses when it runs on another provider's program than the main review does. "
            f"With no overrides, {counted(crossing_jobs, 'light job')} can cross."
        ),
        picture("light_jobs", no_overrides, "Light jobs by scenario and harness"),
        *section("Where the recorded flag disagrees with what really runs", wrong_flags),
    ]


def _seats(seats: pd.DataFrame, stopped: pd.DataFrame, set_count: int) -> list[Block]:
    return [
        Text("A seat is a place where a job really runs. A job can take several. These have no overrides."),
        grid_of(_of_set(seats, DEFAULTS)),
        *section("Seats that do not run", _distinct(stopped, set_count, ["seat", "scenario", "model", "status"])),
    ]


def _losses(layers: Layers) -> list[Block]:
    losses = provider_loss(layers).rename(columns={"lost": "harness lost"})
    table = _distinct(losses, layers.set_count, ["seat", "harness lost", "effect", "model_before", "model_after"])
    return section("If a machine loses a provider", table)


def _budget_of(layers: Layers, workload: Workload | None) -> Budget | None:
    """The budget of the given workload, or else of the built-in one where that fits the council."""
    if workload is not None:
        return Budget.of(Plan(workload, layers))
    try:
        return Budget.of(Plan(as_workload(None), layers))
    except InputError:
        # A team's own council may not have the built-in workload's seats.
        return None


def _budget(budget: Budget, scenario: str) -> list[Block]:
    alone = without_sets(budget)
    most_calls = sum(alone.plan.most_calls)
    # From no allowance up to one more than any run can use.
    every_ceiling = Budget.of(alone.plan, range(most_calls + 2)).frame()
    verdict, table, *details = budget.blocks()
    return [
        verdict,
        table,
        picture("call_distribution", of_defaults(alone.distribution(), scenario), "The chance of each number of calls"),
        picture("refusals", every_ceiling, "The chance of a refusal under each ceiling"),
        picture("cost_by_model", of_defaults(alone.calls_by("model"), scenario), "Expected cost by model"),
        *details,
    ]
