"""A council from the constants of `model-council.ts`. What the file does not hold comes from the built-in council."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from councilsim.council.council import Council
from councilsim.council.spec import TIERS, Job, Pick, Scenario, TypeScript
from councilsim.errors import Problems, unknown
from councilsim.formats.files import File
from councilsim.formats.typescript.evaluate import Members, Module, Value
from councilsim.formats.typescript.mutations import refuse_mutations
from councilsim.formats.typescript.syntax import digest

CONSTANTS = ("PROVIDER_HARNESS", "MODEL_PROVIDER", "JOB_CATALOGUE", "ASSIGNMENT_TABLES", "DEFAULT_HARNESS_DEFAULT")
KINDS = {str: "text", bool: "true or false", int: "a whole number", Members: "an object"}


class _Reader:
    def __init__(self, module: Module) -> None:
        self.module, self.problems = module, Problems()

    def fail(self, value: Value, problem: str) -> None:
        self.problems.append(f"{self.module.where(value.node)}: {problem}")

    def typed(self, value: Value, kind: type, what: str) -> Any:
        if type(value.data) is kind and not (isinstance(value.data, int) and abs(value.data) > 10**9):
            return value.data
        self.fail(value, f"{what} must be {KINDS[kind]}. Write it out.")
        return kind()

    def choice(self, value: Value, what: str, choices: Collection[str]) -> str:
        name = self.typed(value, str, what)
        if isinstance(value.data, str) and name not in choices:
            self.fail(value, unknown(what, name, choices))
        return name

    def members(self, value: Value, what: str, *keys: str) -> list[Value]:
        members = self.typed(value, Members, what)
        return [members.get(key, Value(None, value.node)) for key in keys]

    def pick(self, value: Value, models: Collection[str], efforts: Collection[str]) -> Pick:
        model, effort = self.members(value, "a pick", "model", "effort")
        for key, member in (value.data if isinstance(value.data, Members) else {}).items():
            if key not in ("model", "effort", "harness"):
                self.fail(member, unknown("key", key, Pick._fields))
        return Pick(self.choice(model, "model", models), self.choice(effort, "effort", efforts))

    def job(self, value: Value, known: Job | None) -> Job:
        tier, batching, rider, label, row = self.members(value, "a job", "tier", "batching", "rider", "label", "row")
        return Job(
            self.choice(tier, "tier", TIERS),
            self.typed(label, str, "label"),
            self.typed(batching, str, "batching"),
            self.typed(rider, bool, "rider"),
            None if row.data is None else self.typed(row, int, "row"),
            known.live if known else None,
        )


def read_typescript(file: File, built_in: Council) -> Council:
    module = Module(file)
    read = _Reader(module)
    constants = [module.constant(name) for name in CONSTANTS]
    refuse_mutations(module)
    harnesses, owners, catalogue, tables, _ = (read.typed(v, Members, name) for v, name in zip(constants, CONSTANTS))

    providers = {name: read.typed(value, str, "a harness") for name, value in harnesses.items()}
    models = {name: read.choice(value, "provider", providers) for name, value in owners.items()}
    jobs = {name: read.job(value, built_in.jobs.get(name)) for name, value in catalogue.items()}
    places: dict[tuple[str, ...], str] = {("job", name): module.where(value.node) for name, value in catalogue.items()}
    places["default",] = module.where(constants[-1].node)
    default = read.pick(constants[-1], models, built_in.efforts)

    alone = {f"{name}-only": Scenario(frozenset([harness]), f"{name}Only") for name, harness in providers.items()}
    possible = alone | dict(built_in.scenarios)
    picks = {}
    for scenario, table in tables.items():
        read.choice(Value(scenario, table.node), "scenario", possible)
        for job, value in read.typed(table, Members, f"the {scenario} table").items():
            picks[scenario, job] = read.pick(value, models, built_in.efforts)
            places["pick", scenario, job] = module.where(value.node)
    for scenario in built_in.scenarios.keys() - tables.keys():
        read.fail(constants[3], f"ASSIGNMENT_TABLES has no table for {scenario}. Add one.")
    if not jobs:
        read.fail(constants[2], "JOB_CATALOGUE has no jobs. Add them.")
    read.problems.raise_any()

    scenarios = dict(built_in.scenarios) | {name: possible[name] for name in tables}
    pinned = {name for name, harness in providers.items() if any(s.harnesses == {harness} for s in scenarios.values())}
    seats = built_in.declared_seats.items()
    return replace(
        built_in,
        providers=providers,
        models=models,
        scenarios=scenarios,
        default=default,
        jobs=jobs,
        picks=picks,
        anchor=built_in.anchor if built_in.anchor in {*jobs, *(job for _, job in picks)} else None,
        vendor_ids={model: vendor_id for model, vendor_id in built_in.vendor_ids.items() if model in models},
        declared_seats={name: seat for name, seat in seats if seat.job in jobs and seat.provider in (None, *pinned)},
        declared_roles={name: role for name, role in built_in.declared_roles.items() if role.job in jobs},
        places=places,
        origins=(file.origin,),
        typescript=TypeScript(file.path, file.data, digest(module.other_code())),
    )
