"""The role view: what a host's Model Mappings page shows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from councilsim.core.blocks import Block, Table
from councilsim.core.frames import categorical, frame_of, from_rows, key_columns, positions, records
from councilsim.core.precedence import ABSENT, first_present, only_where
from councilsim.policies.council.rules.layers import Layers
from councilsim.policies.council.rules.spec import FIELDS, SOURCES, Pick, Spec
from councilsim.policies.council.rules.tables import TABLE
from councilsim.render.result import Result

NULL_CELL = "—"


def role_frame(layers: Layers) -> pd.DataFrame:
    """Each role in each table scenario. A null cell has no model, effort or source."""
    spec, names = layers.tables.spec, layers.names
    roles, scenarios = spec.declared_roles, names.scenarios[:-1]
    cells = {column: values[:, :-1] for column, values in layers.cells([r.job for r in roles.values()]).items()}
    constants = [role.shows.get(scenario) for scenario in scenarios for role in roles.values()]
    shape = (len(scenarios), len(roles))
    shown = np.array([s in role.shows or not role.shows for s in scenarios for role in roles.values()], bool)
    shown = shown.reshape(shape)

    columns = {}
    for index, (field, own) in enumerate(zip(FIELDS, (names.models, names.efforts))):
        # A constant lives outside the tables, so it may name a model that they have dropped.
        values = tuple(dict.fromkeys([*own, *(pick[index] for pick in constants if pick)]))
        constant = positions((pick[index] if pick else None for pick in constants), values).reshape(shape)
        overridden = only_where(cells[f"{field}_source"] < TABLE, cells[field])
        value, _ = first_present((overridden, 0), (constant, 1), (cells[field], 2))
        columns[field] = categorical(only_where(shown, value), values)
    has_constant = np.array([pick is not None for pick in constants], bool).reshape(shape)
    source = np.where(shown, np.where(has_constant, np.minimum(cells["source"], TABLE), cells["source"]), ABSENT)
    jobs = positions((role.job for role in roles.values()), names.jobs)
    return frame_of(
        key_columns(override_set=layers.sets, scenario=scenarios, role=tuple(roles))
        | {"job": categorical(np.broadcast_to(jobs, source.shape), names.jobs)}
        | columns
        | {"source": categorical(source, SOURCES)}
    )


@dataclass(frozen=True, repr=False, eq=False)
class RoleView(Result):
    """One host's roles. With a `provider`, it displays in the two-column Dual and Single form."""

    spec: Spec
    cells: pd.DataFrame
    provider: str | None = None

    def frame(self) -> pd.DataFrame:
        return self.cells.copy()

    def pick(self, job: str, scenario: str) -> Pick | None:
        """What a cell shows, or None for a null cell."""
        cell = next(c for c in records(self.cells) if (c["job"], c["scenario"]) == (job, scenario))
        return Pick(cell["model"], cell["effort"]) if cell["model"] else None

    def columns(self) -> dict[str, str]:
        """Each column's heading and its scenario."""
        if self.provider is None:
            return {scenario: scenario for scenario in self.spec.scenarios}
        return {"Dual": self.spec.fullest_scenario, "Single": self.spec.scenario_alone(self.provider)}

    def table(self) -> pd.DataFrame:
        """A row for each role, with an em dash for a null cell."""
        text = {
            (cell["role"], cell["scenario"]): "{model} {effort} ({source})".format(**cell)
            if cell["model"]
            else NULL_CELL
            for cell in records(self.cells)
        }
        columns = self.columns()
        rows = [
            [role.label, role_id, role.job, *(text[role_id, scenario] for scenario in columns.values())]
            for role_id, role in self.spec.declared_roles.items()
        ]
        return from_rows(rows, ["role", "id", "job", *columns])

    def blocks(self) -> list[Block]:
        return [Table(self.table())]
