"""What-if edits to a router and its overrides."""

from dataclasses import dataclass, replace
from typing import Self

from councilsim.core.errors import InputError, known_name
from councilsim.core.file import TABLES, File, suffix_of
from councilsim.io.editing.rewrite import Rewrite
from councilsim.io.files import read_file
from councilsim.policies.router.read.native import as_items
from councilsim.policies.router.router import CandidatesLike, Router
from councilsim.policies.router.rules.candidates import Candidates, list_in_words
from councilsim.policies.router.rules.lists import OverrideSets
from councilsim.policies.router.views.grid import short_name
from councilsim.policies.router.write.litellm import litellm_rewrite
from councilsim.policies.router.write.native import native_rewrite
from councilsim.policies.router.write.table import override_rewrites, table_rewrite
from councilsim.review.draft import Draft, Edit


@dataclass(frozen=True, repr=False, eq=False)
class RouterDraft(Draft[Router]):
    """A draft of a router. It adds `with_list`.

    Attributes:
        config: For a LiteLLM config, its text with the edits so far.
        obstacle: Why no config gives the draft, if that is so.
    """

    config: Rewrite | None = None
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
        if host is not None or self.obstacle or not self._is_a_config:
            return self._then(edit, router, overrides)
        try:
            config, as_read = self._config_with(router, job)
        except InputError as error:
            return self._then(edit, router, overrides, obstacle=str(error))
        return self._then(edit, as_read, overrides, config=config)

    @property
    def _is_a_config(self) -> bool:
        path = self.start.policy_path
        return path is not None and suffix_of(path) not in TABLES and not self.policy.is_native

    def _config_with(self, wanted: Router, job: str) -> tuple[Rewrite, Router]:
        """The config with one more edit, and the router that LiteLLM would make of it."""
        stored = self.config.file if self.config else read_file(self.start.policy_path or "")
        if self.config is None and self.start.read_policy([]) != self.policy:
            raise InputError(f"{stored.name} is not what this draft started from. Read the files again.")
        current = stored._replace(data=self.config.data) if self.config else stored
        config = litellm_rewrite(current, self.policy, wanted)._replace(file=stored)
        as_read = self.start.read_policy([config])
        assert isinstance(as_read, Router)
        own = as_read.jobs.get(job, ())
        # A fallback that is added brings its own fallbacks along. One that is taken out must be gone.
        extra = {each.pick for each in own[len(wanted.jobs[job]) :]}
        is_as_asked = [each.pick for each in own[: len(wanted.jobs[job])]] == [each.pick for each in wanted.jobs[job]]
        if not is_as_asked or extra.intersection(each.pick for each in self.policy.jobs.get(job, ())):
            raise InputError(
                f"{stored.name}: LiteLLM also follows the fallbacks of each fallback, so it would give {job} "
                f"{list_in_words(own)}. Edit the lists of the jobs that it falls back to."
            )
        return config, replace(as_read, origins=self.policy.origins)

    def list_of(self, job: str, host: str | None = None) -> Candidates:
        """A job's candidates with the edits so far: the router's, or those of an override set."""
        return (self.overrides or OverrideSets()).applied_to(self.policy)[host][job] if host else self.policy.jobs[job]

    def _are_alike(self, some_overrides: OverrideSets | None, others: OverrideSets | None) -> bool:
        return some_overrides == others

    def _policy_rewrites(self, file: File) -> list[Rewrite]:
        before = self.start.side.policy
        assert isinstance(before, Router)
        if file.suffix in TABLES:
            return [table_rewrite(file, before, self.policy)]
        if before.is_native:
            return [native_rewrite(file, before, self.policy)]
        if self.obstacle:
            raise InputError(self.obstacle)
        return [self.config] if self.config else []

    def _override_rewrites(self, path: str) -> list[Rewrite]:
        return override_rewrites(path, self.start.side.cases, self.overrides, self.policy)
