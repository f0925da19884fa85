"""The report's sections for a council. However many sets there are, only their distinct rows are shown."""

from contextlib import suppress
from typing import Any

import pandas as pd

from councilsim.budgeting.budget import Budget
from councilsim.council.council import Council
from councilsim.council.overrides import Overrides
from councilsim.council.spec import DEFAULTS, DEGRADED
from councilsim.errors import InputError, counted, some
from councilsim.reporting.part import PREDICTION, Part
from councilsim.verbs import budget
from councilsim.views.blocks import Block, Grid, Picture, Table, Text, blocks_of, section
from councilsim.views.budget import headline, installed, of_defaults, without_sets
from councilsim.views.grouping import across_sets, joined, table_of

OVERRIDES = ["task-override", "tier-override"]
FIGURE_JOBS = 30


def _draw(figure: str, frame: pd.DataFrame, description: str) -> Picture:
    def draw() -> Any:
        from councilsim.views import figures

        return getattr(figures, figure)(frame)

    return Picture(draw, description)


def _of_set(frame: pd.DataFrame, name: str) -> pd.DataFrame:
    return frame[(frame["override_set"] == name) & (frame["scenario"] != DEGRADED)]


def _distinct(frame: pd.DataFrame, total: int, *columns: str) -> Table:
    """The distinct rows, commonest first, with those that differ only in the first column joined."""
    rows = sorted(across_sets(frame, columns, total), key=lambda row: -row["count"])
    return Table(table_of(joined(rows, columns[0]), *columns, "sets", one_set=total == 1))


def council_part(council: Council, overrides: Overrides, workload: Any) -> Part:
    total, scenario = len(overrides) + 1, council.fullest_scenario
    swept, seats = council.sweep(overrides), council.seats(overrides)
    overridden = swept[swept["source"].isin(OVERRIDES) & (swept["scenario"] != DEGRADED)]
    stopped = seats[~seats["status"].isin(["runs", "absent"]) & (seats["scenario"] != DEGRADED)]
    swept, seats = _of_set(council.sweep(), DEFAULTS), _of_set(seats, DEFAULTS)
    live = swept[swept["job"].isin(council.live_jobs)]
    models = of_defaults(live, scenario)["model"].value_counts().loc[lambda count: count > 0]

    summary = [
        f"The product has {counted(len(council.jobs), 'job')}. {len(council.model_jobs):,} use an AI model, and "
        f"{len(council.live_jobs):,} of those are live, meaning that a feature really asks for them.",
        f"Tables choose each job's model by what a machine has installed. With {installed(council, scenario)}, the "
        f"live jobs run on: {some((f'{model} ({count})' for model, count in models.items()), 8) or 'nothing'}.",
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
    summary.append(f"Some work cannot run: {some(failures)}." if len(stopped) else fine)
    sections = {
        "Assignments": _assignments(council, swept),
        "Precedence": _precedence(council, overrides, overridden),
        "Crossings": _crossings(council, overrides),
        "Seats": [
            Text("A seat is a place where a job really runs. A job can take several. These have no overrides."),
            Grid(seats, ("seat",)),
            *section("Seats that do not run", _distinct(stopped, total, "seat", "scenario", "model", "status")),
            *section("If a machine loses a provider", _losses(council)),
        ],
    }
    spending = None if workload is None else budget(council, workload, overrides)
    if spending is None:
        # A team's own council may not have the built-in workload's seats.
        with suppress(InputError):
            spending = budget(council, None, overrides)
    last: dict[str, list[Block]] = {
        "Budget": _budget(spending, scenario) if spending else [Text("No workload was given for this council.")]
    }
    assumptions = [
        PREDICTION,
        "Which jobs are live is the council's own data. In the built-in council it is model-labelled from call sites.",
        "Code that bypasses the council is not modelled, nor are faults in a settings file outside its routing.",
    ]
    if spending:
        summary.append(f"{headline(without_sets(spending)).text} This rests on assumed figures: see Budget.")
        assumptions.append("Budget figures rest on the assumptions listed under Budget.")
    return Part(
        summary, sections, last, assumptions, [*overrides.origins, *(spending.workload.origins if spending else ())]
    )


def _assignments(council: Council, swept: pd.DataFrame) -> list[Block]:
    own = swept.dropna(subset="model")
    own = own.assign(purpose=[council.jobs[job].label for job in own["job"]])
    is_live, by = own["job"].isin(council.live_jobs), ("job", "purpose", "tier")
    blocks: list[Block] = [Text("Each cell is a model and how hard it is asked to think, by what is installed.")]
    for title, jobs in (("Live jobs", own[is_live]), ("Jobs that no feature asks for yet", own[~is_live])):
        blocks += section(title, Grid(jobs, by))
    return blocks


def _precedence(council: Council, overrides: Overrides, overridden: pd.DataFrame) -> list[Block]:
    order = Text("An override of one job beats an override of its tier, which beats the table.")
    if not len(overridden):
        return [order, Text("No override takes effect, so the tables decide everything.")]
    busiest = overridden["override_set"].value_counts(sort=False).idxmax()
    shown = _of_set(council.sweep(overrides.select(str(busiest))), str(busiest))
    shown = shown[shown["job"].isin(council.live_jobs[:FIGURE_JOBS])]
    table = _distinct(overridden, len(overrides) + 1, "job", "scenario", "model", "effort", "source")
    return [
        order,
        table,
        _draw("precedence_grid", shown, "The winning layer for live jobs in the set that overrides most"),
    ]


def _crossings(council: Council, overrides: Overrides) -> list[Block]:
    if not {"light", "heavy"} <= {job.tier for job in council.jobs.values()}:
        return [Text("The council does not have both light and heavy jobs, so nothing can cross.")]
    frame, total = council.crossings(overrides), len(overrides) + 1
    own = frame[frame["override_set"] == DEFAULTS]
    wrong = _distinct(frame[frame["disagrees"]], total, "job", "scenario", "cross_harness", "really_crosses")
    return [
        Text(
            "A light job crosses when it runs on another provider's program than the main review does. "
            f"With no overrides, {counted(own['job'][own['really_crosses']].nunique(), 'light job')} can cross."
        ),
        _draw("light_jobs", own, "Light jobs by scenario and harness"),
        *section("Where the recorded flag disagrees with what really runs", wrong),
    ]


def _losses(council: Council) -> Table:
    losses = council.provider_loss().rename(columns={"lost": "harness lost"})
    return _distinct(losses, 1, "seat", "harness lost", "effect", "model_before", "model_after")


def _budget(spending: Budget, scenario: str) -> list[Block]:
    alone = without_sets(spending)
    ceilings = Budget.of(alone.plan, range(sum(alone.plan.most) + 2)).frame()
    verdict, table, *details = blocks_of(spending)
    return [
        verdict,
        table,
        _draw("call_distribution", of_defaults(alone.distribution(), scenario), "The chance of each number of calls"),
        _draw("refusals", ceilings, "The chance of a refusal under each ceiling"),
        _draw("cost_by_model", of_defaults(alone.calls_by("model"), scenario), "Expected cost by model"),
        *details,
    ]
