"""What-if edits to a router and its overrides."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from councilsim.core.errors import InputError, known_name
from councilsim.core.file import TABLES, File, suffix_of
from councilsim.io.editing.rewrite import Rewrite
from councilsim.io.examples import path_named
from councilsim.io.files import read_file
from councilsim.policies.router.read.native import as_items
from councilsim.policies.router.retirement import Retirement
from councilsim.policies.router.router import CandidatesLike, Router
from councilsim.policies.router.rules.candidates import Candidates, list_in_words
from councilsim.policies.router.rules.lists import OverrideSets
from councilsim.policies.router.views.grid import short_name
from councilsim.policies.router.write.litellm import edited_config, masked_config
from councilsim.policies.router.write.litellm_retirement import with_successor
from councilsim.policies.router.write.native import native_rewrite
from councilsim.policies.router.write.table import override_rewrites, table_rewrite
from councilsim.review.draft import Draft, Edit

# A config's edited files, and the router that LiteLLM would make of them.
_Config = tuple[tuple[Rewrite, ...], Router]


@dataclass(frozen=True, repr=False, eq=False)
class RouterDraft(Draft[Router]):
    """A draft of a router. It adds `with_list`.

    Attributes:
        configs: For a LiteLLM config, its files with the edits so far.
        obstacle: Why no config gives the draft, if that is so.
    """

    configs: tuple[Rewrite, ...] = ()
    obstacle: str = ""

    def with_list(self, job: str, candidates: CandidatesLike, host: str | None = None) -> Self:
        """Give a job another list.

        In a LiteLLM config, jobs that fall back to this one change with it, as they would in the file.

        Args:
            job: The job.
            candidates: Its list, best first, as `Router.with_list` takes it.
            host: The override set to make the edit in. By default it is made in the router, for everyone.

        Example:
            >>> draft = cs.load_project("data/router").draft().with_list("chat", ["openai/gpt-5.6-terra"])
            >>> draft.diff.outcome
            'unsafe'
        """
        router = self.policy.with_list(job if host is None else known_name("job", job, self.policy.jobs), candidates)
        own = router.jobs[job]
        if not own:
            raise InputError(f"{job} would have no model. Give it one at least.")
        overrides = self.overrides
        if host is not None:
            sets = (overrides or OverrideSets()).sets
            lists = {**sets[known_name("override set", host, sets)], job: own}
            overrides = replace(overrides, sets={**sets, host: lists})
            router = self.policy

        words = f"{job} → {', '.join(short_name(each.model) for each in own)}" + (f", in {host}" if host else "")
        edit = Edit(words, "with_list", {"job": job, "host": host}, {"candidates": as_items(own)})
        if host is not None:
            return self._then(edit, router, overrides)
        return self._then_in_the_config(edit, router, overrides, lambda: self._config_with(router, job))

    @property
    def models(self) -> list[str]:
        sets = (self.overrides or OverrideSets()).applied_to(self.policy).values()
        return sorted({each.model for jobs in sets for own in jobs.values() for each in own if "*" not in each.model})

    def retire(self, model: str, successor: str) -> Self:
        retirement = Retirement(model, successor, self.policy)
        sets = (self.overrides or OverrideSets()).sets
        retirement.refuse_if_idle([self.policy.jobs, *sets.values()])
        router = replace(self.policy, jobs=retirement.applied_to(self.policy.jobs))
        overrides = self.overrides and replace(
            self.overrides, sets={name: retirement.applied_to(jobs) for name, jobs in sets.items()}
        )
        words = retirement.in_words([self.policy.jobs, *sets.values()])
        edit = Edit(words, "retire", {"model": retirement.model}, {"successor": retirement.successor})
        retired = (*self.retired, retirement.model)
        return self._then_in_the_config(
            edit, router, overrides, lambda: self._config_without(retirement), retired=retired
        )

    def without_job(self, job: str) -> Self:
        draft = super().without_job(job)
        if self.obstacle or not self._is_a_config:
            return draft
        obstacle = f"{self.policy.name}: councilsim does not take a group out. Delete {job} by hand."
        return replace(draft, obstacle=obstacle)

    def _then_in_the_config(
        self, edit: Edit, router: Router, overrides: Any, edit_config: Callable[[], _Config], **more: Any
    ) -> Self:
        """In a LiteLLM config, the draft is whatever LiteLLM would make of the edited files."""
        if self.obstacle or not self._is_a_config:
            return self._then(edit, router, overrides, **more)
        try:
            configs, as_read = edit_config()
        except InputError as error:
            return self._then(edit, router, overrides, obstacle=str(error), **more)
        return self._then(edit, as_read, overrides, configs=configs, **more)

    @property
    def _is_a_config(self) -> bool:
        path = self.start.policy_path
        return path is not None and suffix_of(path) not in TABLES and not self.policy.is_native

    def _configs_so_far(self) -> tuple[Rewrite, ...]:
        """The config's own file, and then those that it includes."""
        if self.configs:
            return self.configs
        if self.start.read_policy([]) != self.policy:
            raise InputError(f"{self.policy.name} is not what this draft started from. Read the files again.")
        files = (read_file(path_named(origin.name) or origin.name) for origin in self.policy.origins)
        return tuple(Rewrite(file, file.data, masked_config) for file in files)

    def _as_read(self, configs: Sequence[Rewrite]) -> Router:
        router = self.start.read_policy(configs)
        assert isinstance(router, Router)
        return replace(router, origins=self.policy.origins)

    def _config_without(self, retirement: Retirement) -> _Config:
        configs = with_successor(self._configs_so_far(), retirement)
        as_read = self._as_read(configs)
        left = next((each for own in as_read.jobs.values() for each in own if retirement.heir(each) != each), None)
        if left is not None:
            raise InputError(f"{left.where}: no edit of one value takes {left.model} out of this. Edit it by hand.")
        return configs, as_read

    def _config_with(self, wanted: Router, job: str) -> _Config:
        root, *included = self._configs_so_far()
        configs = (root._replace(data=edited_config(root.edited, self.policy, wanted)), *included)
        as_read = self._as_read(configs)
        own = as_read.jobs.get(job, ())
        # A fallback that is added brings its own fallbacks along. One that is taken out must be gone.
        extra = {each.pick for each in own[len(wanted.jobs[job]) :]}
        is_as_asked = [each.pick for each in own[: len(wanted.jobs[job])]] == [each.pick for each in wanted.jobs[job]]
        if not is_as_asked or extra.intersection(each.pick for each in self.policy.jobs.get(job, ())):
            raise InputError(
                f"{root.file.name}: LiteLLM also follows the fallbacks of each fallback, so it would give {job} "
                f"{list_in_words(own)}. Edit the lists of the jobs that it falls back to."
            )
        return configs, as_read

    def list_of(self, job: str, host: str | None = None) -> Candidates:
        """A job's candidates with the edits so far: the router's, or those of an override set."""
        return (self.overrides or OverrideSets()).applied_to(self.policy)[host][job] if host else self.policy.jobs[job]

    def _are_alike(self, some_overrides: OverrideSets | None, others: OverrideSets | None) -> bool:
        return some_overrides == others

    def _checked_policy_rewrites(self) -> list[Rewrite]:
        if not self._is_a_config:
            return super()._checked_policy_rewrites()
        if self.obstacle:
            raise InputError(self.obstacle)
        # The draft is what these files were read as, so they need not be read back again.
        return list(self.configs)

    def _policy_rewrites(self, file: File) -> list[Rewrite]:
        before = self.start.side.policy
        assert isinstance(before, Router)
        if file.suffix in TABLES:
            return [table_rewrite(file, before, self.policy)]
        return [native_rewrite(file, before, self.policy)]

    def _override_rewrites(self, path: str) -> list[Rewrite]:
        side: Any = self.start.side
        return override_rewrites(path, side.cases, self.overrides, side.policy, self.policy)
