"""The council as a kind of policy: its files, options and commands. Whatever needs pandas is a lazy import."""

from pathlib import Path
from typing import NoReturn

lazy import pandas as pd

from councilsim.core.errors import InputError
from councilsim.core.file import DOCUMENTS, FileSource, PathLike
from councilsim.core.kind import Kind, ProjectTable, Reader, Source
from councilsim.core.nodes import Node
from councilsim.core.options import ONE_SET, REMOVE_JOB, RETIRE, Option, Options
from councilsim.policies.council.builtin import WORKLOADS
from councilsim.policies.council.commands import budget, roles, tables
from councilsim.review.cost.options import LEDGER, MAX_COST, TRAFFIC
lazy from councilsim.core.blocks import Grid
lazy from councilsim.policies.council.budget.workload import Workload
lazy from councilsim.policies.council.council import Council
lazy from councilsim.policies.council.draft import CouncilDraft
lazy from councilsim.policies.council.read.councils import built_in_council, council_in
lazy from councilsim.policies.council.read.hosts import fleet_of
lazy from councilsim.policies.council.read.workload import as_workload
lazy from councilsim.policies.council.views.grid import grid_of


def _draft_type() -> type:
    return CouncilDraft


def _grid_of(frame: pd.DataFrame) -> Grid | None:
    is_ours = {"scenario", "model", "effort", "source"} <= set(frame) and ("job" in frame or "seat" in frame)
    return grid_of(frame) if is_ours else None


def _fleet_of(file: Path) -> Path | None:
    return fleet_of(file)


def _read(source: Source, options: Options) -> Council:
    document = source.document() if source.file.suffix in DOCUMENTS else None
    return council_in(source.file, document, seeks_callers=not options.are_for_picks_alone)


def _built_in() -> Council:
    return built_in_council()


def _load_workload(given: Workload | PathLike, files: FileSource) -> Workload:
    return as_workload(given, files)


def _is_native(source: Source) -> bool:
    return not source.top_keys.isdisjoint(("council", "providers", "jobs"))


def _is_workload(source: Source) -> bool:
    return "steps" in source.top_keys


def _refuse_workload(source: Source, options: Options) -> NoReturn:
    name = source.file.name
    raise InputError(f"{name}: this is a workload, not a policy. Give it with --workload or cs.load_workload.")


OPTIONS = (
    ONE_SET,
    Option("scenario", "--scenario", "One scenario.", commands=("sweep", "seats", "simulate"), metavar="NAME"),
    Option("scenario", "--scenario", "For records that name no scenario.", commands=("diff", "replay"), metavar="NAME"),
    Option(
        "installed",
        "--installed",
        "The scenario of a host with these harnesses.",
        commands=("sweep", "seats"),
        metavar="A,B",
    ),
    Option("single_edits", "--single-edits", "Add a set for every edit of one pick.", commands=("sweep",)),
    Option(
        "grid",
        "--grid",
        "Add every model and effort for this tier or job.",
        commands=("sweep",),
        metavar="TARGET",
        repeats=True,
    ),
    Option(
        "workload",
        "--workload",
        f"A workload file, or one of: {', '.join(WORKLOADS)}.",
        commands=("diff", "report", "budget", "simulate", "measure"),
        metavar="FILE",
        is_path=True,
        built_in_names=WORKLOADS,
        load=_load_workload,
        in_project=True,
    ),
    LEDGER,
    TRAFFIC,
    MAX_COST,
    Option("add_job", "--add-job", "Council: add a job.", ("edit",), "JOB TIER", repeats=True),
    Option("pick", "--pick", "Council: set a pick.", ("edit",), "JOB SCENARIO MODEL EFFORT", repeats=True),
    RETIRE,
    REMOVE_JOB,
)

COUNCIL = Kind(
    "council",
    readers=(
        Reader((".ts",), "Rennet's model-council.ts", _read, sign=rb"\bconst\s+JOB_CATALOGUE\b"),
        Reader(
            DOCUMENTS, "a council, which starts with `council: 1`", _read, _is_native, sign=rb'(?m)(^|")council"?: *1\b'
        ),
        Reader(DOCUMENTS, "", _refuse_workload, _is_workload),
    ),
    options=OPTIONS,
    commands=(*tables.COMMANDS, *budget.COMMANDS, roles.ROLES),
    project_tables=(
        ProjectTable("jobs", {"live": lambda node: node.flag(True)}),
        ProjectTable("hosts", {"installed": Node.names}, was_always_so=True),
    ),
    built_in=_built_in,
    draft_type=_draft_type,
    grid_of=_grid_of,
    edit=tables.edit,
    fleet_of=_fleet_of,
)
