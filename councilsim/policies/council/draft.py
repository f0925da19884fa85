"""What-if edits to a council and its overrides."""

from dataclasses import replace
from pathlib import Path
from statistics import mode
from typing import Self

from councilsim.core.blocks import WARN, Block, Text
from councilsim.core.errors import InputError, known_name
from councilsim.core.frames import records
from councilsim.core.words import first_few
from councilsim.io.editing.rewrite import Rewrite
from councilsim.io.git import Repository
from councilsim.policies.council.council import Council
from councilsim.policies.council.review.run import CouncilRun
from councilsim.policies.council.rules.layers import Layers
from councilsim.policies.council.rules.override_edits import Override, what_is_said, with_override, with_successor
from councilsim.policies.council.rules.overrides import Overrides, as_overrides
from councilsim.policies.council.rules.spec import DEGRADED, HEAVY, LIGHT
from councilsim.policies.council.rules.succession import succession
from councilsim.policies.council.rules.words import scenario_words
from councilsim.policies.council.typescript.callers import TEST_FILE
from councilsim.policies.council.write.council import council_rewrites
from councilsim.policies.council.write.overrides import override_rewrites
from councilsim.review.draft import Draft, Edit
lazy from councilsim.policies.council.typescript.models import lines_listing


class CouncilDraft(Draft[Council]):
    """A draft of a council. It adds `with_pick` and `with_job`."""

    def with_pick(
        self,
        job: str,
        scenario: str,
        model: str | None = None,
        effort: str | None = None,
        host: str | None = None,
    ) -> Self:
        """Give a job, or every job of a tier, another model, effort or both in one scenario.

        Args:
            job: A job, or the tier `light` or `heavy`.
            scenario: The scenario.
            model: The new model. By default it stays.
            effort: The new effort. By default it stays.
            host: The host or override set to make the edit for. By default it is made in the table, for everyone.

        Example:
            >>> draft = cs.load_project("data").draft().with_pick("lens-draft", "claude-only", "gpt-5.5")
            >>> draft.diff.outcome
            'unsafe'
        """
        council = self.policy
        is_a_tier = job in (LIGHT, HEAVY) and job not in council.jobs
        job = job if is_a_tier else known_name("model job", council.job_named(job), council.model_jobs)
        scenario = council.scenario_named(scenario)
        # This refuses an unknown model or effort, and an edit that gives neither.
        council.amended(council.default, model, effort)

        overrides = self.overrides
        if host is not None:
            wanted = Override(host, job if is_a_tier else None, None if is_a_tier else job, scenario, model, effort)
            overrides = with_override(as_overrides(overrides), council, self._as_its_set_takes_it(wanted))
        else:
            for each in [name for name, own in council.jobs.items() if own.tier == job] if is_a_tier else [job]:
                council = council.with_pick(each, scenario, model, effort)

        subject = f"every {job} job" if is_a_tier else job
        pick = " ".join(filter(None, (model, effort)))
        words = f"{subject} → {pick}, with {scenario_words(council, scenario)}" + (f", on {host}" if host else "")
        place = {"job": job, "scenario": scenario, "host": host}
        return self._then(Edit(words, "with_pick", place, {"model": model, "effort": effort}), council, overrides)

    def with_job(self, job: str, tier: str) -> Self:
        """Add a `job` of some `tier`, which gets the default until it is given picks."""
        edit = Edit(f"add the {tier} job {job}", "with_job", {"job": job}, {"tier": tier})
        council = self.policy.with_job(job, tier)
        # The TypeScript has a type for how a job is batched, so it gets the way that most of its tier have.
        ways = [each.batching for each in self.policy.jobs.values() if each.tier == tier]
        if council.typescript and ways:
            council = replace(council, jobs={**council.jobs, job: replace(council.jobs[job], batching=mode(ways))})
        return self._then(edit, council, self.overrides)

    def still_to_do(self) -> list[Block]:
        if self.policy.typescript is None or not self.retired or self.still_naming.empty:
            return []
        own = Path(self.policy.typescript.path)
        root = (Repository.around(own) or Repository(own.parent)).root
        places = [
            f"{file}, line {line}"
            for file, model in dict.fromkeys((row["file"], row["model"]) for row in records(self.still_naming))
            if file.endswith(own.suffix) and root / file != own.resolve() and not TEST_FILE.search(file)
            for line in lines_listing(str(root / file), model, self.policy.models)
        ]
        sentence = f"Still to do: other code lists the models, and must be edited too. See {first_few(places)}."
        return [Text(sentence, WARN)] if places else []

    @property
    def models(self) -> list[str]:
        return list(self.policy.models)

    def retire(self, model: str, successor: str) -> Self:
        council = self.policy.retire(model, successor)
        old, new = succession(self.policy, model, successor)
        overrides = None if self.overrides is None else with_successor(self.overrides, old, new)
        words = f"{old} → {new}, everywhere"
        if new not in self.policy.models:
            words += f" ({new} is new, and goes to {council.models[new]})"
        retired = (*self.retired, old, self.policy.vendor_ids.get(old, old))
        edit = Edit(words, "retire", {"model": old}, {"successor": new})
        return self._then(edit, council, overrides, retired=retired)

    @property
    def layers(self) -> Layers:
        """The edited council under the edited overrides."""
        run = self.diff.change.after
        assert isinstance(run, CouncilRun)
        return run.layers

    def can_override(self, host: str, job: str) -> bool:
        """Whether an override of a job or a tier would count for a host or a set. Hosts heed those of roles alone."""
        return not self._is_a_host(host) or any(role.job == job for role in self.policy.declared_roles.values())

    def _is_a_host(self, name: str) -> bool:
        overrides = as_overrides(self.overrides)
        return bool(overrides.hosts[overrides.sets.get_loc(known_name("host or override set", name, overrides.sets))])

    def _as_its_set_takes_it(self, wanted: Override) -> Override:
        """A host's settings have a name of their own for each scenario."""
        if not self._is_a_host(wanted.override_set):
            return wanted
        if not self.can_override(wanted.override_set, wanted.job or "") or wanted.scenario == DEGRADED:
            roles = ", ".join(role.job for role in self.policy.declared_roles.values()) or "no job"
            raise InputError(
                f"a host would ignore this override. Its settings reach {roles}, in the tables' scenarios."
            )
        return wanted._replace(scenario=self.policy.scenarios[wanted.scenario or ""].column)

    def _are_alike(self, some_overrides: Overrides | None, others: Overrides | None) -> bool:
        return some_overrides is others or what_is_said(some_overrides).equals(what_is_said(others))

    def _policy_rewrites(self) -> list[Rewrite]:
        before = self.start.side.policy
        assert isinstance(before, Council)
        rewrites = council_rewrites(self.start.files[0], before, self.policy)
        self.start.read_back(rewrites, self.policy)
        return rewrites

    def _override_rewrites(self, path: str) -> list[Rewrite]:
        return override_rewrites(path, as_overrides(self.start.side.cases), self.overrides, self.policy)
