"""Findings about a council's own tables: rows that are missing, never used, or cannot run."""

from collections.abc import Iterator

from councilsim.core.findings import ERROR, WARNING, Finding
from councilsim.models.sellers import MAKER_OF_HARNESS, maker_of
from councilsim.policies.council.rules.spec import Spec

# These two codes each say why a job cannot run.
NOT_INSTALLED = "not-installed"
MISSING_PICK = "missing-pick"


def table_findings(spec: Spec) -> Iterator[Finding]:
    """What is wrong with the tables, whatever the overrides are."""
    model_jobs = set(spec.model_jobs)
    for (scenario, job), pick in spec.picks.items():
        if job not in model_jobs:
            yield _stray_pick(spec, scenario, job)
        elif not _can_run(spec, pick.model, scenario):
            yield _not_installed(spec, scenario, job)

    for job in spec.model_jobs:
        for scenario in spec.scenarios:
            if (scenario, job) not in spec.picks:
                yield _missing_pick(spec, scenario, job)

    for model, provider in spec.models.items():
        makers = {MAKER_OF_HARNESS.get(provider), maker_of(spec.vendor_ids.get(model, model))}
        if makers == {"anthropic", "openai"}:
            yield _wrong_provider(spec, model)

    if spec.typescript is not None:
        for scenario in spec.typescript.missing_tables:
            yield _missing_table(spec, scenario)


def installed_remedy(spec: Spec, scenario: str) -> str:
    """Advice that names the models which can run in a scenario."""
    models = [model for model in spec.models if _can_run(spec, model, scenario)]
    if not models:
        return f"Give {scenario} a model it can run."
    return f"In {scenario}, pick one of: {', '.join(models)}."


def _can_run(spec: Spec, model: str, scenario: str) -> bool:
    return spec.harness_of(model) in spec.scenarios[scenario].harnesses


def _wrong_provider(spec: Spec, model: str) -> Finding:
    is_picked = any(pick.model == model for pick in spec.picks.values())
    state = "picked, and listed" if is_picked else "listed"
    return Finding(
        code="wrong-provider",
        severity=ERROR if is_picked else WARNING,
        message=f"{model} is {state} under {spec.models[model]}, which runs another maker's models.",
        where=spec.name,
        subject=model,
        example=f"Its jobs are sent to {spec.harness_of(model)}.",
        remedy="List it under its own maker's provider. If that harness is set up to reach it, accept this.",
        certain=not is_picked,
    )


def _stray_pick(spec: Spec, scenario: str, job: str) -> Finding:
    reason = "is deterministic" if job in spec.jobs else "is not in the catalogue"
    return Finding(
        code="stray-pick",
        severity=WARNING,
        message=f"The {scenario} table has a row for {job}, which {reason}.",
        where=spec.pick_place(scenario, job),
        subject=job,
        example=f"{spec.picks[scenario, job]} is never used.",
        remedy="Remove the row, or correct the job's id or tier.",
    )


def _not_installed(spec: Spec, scenario: str, job: str) -> Finding:
    pick = spec.picks[scenario, job]
    return Finding(
        code=NOT_INSTALLED,
        severity=ERROR,
        message=(
            f"The {scenario} table puts {job} on {pick.model}, which needs {spec.harness_of(pick.model)}. "
            "That harness is not installed there."
        ),
        where=spec.pick_place(scenario, job),
        subject=job,
        example=f"In the scenario {scenario}, {job} resolves to {pick} and cannot run.",
        remedy=installed_remedy(spec, scenario),
        scenario=scenario,
    )


def _missing_pick(spec: Spec, scenario: str, job: str) -> Finding:
    outcome = f"In the scenario {scenario} it gets the harness default, {spec.default}"
    if not _can_run(spec, spec.default.model, scenario):
        outcome += ", which cannot run there"
    return Finding(
        code=MISSING_PICK,
        severity=ERROR,
        message=f"The {scenario} table has no row for {job}.",
        where=spec.place("job", job),
        subject=job,
        example=f"{outcome}.",
        remedy=f"Add a pick for {job} to the {scenario} table.",
        scenario=scenario,
    )


def _missing_table(spec: Spec, scenario: str) -> Finding:
    return Finding(
        code=MISSING_PICK,
        severity=ERROR,
        message=f"ASSIGNMENT_TABLES has no table for {scenario}.",
        where=spec.name,
        subject=scenario,
        example=f"In the scenario {scenario}, the resolver fails for every model job.",
        remedy=f"Add a table for {scenario}.",
        scenario=scenario,
    )
