"""What-if edits to a router and its overrides."""

from dataclasses import replace
from typing import Self

from councilsim.core.errors import InputError, known_name
from councilsim.core.file import TABLES, File
from councilsim.io.editing.rewrite import Rewrite
from councilsim.policies.router.read.native import as_items
from councilsim.policies.router.router import CandidatesLike, Router
from councilsim.policies.router.rules.candidates import Candidates
from councilsim.policies.router.rules.lists import OverrideSets
from councilsim.policies.router.views.grid import short_name
from councilsim.policies.router.write.litellm import litellm_rewrite
from councilsim.policies.router.write.native import native_rewrite
from councilsim.policies.router.write.table import override_rewrites, table_rewrite
from councilsim.review.draft import Draft, Edit


class RouterDraft(Draft[Router]):
    """A draft of a router. It adds `with_list`."""

    def with_list(self, job: str, candidates: CandidatesLike, host: str | None = None) -> Self:
        """Give a job another list.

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
        return self._then(edit, router, overrides)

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
        return [(native_rewrite if before.is_native else litellm_rewrite)(file, before, self.policy)]

    def _override_rewrites(self, path: str) -> list[Rewrite]:
        return override_rewrites(path, self.start.side.cases, self.overrides, self.policy)
