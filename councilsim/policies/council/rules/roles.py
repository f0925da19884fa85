"""The role view: what a host's Model Mappings page shows.

A *role* is a job that a host's settings can override. Most show the job's own cells. A role with *constants* shows
those in place of the table's picks, and a *null cell* in each scenario for which it has none.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from councilsim.core.blocks import Block, Table, with_formats
from councilsim.core.frames import categorical, frame_of, from_rows, key_columns, positions, records
from councilsim.core.precedence import Codes, Flags, coalesce, only_where
from councilsim.policies.council.rules.formats import FORMATS
from councilsim.policies.council.rules.layers import Layers
from councilsim.policies.council.rules.spec import SOURCES, Pick, Spec
from councilsim.policies.council.rules.tables import TABLE, TABLE_SCENARIOS
from councilsim.render.result import Result

NULL_CELL = "—"


def role_frame(layers: Layers) -> pd.DataFrame:
    """A row for each set, table scenario and role, with its `job`, `model`, `effort` and `source`.

    A null cell has no model, effort or source.
    """
    names = layers.names
    role_ids = tuple(layers.tables.spec.declared_roles)
    roles = list(layers.tables.spec.declared_roles.values())

    # By table scenario and role.
    shape = (len(names.table_scenarios), len(roles))
    constants = [role.shows.get(scenario) for scenario in names.table_scenarios for role in roles]
    has_constant = np.array([pick is not None for pick in constants], bool).reshape(shape)
    is_shown = has_constant | np.array([not role.shows for role in roles], bool)

    # By set, table scenario and role.
    resolved = layers.cells([role.job for role in roles])
    cells = {column: values[:, TABLE_SCENARIOS] for column, values in resolved.items()}
    constant_models = [pick.model if pick else None for pick in constants]
    constant_efforts = [pick.effort if pick else None for pick in constants]
    model = _shown_field(cells["model"], cells["model_source"], names.models, constant_models, is_shown)
    effort = _shown_field(cells["effort"], cells["effort_source"], names.efforts, constant_efforts, is_shown)
    # A constant counts as the table's, even where the table has no pick.
    source = np.where(has_constant, np.minimum(cells["source"], TABLE), cells["source"])
    job = np.full(source.shape, positions((role.job for role in roles), names.jobs))
    return frame_of(
        {
            **key_columns(override_set=layers.sets, scenario=names.table_scenarios, role=role_ids),
            "job": categorical(job, names.jobs),
            "model": model,
            "effort": effort.as_ordered(),
            "source": categorical(only_where(is_shown, source), SOURCES),
        }
    )


def _shown_field(
    resolved: Codes,
    source: Codes,
    known: tuple[str, ...],
    constants: Sequence[str | None],
    is_shown: Flags,
) -> pd.Categorical:
    """The model or the effort that each cell shows: an override, or else a constant, or else the council's own."""
    # A constant lives outside the tables, so it may be a name that they have dropped. Such names come last.
    value_names = tuple(dict.fromkeys([*known, *filter(None, constants)]))
    constant = positions(constants, value_names).reshape(is_shown.shape)
    overridden = only_where(source < TABLE, resolved)
    return categorical(only_where(is_shown, coalesce(overridden, constant, resolved)), value_names)


@dataclass(frozen=True, repr=False, eq=False)
class RoleView(Result):
    """One host's roles, as its Model Mappings page shows them.

    Attributes:
        spec: The council.
        cells: The host's rows of `role_frame`.
        provider: The host's enabled provider. With one, the view has two columns, Dual and Single.
    """

    spec: Spec
    cells: pd.DataFrame
    provider: str | None = None

    def frame(self) -> pd.DataFrame:
        """A row for each cell: `override_set`, `scenario`, `role`, `job`, `model`, `effort` and `source`."""
        return with_formats(self.cells.copy(), FORMATS)

    def pick(self, job: str, scenario: str) -> Pick | None:
        """What a cell shows, or None for a null cell."""
        cell = next(cell for cell in records(self.cells) if cell["job"] == job and cell["scenario"] == scenario)
        return Pick(cell["model"], cell["effort"]) if cell["model"] else None

    def columns(self) -> dict[str, str]:
        """Each column's heading and its scenario."""
        if self.provider is None:
            return {scenario: scenario for scenario in self.spec.scenarios}
        return {"Dual": self.spec.fullest_scenario, "Single": self.spec.scenario_alone(self.provider)}

    def table(self) -> pd.DataFrame:
        """A row for each role, with an em dash for a null cell."""
        texts = {}
        for cell in records(self.cells):
            text = f"{cell['model']} {cell['effort']} ({cell['source']})" if cell["model"] else NULL_CELL
            texts[cell["role"], cell["scenario"]] = text
        columns = self.columns()
        rows = [
            [role.label, role_id, role.job, *(texts[role_id, scenario] for scenario in columns.values())]
            for role_id, role in self.spec.declared_roles.items()
        ]
        return from_rows(rows, ["role", "id", "job", *columns])

    def blocks(self) -> list[Block]:
        return [Table(self.table())]
