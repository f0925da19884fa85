"""The questions that only a council answers, and the loading of what they need."""

from collections.abc import Iterable

import pandas as pd

from councilsim.core.file import PathLike, as_path
from councilsim.core.frames import one_of
from councilsim.io.sources import case_files
from councilsim.policies.council.budget.budget import Budget
from councilsim.policies.council.budget.plan import Plan
from councilsim.policies.council.budget.simulate import Simulation
from councilsim.policies.council.budget.workload import Workload
from councilsim.policies.council.builtin import WORKLOADS
from councilsim.policies.council.council import Council, OverridesLike
from councilsim.policies.council.read.councils import as_council, built_in_council
from councilsim.policies.council.read.overrides import override_files, overrides_in
from councilsim.policies.council.read.workload import as_workload
from councilsim.policies.council.rules.overrides import Overrides
from councilsim.policies.council.settings import Settings
from councilsim.policies.council.views.grid import grid_of
from councilsim.render.result import Shown


def load_overrides(path: PathLike, rev: str | None = None, *, council: Council | None = None) -> Overrides:
    """Override sets from a document, a table, a host's settings file, or a folder of any of them.

    Names are checked when the sets meet a council. If the files have other faults, names are checked at once against
    `council`, by default the built-in one, so that one error lists everything.
    """
    files = case_files(path, rev, override_files)
    return overrides_in(files, [council or built_in_council()], guessed=council is None)


def load_settings(path: PathLike, council: Council | None = None) -> Settings:
    """A host's settings, to view and edit. A missing file reads as one with no overrides."""
    return Settings.read(as_path(path), as_council(council, "a settings file"))


def load_workload(path: PathLike = WORKLOADS[0]) -> Workload:
    """A workload file, or a built-in workload by name: first-review, later-round or pull-request."""
    return as_workload(path)


def budget(
    council: Council | PathLike,
    workload: Workload | PathLike | None = None,
    overrides: OverridesLike = None,
    ceilings: Iterable[int | None] | int | None = None,
) -> Budget:
    """Exact calls, refusals and cost. `ceilings` defaults to the workload's; in a list, None means no ceiling."""
    return Budget.of(Plan(as_workload(workload), as_council(council, "a budget").layers(overrides)), ceilings)


def simulate(
    council: Council | PathLike,
    workload: Workload | PathLike | None = None,
    overrides: OverridesLike = None,
    *,
    scenario: str | None = None,
    override_set: str | None = None,
    seed: int = 0,
    runs: int = 1,
) -> Simulation:
    """Seeded runs on one host, grant by grant. The scenario defaults to the one with the most harnesses."""
    council = as_council(council, "a simulation")
    plan = Plan(as_workload(workload), council.one_set(overrides, override_set))
    return Simulation.of(plan, council.scenario_named(scenario or council.fullest_scenario), seed, runs)


def patch(council: Council) -> str:
    """The edited picks of a council that was read from `model-council.ts`, as a patch for `git apply`."""
    from councilsim.policies.council.typescript.patch import patch as typescript_patch

    return typescript_patch(council)


def show_grid(frame: pd.DataFrame) -> Shown:
    """One set's sweep or seats, with a row for each job or seat and a column for each scenario."""
    by = ("seat",) if "seat" in frame else ("job", "tier")
    return Shown(grid_of(one_of(frame, "override_set"), by))
