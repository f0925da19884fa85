"""The report's sections for a council. However many sets there are, only their distinct rows are shown."""

from contextlib import suppress

import pandas as pd

from councilsim.core.blocks import Block, Table, Text, section
from councilsim.core.errors import InputError
from councilsim.core.findings import DEFAULTS
from councilsim.core.policy import ReportPart
from councilsim.core.words import counted, first_few
from councilsim.policies.council.budget.budget import Budget, headline, installed, of_defaults, without_sets
from councilsim.policies.council.budget.plan import Plan
from councilsim.policies.council.budget.workload import Workload
from councilsim.policies.council.read.workload import as_workload
from councilsim.policies.council.rules.crossings import crossings
from councilsim.policies.council.rules.layers import Layers
from councilsim.policies.council.rules.seats import provider_loss, seats_frame
from councilsim.policies.council.rules.spec import DEGRADED, Spec
from councilsim.policies.council.rules.sweep import sweep
from councilsim.policies.council.views.grid import grid_of
from councilsim.policies.council.views.grouping import across_sets, joined, table_of
from councilsim.policies.council.views.pictures import picture

OVERRIDES = ["task-override", "tier-override"]
FIGURE_JOBS = 30


def _of_set(frame: pd.DataFrame, name: str) -> pd.DataFrame:
    return frame[(frame["override_set"] == name) & (frame["scenario"] != DEGRADED)]


def _distinct(frame: pd.DataFrame, total: int, *columns: str) -> Table:
    """The distinct rows, commonest first, with those that differ only in the first column joined."""
    rows = sorted(across_sets(frame, columns, total), key=lambda row: -row["count"])
    return Table(table_of(joined(rows, columns[0]), *columns, "sets", one_set=total == 1))


def council_part(layers: Layers, workload: Workload | None) -> ReportPart:
    """What a report says of a council with its overrides."""
    council = layers.tables.spec
    overrides = layers.overrides
    bare = Layers(layers.tables, None)
    total, scenario = len(overrides) + 1, council.fullest_scenario
    swept, seats = sweep(layers), seats_frame(layers)
    overridden = swept[swept["source"].isin(OVERRIDES) & (swept["scenario"] != DEGRADED)]
    stopped = seats[~seats["status"].isin(["runs", "absent"]) & (seats["scenario"] != DEGRADED)]
    swept, seats = _of_set(sweep(bare), DEFAULTS), _of_set(seats, DEFAULTS)
    live = swept[swept["job"].isin(council.live_jobs)]
    models = of_defaults(live, scenario)["model"].value_counts().loc[lambda count: count > 0]

    summary = [
        f"The product has {counted(len(council.jobs), 'job')}. {len(council.model_jobs):,} use an AI model, and "
        f"{len(council.live_jobs):,} of those are live, meaning that a feature really asks for them.",
        f"Tables choose each job's model by what a machine has installed. With {installed(council, scenario)}, the "
        f"live jobs run on: {first_few((f'{model} ({count})' for model, count in models.items()), 8) or 'nothing'}.",
    ]
    if len(overrides):
        changing = overridden["override_set"].nunique()
        summary.append(
            f"This report covers {overrides.description}, of which {changing:,} override what the tables choose. "
            f"Each is called a set below, and the set {DEFAULTS} is the tables alone."
        )
    failures = (
        f"{r['seat']} in {r['scenario']} (sets: {r['sets']})" for r in across_sets(stopped, ["seat", "scenario"], total)
    )
    fine = "All live work can run on every machine that has a provider installed."
    summary.append(f"Some work cannot run: {first_few(failures)}." if len(stopped) else fine)
    sections = {
        "Assignments": _assignments(council, swept),
        "Precedence": _precedence(layers, overridden),
        "Crossings": _crossings(layers),
        "Seats": [
            Text("A seat is a place where a job really runs. A job can take several. These have no overrides."),
            grid_of(seats, ("seat",)),
            *section("Seats that do not run", _distinct(stopped, total, "seat", "scenario", "model", "status")),
            *section("If a machine loses a provider", _losses(bare)),
        ],
    }
    spending = None if workload is None else Budget.of(Plan(workload, layers))
    if spending is None:
        # A team's own council may not have the built-in workload's seats.
        with suppress(InputError):
            spending = Budget.of(Plan(as_workload(None), layers))
    last: dict[str, list[Block]] = {
        "Budget": _budget(spending, scenario) if spending else [Text("No workload was given for this council.")]
    }
    assumptions = [
        "Which jobs are live is the council's own data. In the built-in council it is model-labelled from call sites.",
        "Code that bypasses the council is not modelled, nor are faults in a settings file outside its routing.",
    ]
    if spending:
        summary.append(f"{headline(without_sets(spending)).text} This rests on assumed figures: see Budget.")
        assumptions.append("Budget figures rest on the assumptions listed under Budget.")
    return ReportPart(summary, sections, last, assumptions, [*(spending.workload.origins if spending else ())])


