"""The words for each thing that can be wrong with one override."""

from typing import NamedTuple

from councilsim.core.errors import NEAR_MISS, nearest
from councilsim.core.findings import ERROR, NOTE, WARNING
from councilsim.policies.council.review.table_checks import NOT_INSTALLED
from councilsim.policies.council.rules.spec import Spec

IGNORED_OVERRIDE = "ignored-override"
SETTINGS_VOIDED = "settings-voided"


class Written(NamedTuple):
    """An override in the words that findings use, such as `the light tier`, `every scenario` and `haiku low`."""

    target: str
    scenario: str
    model: str
    pick: str

    def __str__(self) -> str:
        return f"The override of {self.target} in {self.scenario} to {self.pick}"


class Fault(NamedTuple):
    """The part of a finding that is the same for like overrides, whichever set and file they are in."""

    code: str
    severity: str
    message: str
    example: str
    remedy: str


def undispatched(override: Written, spec: Spec) -> Fault:
    """A host passes over it, since its job is no role's or its column is unknown."""
    role_jobs = [role.job for role in spec.declared_roles.values()]
    if override.target in role_jobs:
        columns = [scenario.column for scenario in spec.scenarios.values()]
        message = f"The host ignores {override.target}'s column {override.scenario!r}."
        remedy = f"Name the column one of: {', '.join(columns)}."
    else:
        guess = _job_meant_by(override.target, role_jobs, spec)
        message = f"The host ignores the override of {override.target} in {override.scenario}: it is not a role's job."
        remedy = f"Did you mean {guess}?" if guess else f"Remove it. Settings reach only: {', '.join(role_jobs)}."
    return Fault(
        code=IGNORED_OVERRIDE,
        severity=WARNING,
        message=message,
        example=f"{override.target} does not get {override.pick} from it.",
        remedy=remedy,
    )


def _job_meant_by(name: str, role_jobs: list[str], spec: Spec) -> str | None:
    if name in spec.declared_roles:
        return spec.declared_roles[name].job
    if name in spec.jobs:
        return None
    return nearest(name, role_jobs, NEAR_MISS)


def voiding(override: Written) -> Fault:
    """It names a model or an effort that the council lacks, so its host refuses the whole settings file."""
    return Fault(
        code=SETTINGS_VOIDED,
        severity=ERROR,
        message=(
            f"A settings file gives {override.target} {override.pick}, which this council lacks, "
            "so its host drops the whole file."
        ),
        example="Every role on that host goes back to the tables, with no notice.",
        remedy=(
            f"Keep {override.model or override.pick} in the council, "
            "or move these hosts off it with councilsim roles set."
        ),
    )


def orphaned(override: Written) -> Fault:
    """It names something that this side of a diff lacks."""
    return Fault(
        code="orphaned-override",
        severity=WARNING,
        message=f"{override} names something that this council lacks.",
        example=f"It is left out, so {override.target} does not get {override.pick}.",
        remedy="Update the override, or remove it.",
    )


def deterministic(override: Written) -> Fault:
    """Its target calls no model."""
    return Fault(
        code=IGNORED_OVERRIDE,
        severity=WARNING,
        message=f"{override} does nothing: deterministic jobs call no model.",
        example=f"{override.target} gets no model.",
        remedy="Remove it.",
    )


def hidden(override: Written) -> Fault:
    """Other overrides in its set beat it everywhere."""
    return Fault(
        code=IGNORED_OVERRIDE,
        severity=WARNING,
        message=f"{override} does nothing: other overrides in its set hide it completely.",
        example=f"No job gets {override.pick} from it.",
        remedy="Remove it, or the overrides that hide it.",
    )


def not_installed(override: Written, spec: Spec, scenario: str, remedy: str) -> Fault:
    """Its model cannot run in `scenario`. The `remedy` names those that can."""
    return Fault(
        code=NOT_INSTALLED,
        severity=ERROR,
        message=(
            f"An override puts {override.target} on {override.model}, which needs {spec.harness_of(override.model)}. "
            f"That harness is not installed in {scenario}."
        ),
        example=f"In the scenario {scenario}, {override.target} resolves to {override.model} and cannot run.",
        remedy=f"{remedy} Or limit the override to other scenarios.",
    )


def repeating_the_table(override: Written) -> Fault:
    """It gives only what the tables would."""
    return Fault(
        code="pins-default",
        severity=NOTE,
        message=f"{override} repeats the table.",
        example=f"If the table changes, {override.target} stays on {override.pick}.",
        remedy="Unless the pin is meant, remove it, and see with a diff that no seat or other layer relied on it.",
    )


def missing_from_the_role_view(override: Written) -> Fault:
    """It takes effect, but its host's settings page does not show it."""
    return Fault(
        code="hidden-override",
        severity=WARNING,
        message=f"{override} takes effect, but the host's view of its roles shows only a dash there.",
        example=f"In the scenario {override.scenario}, {override.target} gets {override.pick}.",
        remedy=f"Clear it with councilsim roles reset SETTINGS {override.target} {override.scenario}.",
    )
