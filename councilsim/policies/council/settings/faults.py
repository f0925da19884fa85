"""Models and efforts in a host's settings that its council lacks."""

from collections.abc import Sequence
from typing import NamedTuple

from councilsim.core.blocks import BAD, Block, Items, Text
from councilsim.core.errors import unknown_name
from councilsim.core.frames import records
from councilsim.policies.council.rules.names import HOST_DROPS_FILE
from councilsim.policies.council.rules.overrides import Overrides
from councilsim.policies.council.rules.spec import Spec


class Fault(NamedTuple):
    """A cell's model or effort that the council lacks. One is enough for the host to drop the whole file."""

    job: str
    scenario: str
    field: str
    message: str


def faults_in(overrides: Overrides, council: Spec) -> tuple[Fault, ...]:
    """The faults in one host's overrides. The host does not check a column that is no scenario's."""
    scenario_by_column = {scenario.column: name for name, scenario in council.scenarios.items()}
    choices_by_field = {"model": tuple(council.models), "effort": council.efforts}
    faults = []
    for position, cell in enumerate(records(overrides.frame())):
        scenario = scenario_by_column.get(cell["scenario"])
        if scenario is None:
            continue
        for field, choices in choices_by_field.items():
            if cell[field] is not None and cell[field] not in choices:
                (where,) = overrides.where([position])
                message = f"{where}: {unknown_name(field, cell[field], choices)} {HOST_DROPS_FILE}"
                faults.append(Fault(cell["job"], scenario, field, message))
    return tuple(faults)


def fault_blocks(faults: Sequence[Fault]) -> list[Block]:
    """A warning that lists the faults, or nothing if there are none."""
    if not faults:
        return []
    warning = Text("The host runs on the tables alone, until these cells are set or reset.", BAD)
    return [warning, Items([[fault.message] for fault in faults])]
