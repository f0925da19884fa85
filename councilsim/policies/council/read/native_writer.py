"""A council as plain data, in councilsim's own format."""

from typing import Any

from councilsim.policies.council.rules.spec import FAILS, Spec

VERSION = 1


def council_document(council: Spec) -> dict[str, Any]:
    def picks(job: str) -> dict[str, Any]:
        return {s: council.picks[s, job]._asdict() for s in council.scenarios if (s, job) in council.picks}

    def provider(name: str, harness: str) -> dict[str, Any]:
        models = [model for model, owner in council.models.items() if owner == name]
        vendor_ids = {model: council.vendor_ids[model] for model in models if model in council.vendor_ids}
        return {"harness": harness, "models": models} | _given(vendor_ids=vendor_ids)

    jobs = {
        name: _given(label=job.label, tier=job.tier, batching=job.batching, rider=job.rider or None, row=job.row)
        | _given(live=job.live, picks=picks(name))
        for name, job in council.jobs.items()
    }
    strays = {job: picks(job) for _, job in council.picks if job not in jobs}
    return _given(
        council=VERSION,
        efforts=list(council.efforts),
        providers={name: provider(name, harness) for name, harness in council.providers.items()},
        scenarios={
            name: _given(harnesses=sorted(s.harnesses), column=None if s.column == name else s.column)
            for name, s in council.scenarios.items()
        },
        default=council.default._asdict(),
        anchor=council.anchor,
        seats={
            name: _given(
                job=seat.job,
                attempts=None if seat.attempts == 1 else seat.attempts,
                if_missing=None if seat.if_missing == FAILS else seat.if_missing,
                provider=seat.provider,
            )
            for name, seat in council.declared_seats.items()
            if name in council.all_seats
        },
        roles={
            name: _given(job=role.job, label=role.label, shows={s: pick._asdict() for s, pick in role.shows.items()})
            for name, role in council.declared_roles.items()
        },
        jobs=jobs,
        stray_picks=strays,
    )


def _given(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value not in (None, "", {})}
