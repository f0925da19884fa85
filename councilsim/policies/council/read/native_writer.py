"""A council as plain data, in councilsim's own format. Whatever has its default value is left out."""

from collections.abc import Mapping

from councilsim.policies.council.rules.spec import FAILS, Pick, Role, Scenario, Seat, Spec

VERSION = 1

Document = dict[str, object]


def council_document(council: Spec) -> Document:
    """What `cs.save` writes for a council, and `read_council` reads back."""
    stray_jobs = [job for _, job in council.picks if job not in council.jobs]
    seats = {name: seat for name, seat in council.declared_seats.items() if name in council.all_seats}
    return _without_blanks(
        council=VERSION,
        efforts=list(council.efforts),
        providers={name: _provider(council, name) for name in council.providers},
        scenarios={name: _scenario(name, scenario) for name, scenario in council.scenarios.items()},
        default=council.default._asdict(),
        anchor=council.anchor,
        seats={name: _seat(seat) for name, seat in seats.items()},
        roles={name: _role(role) for name, role in council.declared_roles.items()},
        jobs={name: _job(council, name) for name in council.jobs},
        stray_picks={job: _picks_of(council, job) for job in stray_jobs},
    )


def _provider(council: Spec, name: str) -> Document:
    models = [model for model, provider in council.models.items() if provider == name]
    document: Document = {"harness": council.providers[name], "models": models}
    vendor_ids = {model: council.vendor_ids[model] for model in models if model in council.vendor_ids}
    if vendor_ids:
        document["vendor_ids"] = vendor_ids
    return document


def _scenario(name: str, scenario: Scenario) -> Document:
    return _without_blanks(
        harnesses=sorted(scenario.harnesses),
        column=None if scenario.column == name else scenario.column,
    )


def _seat(seat: Seat) -> Document:
    return _without_blanks(
        job=seat.job,
        attempts=None if seat.attempts == 1 else seat.attempts,
        if_missing=None if seat.if_missing == FAILS else seat.if_missing,
        provider=seat.provider,
    )


def _role(role: Role) -> Document:
    return _without_blanks(job=role.job, label=role.label, shows=_as_plain_picks(role.shows))


def _job(council: Spec, name: str) -> Document:
    job = council.jobs[name]
    return _without_blanks(
        label=job.label,
        tier=job.tier,
        batching=job.batching,
        rider=job.rider or None,
        row=job.row,
        live=job.live,
        picks=_picks_of(council, name),
    )


def _picks_of(council: Spec, job: str) -> Document:
    scenarios = [scenario for scenario in council.scenarios if (scenario, job) in council.picks]
    return _as_plain_picks({scenario: council.picks[scenario, job] for scenario in scenarios})


def _as_plain_picks(picks: Mapping[str, Pick]) -> Document:
    return {scenario: pick._asdict() for scenario, pick in picks.items()}


def _without_blanks(**values: object) -> Document:
    return {key: value for key, value in values.items() if value not in (None, "", {})}
