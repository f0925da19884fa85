"""A council from the constants of `model-council.ts`. What the file does not hold comes from the built-in council."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace

from councilsim.core.errors import Problems, unknown_name
from councilsim.core.file import File
from councilsim.io.typescript.module import Module
from councilsim.io.typescript.syntax import readable
from councilsim.io.typescript.values import Null, Record, Slot, Value
from councilsim.models.efforts import EFFORTS
from councilsim.policies.council.council import Council
from councilsim.policies.council.rules.spec import TIERS, Job, Pick, Role, Scenario, Seat, TypeScript
from councilsim.policies.council.typescript.digest import OtherCode, combined

HARNESSES = "PROVIDER_HARNESS"
MODELS = "MODEL_PROVIDER"
CATALOGUE = "JOB_CATALOGUE"
TABLES = "ASSIGNMENT_TABLES"
DEFAULT = "DEFAULT_HARNESS_DEFAULT"
CONSTANTS = (HARNESSES, MODELS, CATALOGUE, TABLES, DEFAULT)
LARGEST_ROW = 10**9
# The type is erased before the file is evaluated, so it is read from the text.
EFFORT_TYPE = re.compile(r"""^(?:export )?type CouncilEffort =((?:\s*\|?\s*["']\w+["'])+)""", re.MULTILINE)


def read_typescript(file: File, built_in: Council, unlisted: Collection[str] = ()) -> Council:
    """The council that a file's tables hold once it has loaded. During an edit, picks may name the `unlisted`."""
    module = Module(file)
    constants = {name: module.constant(name, if_missing="Is this Rennet's model-council.ts?") for name in CONSTANTS}
    read = _Reader(module)
    harnesses = read.members(constants[HARNESSES], HARNESSES)
    owners = read.members(constants[MODELS], MODELS)
    catalogue = read.members(constants[CATALOGUE], CATALOGUE)
    tables = read.members(constants[TABLES], TABLES)

    providers = {name: read.text(slot, "a harness") for name, slot in harnesses.items()}
    models = {name: read.choice(slot, "provider", providers) for name, slot in owners.items()}
    jobs = {name: read.job(name, slot, built_in.jobs.get(name)) for name, slot in catalogue.items()}
    places: dict[tuple[str, ...], str] = {("job", name): module.where(slot.row) for name, slot in catalogue.items()}
    places["default",] = module.where(constants[DEFAULT].row)
    declared_efforts = _declared_efforts(file)
    possible_efforts = dict.fromkeys([*EFFORTS, *declared_efforts])
    possible_models = dict.fromkeys([*models, *unlisted])
    default = read.pick(constants[DEFAULT], possible_models, possible_efforts)

    alone = {f"{name}-only": Scenario(frozenset([harness]), f"{name}Only") for name, harness in providers.items()}
    possible = alone | dict(built_in.scenarios)
    picks = {}
    for scenario, table in tables.items():
        read.choice(Slot(scenario, table.row), "scenario", possible)
        for job, slot in read.members(table, f"the {scenario} table").items():
            picks[scenario, job] = read.pick(slot, possible_models, possible_efforts)
            places["pick", scenario, job] = module.where(slot.row)
            read.keep_harness(TABLES, repr((scenario, job)), slot)
    if not tables:
        read.fail(constants[TABLES], f"{TABLES} has no tables. Add one for each of: {', '.join(built_in.scenarios)}.")
    if not jobs:
        read.fail(constants[CATALOGUE], f"{CATALOGUE} has no jobs. Add them.")
    read.problems.raise_any()

    other_code = OtherCode(module, _table_constants(module, tables))
    # The default's harness follows its model, unless some code looks at the one that is written.
    if other_code.reads("harness") or other_code.spreads(DEFAULT):
        read.keep_harness(DEFAULT, "harness", constants[DEFAULT])
        written = read.unmodelled[DEFAULT]
        if default.model in models and written.get("harness") == providers[models[default.model]]:
            written["harness"] = "that of its model"
    declarations = other_code.declarations(read.unmodelled)
    missing_tables = tuple(name for name in built_in.scenarios if name not in tables)
    scenarios = {name: possible[name] for name in (*built_in.scenarios, *tables) if name in tables}
    efforts = {*built_in.efforts, *declared_efforts, *(pick.effort for pick in (default, *picks.values()))}
    council = replace(
        built_in,
        efforts=tuple(effort for effort in possible_efforts if effort in efforts),
        providers=providers,
        models=models,
        scenarios=scenarios,
        default=default,
        jobs=jobs,
        picks=picks,
        anchor=built_in.anchor if built_in.anchor in {*jobs, *(job for _, job in picks)} else None,
        vendor_ids={model: vendor_id for model, vendor_id in built_in.vendor_ids.items() if model in models},
        declared_seats=_seats(built_in, jobs, providers, scenarios),
        declared_roles=_roles(built_in, jobs, scenarios),
        places=places,
        origins=(file.origin,),
        typescript=TypeScript(
            file.path, file.data, combined(declarations), declarations, other_code.sees_order(), missing_tables
        ),
    )
    called = other_code.call_arguments() | other_code.constant_strings()
    return council.with_live(
        {job: True for job in council.model_jobs if job in called and jobs[job].live is False}, file.name
    )


def _declared_efforts(file: File) -> list[str]:
    """The efforts in the type `CouncilEffort`, if this file declares it. A word that no vendor uses ranks highest."""
    declared = EFFORT_TYPE.search(file.text())
    return re.findall(r"\w+", declared[1]) if declared else []


class _Reader:
    """Takes values as a council's parts. It collects every problem, and the data that a council has no place for."""

    def __init__(self, module: Module) -> None:
        self.module = module
        self.problems = Problems()
        self.unmodelled: dict[str, dict[str, Value]] = defaultdict(dict)

    def fail(self, slot: Slot, problem: str) -> None:
        self.problems.append(f"{self.module.where(slot.row)}: {problem}")

    def text(self, slot: Slot, what: str) -> str:
        if isinstance(slot.value, str):
            return readable(slot.value)
        self.fail(slot, f"{what} must be text. Write it out.")
        return ""

    def choice(self, slot: Slot, what: str, choices: Collection[str]) -> str:
        name = self.text(slot, what)
        if isinstance(slot.value, str) and name not in choices:
            self.fail(slot, unknown_name(what, name, choices))
        return name

    def members(self, slot: Slot, what: str) -> dict[str, Slot]:
        if isinstance(slot.value, Record):
            return {readable(key): member for key, member in slot.value.ordered().items()}
        self.fail(slot, f"{what} must be an object. Write it out.")
        return {}

    def fields(self, slot: Slot, what: str) -> dict[str, Slot]:
        """An object's members. Those that a helper wrote are placed at the row that called it."""
        row = slot.row
        return {
            key: member if row.start_byte <= member.row.start_byte < row.end_byte else Slot(member.value, row)
            for key, member in self.members(slot, what).items()
        }

    def pick(self, slot: Slot, models: Collection[str], efforts: Collection[str]) -> Pick:
        fields = self.fields(slot, "a pick")
        absent = Slot(None, slot.row)
        for key, member in fields.items():
            if key not in ("model", "effort", "harness"):
                self.fail(member, unknown_name("key", key, Pick._fields))
        model = self.choice(fields.get("model", absent), "model", models)
        return Pick(model, self.choice(fields.get("effort", absent), "effort", efforts))

    def keep_harness(self, constant: str, path: str, pick: Slot) -> None:
        if isinstance(pick.value, Record) and "harness" in pick.value.members:
            self.unmodelled[constant][path] = pick.value.members["harness"].value

    def job(self, name: str, slot: Slot, built_in: Job | None) -> Job:
        fields = self.fields(slot, "a job")
        absent = Slot(None, slot.row)
        id_key = "jobId" if "jobId" in fields else "id"
        rider_key = "sessionRider" if "sessionRider" in fields else "rider"
        job_id = self.text(fields.pop(id_key, absent), "a job's jobId or id")
        rider = fields.pop(rider_key, absent)
        if not isinstance(rider.value, bool):
            self.fail(rider, "a job's sessionRider or rider must be true or false. Write it out.")
        row = fields.get("row", absent)
        if row.value is not Null.NULL:
            fields.pop("row", None)
        job = Job(
            tier=self.choice(fields.pop("tier", absent), "tier", TIERS),
            label=self.text(fields.pop("label", absent), "label"),
            batching=self.text(fields.pop("batching", absent), "batching"),
            rider=rider.value is True,
            row=self._row_number(row),
            live=built_in.live if built_in else None,
        )
        # Other code can see how the keys are spelled, an id that is not the job's key, and whatever is left.
        unmodelled = self.unmodelled[CATALOGUE]
        unmodelled[f"spelled {id_key} and {rider_key}"] = True
        if job_id != name:
            unmodelled[repr((name, id_key))] = job_id
        unmodelled |= {repr((name, key)): member.value for key, member in fields.items()}
        return job

    def _row_number(self, slot: Slot) -> int | None:
        if isinstance(slot.value, float) and slot.value.is_integer() and abs(slot.value) <= LARGEST_ROW:
            return int(slot.value)
        if slot.value is not None and slot.value is not Null.NULL:
            self.fail(slot, "row must be a whole number. Write it out.")
        return None


def _table_constants(module: Module, tables: Mapping[str, Slot]) -> dict[str, list[str]]:
    """The five constants, and those that hold a scenario's table, each with the scenarios that it serves."""
    served: dict[Value, list[str]] = defaultdict(list)
    for scenario in sorted(tables):
        served[tables[scenario].value].append(scenario)
    return {name: served[value] for name, value in module.scope.values.items() if name in CONSTANTS or served[value]}


def _seats(
    built_in: Council, jobs: Collection[str], providers: Mapping[str, str], scenarios: Mapping[str, Scenario]
) -> dict[str, Seat]:
    """The built-in seats whose job the file has. A leg also needs a table for its provider alone."""
    installations = {scenario.harnesses for scenario in scenarios.values()}
    pinnable = {name for name, harness in providers.items() if frozenset([harness]) in installations}
    seats = built_in.declared_seats.items()
    return {name: seat for name, seat in seats if seat.job in jobs and seat.provider in (None, *pinnable)}


def _roles(built_in: Council, jobs: Collection[str], scenarios: Collection[str]) -> dict[str, Role]:
    """The built-in roles whose job the file has, with their constant cells for the scenarios that it has."""
    roles = {}
    for name, role in built_in.declared_roles.items():
        shows = {scenario: pick for scenario, pick in role.shows.items() if scenario in scenarios}
        # With no constant cell left, a role would wrongly show the tables' cells instead.
        if role.job in jobs and (shows or not role.shows):
            roles[name] = replace(role, shows=shows)
    return roles
