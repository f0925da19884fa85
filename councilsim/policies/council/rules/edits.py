"""What-if edits. Each returns a new council and leaves the old one as it was."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Self

from councilsim.core.errors import InputError, known_name
from councilsim.core.findings import WHAT_IF
from councilsim.policies.council.rules.spec import DEGRADED, DETERMINISTIC, TIERS, Job, Pick, Spec
from councilsim.policies.council.rules.succession import provider_for, succession


@dataclass(frozen=True, repr=False)
class Editable(Spec):
    """The edits of a `Council`."""

    def with_pick(
        self,
        job: str,
        scenario: str | None = None,
        model: str | None = None,
        effort: str | None = None,
    ) -> Self:
        """Change what a table gives a job: its model, its effort or both.

        Args:
            job: The job's id, or its role's.
            scenario: The scenario whose table changes. By default, all of them do.
            model: The new model. By default it stays.
            effort: The new effort. By default it stays.

        Returns:
            A new council.

        Example:
            >>> cs.load().with_pick("lens-draft", "both", effort="low").picks["both", "lens-draft"]
            Pick(model='opus-4.8', effort='low')
        """
        job = known_name("model job", self.job_named(job), self.model_jobs)
        scenarios = [self.scenario_named(scenario)] if scenario else list(self.scenarios)
        if scenarios == [DEGRADED]:
            raise InputError("degraded has no table: it runs the harness default. Change that with with_default().")
        picks = {}
        for name in scenarios:
            current = self.picks.get((name, job), self.default)
            picks[name, job] = self.amended(current, model, effort)
        return self._with_picks(picks)

    def with_default(self, model: str | None = None, effort: str | None = None) -> Self:
        """Change the harness default, which a job gets where no table has a pick for it.

        Args:
            model: The new model. By default it stays.
            effort: The new effort. By default it stays.

        Returns:
            A new council.

        Example:
            >>> cs.load().with_default("haiku").default
            Pick(model='haiku', effort='medium')
        """
        default = self.amended(self.default, model, effort)
        return replace(self, default=default, places={**self.places, ("default",): WHAT_IF})

    def with_job(
        self,
        job: str,
        tier: str,
        picks: Mapping[str, tuple[str, str]] | None = None,
        *,
        label: str = "",
        live: bool | None = None,
    ) -> Self:
        """Add a job.

        Args:
            job: Its id.
            tier: `light`, `heavy` or `deterministic`.
            picks: Its `(model, effort)` by scenario. Where it has none, it gets the harness default.
            label: What it is for, in a few words.
            live: Whether a feature really asks for it. By default that is unknown, and it counts as live.

        Returns:
            A new council.

        Example:
            >>> council = cs.load().with_job("triage", "light", {"both": ("haiku", "low")})
            >>> council.explain("triage", "both").model, council.explain("triage", "claude-only").source
            ('haiku', 'harness-default')
        """
        _require_new(job, self.jobs, "a new job's id")
        known_name("tier", tier, TIERS)
        if tier == DETERMINISTIC and picks:
            raise InputError(f"{job} is deterministic, so it takes no picks. Leave them out, or change its tier.")
        jobs = {**self.jobs, job: Job(tier, label, live=live)}
        council = replace(self, jobs=jobs, places={**self.places, ("job", job): WHAT_IF})
        for scenario, pick in (picks or {}).items():
            if not isinstance(pick, tuple | list) or len(pick) != len(Pick._fields):
                raise InputError(f"the pick for {scenario} must be a pair, (model, effort), not {pick!r}.")
            council = council.with_pick(job, scenario, *pick)
        return council

    def without_job(self, job: str) -> Self:
        """Remove a job, with its picks, seats and role.

        Args:
            job: The job's id, or its role's.

        Returns:
            A new council.

        Example:
            >>> "chunk-titles" in cs.load().without_job("chunk-titles").jobs
            False
        """
        job = self.job_named(job)
        return replace(
            self,
            jobs={name: entry for name, entry in self.jobs.items() if name != job},
            picks={(scenario, name): pick for (scenario, name), pick in self.picks.items() if name != job},
            anchor=None if self.anchor == job else self.anchor,
            declared_seats={name: seat for name, seat in self.declared_seats.items() if seat.job != job},
            declared_roles={name: role for name, role in self.declared_roles.items() if role.job != job},
        )

    def with_model(self, model: str, provider: str, vendor_id: str | None = None) -> Self:
        """Add a model, so that picks and overrides can name it.

        Args:
            model: Its name in the council.
            provider: One of the council's providers.
            vendor_id: The vendor's own name for it, by which it is priced and known in a ledger.

        Returns:
            A new council.

        Example:
            >>> cs.load().with_model("opus-5", "claude").models["opus-5"]
            'claude'
        """
        _require_new(model, self.models, "a new model's name")
        models = {**self.models, model: known_name("provider", provider, self.providers)}
        vendor_ids = dict(self.vendor_ids)
        if vendor_id:
            vendor_ids[model] = vendor_id
        return replace(self, models=models, vendor_ids=vendor_ids)

    def retire(self, model: str, successor: str) -> Self:
        """Remove a model, and give its picks to another at the same efforts. A draft's `retire` moves overrides too.

        Args:
            model: The model that goes.
            successor: The model that takes its place. A new one goes to the provider that has its maker's models, or
                else to the provider of the one that goes.

        Returns:
            A new council.

        Example:
            >>> council = cs.load().retire("opus-4.8", "opus-5")
            >>> council.picks["both", "lens-draft"], council.models["opus-5"]
            (Pick(model='opus-5', effort='high'), 'claude')
        """
        model, successor = succession(self, model, successor)
        provider = self.models.get(successor) or provider_for(self, model, successor)
        # A new model stands where the old one did.
        models = {
            successor if name == model else name: provider if name == model else own
            for name, own in self.models.items()
            if name != model or successor not in self.models
        }

        def moved(pick: Pick) -> Pick:
            return Pick(successor, pick.effort) if pick.model == model else pick

        council = replace(self._with_picks({cell: moved(pick) for cell, pick in self.picks.items()}), models=models)
        if self.default.model == model:
            council = council.with_default(successor)
        roles = {
            name: replace(role, shows={scenario: moved(pick) for scenario, pick in role.shows.items()})
            for name, role in self.declared_roles.items()
        }
        vendor_ids = {name: vendor_id for name, vendor_id in self.vendor_ids.items() if name != model}
        # The roles' constants are not in `model-council.ts`, so no edit of that file moves them.
        return replace(council, vendor_ids=vendor_ids, declared_roles=self.declared_roles if self.typescript else roles)

    def amended(self, pick: Pick, model: str | None, effort: str | None) -> Pick:
        """A pick with the given fields replaced, and checked."""
        if model is None and effort is None:
            raise InputError("nothing to change. Give a model, an effort or both.")
        return Pick(
            known_name("model", pick.model if model is None else model, self.models),
            known_name("effort", pick.effort if effort is None else effort, self.efforts),
        )

    def _with_picks(self, picks: Mapping[tuple[str, str], Pick]) -> Self:
        places = dict(self.places)
        for (scenario, job), pick in picks.items():
            if self.picks.get((scenario, job)) != pick:
                places["pick", scenario, job] = WHAT_IF
        return replace(self, picks={**self.picks, **picks}, places=places)


def _require_new(name: object, in_use: Collection[str], purpose: str) -> None:
    if not isinstance(name, str) or not name.strip() or name in in_use:
        raise InputError(f"{name!r} cannot be {purpose}. Choose one that is not blank and not in use.")