def _assignments(council: Spec, swept: pd.DataFrame) -> list[Block]:
    own = swept.dropna(subset="model")
    own = own.assign(purpose=[council.jobs[job].label for job in own["job"]])
    is_live, by = own["job"].isin(council.live_jobs), ("job", "purpose", "tier")
    blocks: list[Block] = [Text("Each cell is a model and how hard it is asked to think, by what is installed.")]
    for title, jobs in (("Live jobs", own[is_live]), ("Jobs that no feature asks for yet", own[~is_live])):
        blocks += section(title, grid_of(jobs, by))
    return blocks


def _precedence(layers: Layers, overridden: pd.DataFrame) -> list[Block]:
    council = layers.tables.spec
    overrides = layers.overrides
    order = Text("An override of one job beats an override of its tier, which beats the table.")
    if not len(overridden):
        return [order, Text("No override takes effect, so the tables decide everything.")]
    busiest = overridden["override_set"].value_counts(sort=False).idxmax()
    shown = _of_set(sweep(Layers(layers.tables, overrides.select(str(busiest)))), str(busiest))
    shown = shown[shown["job"].isin(council.live_jobs[:FIGURE_JOBS])]
    table = _distinct(overridden, len(overrides) + 1, "job", "scenario", "model", "effort", "source")
    return [
        order,
        table,
        picture("precedence_grid", shown, "The winning layer for live jobs in the set that overrides most"),
    ]


def _crossings(layers: Layers) -> list[Block]:
    council = layers.tables.spec
    if not {"light", "heavy"} <= {job.tier for job in council.jobs.values()}:
        return [Text("The council does not have both light and heavy jobs, so nothing can cross.")]
    frame, total = crossings(layers), layers.set_count
    own = frame[frame["override_set"] == DEFAULTS]
    wrong = _distinct(frame[frame["disagrees"]], total, "job", "scenario", "cross_harness", "really_crosses")
    return [
        Text(
            "A light job crosses when it runs on another provider's program than the main review does. "
            f"With no overrides, {counted(own['job'][own['really_crosses']].nunique(), 'light job')} can cross."
        ),
        picture("light_jobs", own, "Light jobs by scenario and harness"),
        *section("Where the recorded flag disagrees with what really runs", wrong),
    ]


def _losses(layers: Layers) -> Table:
    losses = provider_loss(layers).rename(columns={"lost": "harness lost"})
    return _distinct(losses, 1, "seat", "harness lost", "effect", "model_before", "model_after")


def _budget(spending: Budget, scenario: str) -> list[Block]:
    alone = without_sets(spending)
    ceilings = Budget.of(alone.plan, range(sum(alone.plan.most) + 2)).frame()
    verdict, table, *details = spending.blocks()
    return [
        verdict,
        table,
        picture("call_distribution", of_defaults(alone.distribution(), scenario), "The chance of each number of calls"),
        picture("refusals", ceilings, "The chance of a refusal under each ceiling"),
        picture("cost_by_model", of_defaults(alone.calls_by("model"), scenario), "Expected cost by model"),
        *details,
    ]
