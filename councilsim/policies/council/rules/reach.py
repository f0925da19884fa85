"""Which overrides take effect, and why the others do not."""

from typing import NamedTuple

import numpy as np

from councilsim.core.frames import look_up
from councilsim.core.precedence import ABSENT, Codes, Flags
from councilsim.policies.council.rules.names import Coded
from councilsim.policies.council.rules.overrides import Overrides
from councilsim.policies.council.rules.tables import Tables


class Reach(NamedTuple):
    """What becomes of each entry. `Layers` has these attributes too, and says what they mean."""

    voiding: Flags
    voided: Flags
    orphaned: Flags
    undispatched: Flags
    active: Codes


def reach_of(tables: Tables, overrides: Overrides, coded: Coded) -> Reach:
    """Sort out the entries that take no effect: a side of a diff lacks their names, or a host passes them over."""
    is_what_if = ~coded.from_host
    has_scenario = coded.scenario != ABSENT
    lacks_value = _names_a_lacking_value(tables, coded)

    voiding = coded.from_host & has_scenario & lacks_value
    is_set_voided = np.zeros(len(overrides), bool)
    is_set_voided[overrides.owner[voiding]] = True
    voided = is_set_voided.take(overrides.owner)

    breaks_a_what_if = is_what_if & (lacks_value | _names_a_lost_column(tables, overrides))
    orphaned = ~voided & (_names_a_lacking_cell(tables, coded) | breaks_a_what_if)

    is_read = ~(voided | orphaned | coded.misspelt)
    host_applies_it = _names_a_role(tables, coded) & has_scenario
    undispatched = is_read & coded.from_host & ~host_applies_it
    return Reach(
        voiding=voiding,
        voided=voided,
        orphaned=orphaned,
        undispatched=undispatched,
        active=np.flatnonzero(is_read & ~undispatched),
    )


def _names_a_lacking_value(tables: Tables, coded: Coded) -> Flags:
    """By entry, whether its model or effort is in the vocabulary but not in this council."""
    lacks_model = tables.harness == ABSENT
    lacks_effort = np.array([effort not in tables.spec.efforts for effort in tables.names.efforts], bool)
    return _is_among(coded.model, lacks_model) | _is_among(coded.effort, lacks_effort)


def _names_a_lacking_cell(tables: Tables, coded: Coded) -> Flags:
    """By entry, whether its job or scenario is in the vocabulary but not in this council."""
    lacks_job = tables.tier == ABSENT
    lacks_scenario = ~tables.has_scenario
    return _is_among(coded.job, lacks_job) | _is_among(coded.scenario, lacks_scenario)


def _names_a_lost_column(tables: Tables, overrides: Overrides) -> Flags:
    """By entry, whether it calls its scenario by a settings column which only the other side of a diff has."""
    known_here = {*tables.names.scenarios, *(scenario.column for scenario in tables.spec.scenarios.values())}
    lost = {column.casefold() for column in tables.names.columns if column not in known_here}
    written = overrides.column("scenario")
    is_lost = np.array([name.casefold() in lost for name in written.categories.tolist()], bool)
    return _is_among(written.codes, is_lost)


def _names_a_role(tables: Tables, coded: Coded) -> Flags:
    """By entry, whether its job is one that a host's settings can override."""
    role_jobs = {role.job for role in tables.spec.declared_roles.values()}
    is_role = np.array([job in role_jobs for job in tables.names.jobs], bool)
    return _is_among(coded.job, is_role)


def _is_among(codes: Codes, flagged: Flags) -> Flags:
    """Whether each code is one of the flagged ones, which `ABSENT` never is."""
    return look_up(flagged, codes, absent=False)
