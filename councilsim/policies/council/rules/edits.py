"""What-if edits. Each returns a new council and leaves the old one as it was."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from councilsim.core.errors import InputError, known_name
from councilsim.policies.council.rules.spec import DEGRADED, DETERMINISTIC, TIERS, Job, Pick, Spec

EDITED = "a what-if edit"


@dataclass(frozen=True, repr=False)
class Editable(Spec):
    def with_pick(
        self, job: str, scenario: str | None = None, model: str | None = None, effort: str | None = None
    ) -> Self:
        """Change a job's model, effort or both, in one scenario's table or in all of them."""
        job = known_name("model job", self.job_named(job), self.model_jobs)
        scenarios = [self.scenario_named(scenario)] if scenario else list(self.scenarios)
        if scenarios == [DEGRADED]:
            raise InputError("degraded has no table: it runs the harness default. Change that with with_default().")
        picks = {(s, job): self.amended(self.picks.get((s, job), self.default), model, effort) for s in scenarios}
        return self._with_picks(picks)

    def with_default(self, model: str | None = None, effort: str | None = None) -> Self:
        """Change the harness default."""
        default = self.amended(self.default, model, effort)
        return replace(self, default=default, places={**self.places, ("default",): EDITED})

    def with_job(
        self,
        job: str,
        tier: str,
        picks: Mapping[str, tuple[str, str]] | None = None,
        *,
        label: str = "",
        live: bool | None = None,
    ) -> Self:
        """Add a job, with a `(model, effort)` pick for each scenario."""
        if not isinstance(job, str) or not job.strip() or job in self.jobs:
            raise InputError(f"{job!r} cannot be a new job's id. Choose one that is not blank and not in use.")
        if known_name("tier", tier, TIERS) == DETERMINISTIC and picks:
            raise InputError(f"{job} is deterministic, so it takes no picks. Leave them out, or change its tier.")
        jobs = {**self.jobs, job: Job(tier, label, live=live)}
        council = replace(self, jobs=jobs, places={**self.places, ("job", job): EDITED})
        for scenario, pick in (picks or {}).items():
            if not isinstance(pick, tuple | list) or len(pick) != len(Pick._fields):
                raise InputError(f"the pick for {scenario} must be a pair, (model, effort), not {pick!r}.")
            council = council.with_pick(job, scenario, *pick)
        return council

    def without_job(self, job: str) -> Self:
        """Remove a job, with its picks, seats and role."""
        job = self.job_named(job)
        return replace(
            self,
            jobs={name: entry for name, entry in self.jobs.items() if name != job},
            picks={cell: pick for cell, pick in self.picks.items() if cell[1] != job},
            anchor=None if self.anchor == job else self.anchor,
            declared_seats={name: seat for name, seat in self.declared_seats.items() if seat.job != job},
            declared_roles={name: role for name, role in self.declared_roles.items() if role.job != job},
        )

    def with_model(self, model: str, provider: str, vendor_id: str | None = None) -> Self:
        """Add a model, so that picks and overrides can name it."""
        if not isinstance(model, str) or not model.strip() or model in self.models:
            raise InputError(f"{model!r} cannot be a new model's name. Choose one that is not blank and not in use.")
        models = {**self.models, model: known_name("provider", provider, self.providers)}
        return replace(self, models=models, vendor_ids={**self.vendor_ids, **({model: vendor_id} if vendor_id else {})})

    def retire(self, model: str, successor: str) -> Self:
        """Remove a model, and give its picks to another at the same efforts."""
        known_name("model", model, self.models)
        models = {name: provider for name, provider in self.models.items() if name != model}
        known_name("successor", successor, models)

        def moved(pick: Pick) -> Pick:
            return pick._replace(model=successor) if pick.model == model else pick

        council = self._with_picks({cell: moved(pick) for cell, pick in self.picks.items()})
        return replace(
            council.with_default(successor) if self.default.model == model else council,
            models=models,
            vendor_ids={name: vendor_id for name, vendor_id in self.vendor_ids.items() if name != model},
            declared_roles={
                name: replace(role, shows={scenario: moved(pick) for scenario, pick in role.shows.items()})
                for name, role in self.declared_roles.items()
            },
        )

    def amended(self, pick: Pick, model: str | None, effort: str | None) -> Pick:
        """A pick with the given fields replaced, and checked."""
        if model is None and effort is None:
            raise InputError("nothing to change. Give a model, an effort or both.")
        return Pick(
            known_name("model", pick.model if model is None else model, self.models),
            known_name("effort", pick.effort if effort is None else effort, self.efforts),
        )

    def _with_picks(self, picks: Mapping[tuple[str, str], Pick]) -> Self:
        edited: dict[tuple[str, ...], str] = {
            ("pick", *cell): EDITED for cell, pick in picks.items() if self.picks.get(cell) != pick
        }
        return replace(self, picks={**self.picks, **picks}, places={**self.places, **edited})
